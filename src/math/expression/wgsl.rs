//! An expression as WGSL, one statement for each operation.

use super::tree::Node;

/// Whole powers up to this one are multiplied out.
const MAX_MULTIPLIED: f64 = 16.0;

pub(super) fn statements(tree: &Node) -> String {
    let mut lines = Vec::new();
    let result = emit(tree, &mut lines);
    format!("{}return {result};\n", lines.concat())
}

/// Appends the statements of `node`, and gives the name of its value.
fn emit(node: &Node, lines: &mut Vec<String>) -> String {
    let value = match (node.constant(), node) {
        (Some(number), _) | (_, &Node::Number(number)) => {
            // WGSL has no literal for what overflows, and refuses to compute it ahead of time.
            let bits = format!("bits{}", lines.len());
            lines.push(format!("var {bits} = {}u;\n", (number as f32).to_bits()));
            format!("bitcast<f32>({bits})")
        }
        (_, Node::Variable(index)) => format!("variables[{index}]"),
        (_, Node::Unary(operation, a)) => match (operation.name, emit(a, lines)) {
            (name @ ("sin" | "cos" | "tan" | "tanh" | "step" | "j0"), a) => {
                format!("formula_{name}({a})")
            }
            (name, a) => format!("{name}({a})"),
        },
        (_, Node::Binary(operation, a, b)) => {
            match (operation.name, emit(a, lines), b.constant()) {
                ("^", a, Some(n))
                    if n.fract() == 0.0 && (1.0..=MAX_MULTIPLIED).contains(&n.abs()) =>
                {
                    let product = vec![a; n.abs() as usize].join(" * ");
                    if n > 0.0 { product } else { format!("1.0 / ({product})") }
                }
                ("^", a, _) => format!("formula_power({a}, {})", emit(b, lines)),
                (sign @ ("+" | "-" | "*" | "/"), a, _) => format!("{a} {sign} {}", emit(b, lines)),
                (name, a, _) => format!("{name}({a}, {})", emit(b, lines)),
            }
        }
    };
    let name = format!("value{}", lines.len());
    lines.push(format!("let {name} = {value};\n"));
    name
}
