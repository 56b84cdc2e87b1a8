//! Joins a kernel's parts into one WGSL module.
//!
//! The files are WGSL with three conveniences:
//! - A `var<storage>` or a texture carries no `@binding`. It is numbered here and matched by name.
//! - Each `var<uniform>` is a `u32` or an `f32`, and all of them travel in one buffer.
//! - A loop marked `@unroll` is written out. wgpu's guard against endless loops keeps drivers from
//!   doing that, which leaves local arrays in memory.

use super::{Kernel, Scalar};
use std::collections::BTreeMap;

/// Functions that every kernel may call.
const LIBRARY: [&str; 2] =
    [include_str!("../../shaders/lib/blocks.wgsl"), include_str!("../../shaders/lib/trig.wgsl")];

/// A whole module.
pub(super) struct Composed {
    pub wgsl: String,
    /// The name and type of each argument. Argument `i` is `arguments[i + 1].x`, at binding 0.
    pub arguments: Vec<(String, String)>,
}

pub(super) fn compose(kernel: &Kernel) -> Result<Composed, String> {
    let mut text = String::new();
    for (name, value) in &kernel.constants {
        text += &format!("const {name} = {value};\n");
    }
    let (mut binding, mut arguments) = (0, Vec::new());
    let parts = LIBRARY.into_iter().chain(kernel.sources.values().map(|text| &**text));
    for line in parts.flat_map(str::lines) {
        let code = line.split("//").next().unwrap_or_default();
        if code.starts_with("var<storage") || code.contains(": texture_") {
            binding += 1;
            text += &format!("@group(0) @binding({binding}) ");
        } else if let Some(declaration) = code.strip_prefix("var<uniform> ") {
            let argument = declaration.trim_end().trim_end_matches(';').split_once(": ");
            arguments.push(argument.ok_or_else(|| format!("cannot read {code}"))?);
        }
        text += &code.replace("var<uniform>", "var<private>");
        text += "\n";
    }
    let wgsl = unroll(&load_on_entry(&text, &arguments)?, &kernel.constants)?;
    let arguments = arguments.into_iter().map(|(name, kind)| (name.into(), kind.into())).collect();
    Ok(Composed { wgsl, arguments })
}

/// Makes `main` start by reading the arguments.
///
/// They are read through a zero that is only known at run time. Lavapipe 22 compiles a kernel
/// anew on every dispatch if it can trace a loop's bound to a fixed place in a uniform buffer.
fn load_on_entry(text: &str, arguments: &[(&str, &str)]) -> Result<String, String> {
    let entry = text.find("fn main(").ok_or("no entry point")?;
    let (head, body) = text[entry..].split_once('{').ok_or("no entry point")?;
    let load = |(at, (name, kind)): (usize, &(&str, &str))| {
        format!("\n    {name} = bitcast<{kind}>(arguments[arguments[0].x + {at}u].x);")
    };
    let loads: String = (1..).zip(arguments).map(load).collect();
    let count = arguments.len() + 1;
    let buffer = format!("@group(0) @binding(0) var<uniform> arguments: array<vec4u, {count}>;");
    Ok(format!("{buffer}\n{}{head}{{{loads}{body}", &text[..entry]))
}

/// Expands `@unroll for (var i = FIRST; i < END; i++) { .. }` into blocks with a `const i` each.
/// The bounds are literals, the kernel's constants or the counters of enclosing unrolled loops.
fn unroll(mut text: &str, constants: &BTreeMap<&str, Scalar>) -> Result<String, String> {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once("@unroll") {
        let (header, body, rest) = split_block(after).ok_or("an unrolled loop has no body")?;
        let words: Vec<&str> =
            header.split([' ', '(', ')', ';']).filter(|word| !word.is_empty()).collect();
        let ["for", "var", counter, "=", first, _, "<", end, _] = words[..] else {
            return Err(format!("cannot unroll{header}"));
        };
        let bound = |word: &str| match constants.get(word) {
            Some(Scalar::Count(count)) => Ok(*count),
            _ => word.trim_end_matches('u').parse().map_err(|_| format!("{word} is no constant")),
        };
        expanded += before;
        for value in bound(first)?..bound(end)? {
            let mut inner = constants.clone();
            inner.insert(counter, Scalar::Count(value));
            expanded += &format!("{{ const {counter} = {value}u;{}}}\n", unroll(body, &inner)?);
        }
        text = rest;
    }
    Ok(expanded + text)
}

/// The text before the first `{`, inside its block, and after it.
fn split_block(text: &str) -> Option<(&str, &str, &str)> {
    let (header, rest) = text.split_once('{')?;
    let mut depth = 1;
    let end = rest.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })?;
    Some((header, &rest[..end], &rest[end + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_loops_unroll_up_to_the_outer_counter() {
        let text = "a @unroll for (var i = 1u; i < N; i++) {\
                    @unroll for (var j = 0u; j < i; j++) {if x {y}}} b";
        let expanded = unroll(text, &[("N", Scalar::Count(3))].into()).unwrap();
        assert_eq!(expanded.matches("if x {y}").count(), 3);
        assert!(expanded.starts_with("a { const i = 1u;{ const j = 0u;if x {y}}"));
        assert!(expanded.ends_with(" b"));
    }

    #[test]
    fn a_bound_known_only_at_run_time_is_refused() {
        let text = "@unroll for (var i = 0u; i < rows; i++) {}";
        assert_eq!(unroll(text, &BTreeMap::new()), Err("rows is no constant".into()));
    }
}
