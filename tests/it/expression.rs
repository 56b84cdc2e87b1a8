use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use std::f64::consts::PI;
use vekua::Error;
use vekua::math::{Expression, MAX_EXPRESSION_LENGTH, MAX_NESTING};

const NAMES: [&str; 5] = ["x", "Höhe", "x", "dt", "dT"];
const VALUES: [f64; 5] = [3.0, -0.7, 100.0, 5.0, 6.0];

fn value(text: &str) -> f64 {
    Expression::parse(text, &NAMES).unwrap().evaluate(&VALUES)
}

#[track_caller]
fn assert_refused(text: &str, part: &str) {
    let Err(Error::Input(message)) = Expression::parse(text, &NAMES) else { panic!("{text}") };
    assert!(message.contains(part) && message.len() < 300, "{message:?} lacks {part:?}");
}

#[test]
fn formulas_mean_what_they_do_on_paper() {
    for (text, expected) in [
        ("exp(-x^2)", (-9f64).exp()),
        ("2^3**2", 512.0),
        ("2^-x*4", 0.5),
        ("8/4/2 - 1 - +1", -1.0),
        (" .5e1 * -2. ", -10.0),
        ("X + HÖHE + dT - dt", 3.3),
        ("Cos (PI)", -1.0),
        ("step(0) + 2*step(-1e-300)", 1.0),
        ("j0(2.404825557695773)", 0.0),
    ] {
        assert!((value(text) - expected).abs() < 1e-15, "{text}");
    }
}

#[test]
fn a_refusal_names_the_place_and_the_remedy() {
    for (text, part) in [
        ("Höhe + y", "character 8: there is no variable y; choose from x, Höhe, dt, dT, pi"),
        ("ln(x)", "choose from sin, cos"),
        ("DT", "could be dt or dT"),
        ("2exp(x)", "character 2: expected one of + - * / ^; write a product like 2*x"),
        ("sin x", "write sin(...)"),
        ("sin(x, 1)", "character 6: expected \")\"; write sin(a)"),
        ("min(x)", "write min(a, b)"),
        ("(x", "at the end: expected \")\""),
        ("x)", "closes nothing"),
        ("1,5", "with a point"),
        ("1e999", "finite"),
        ("", "expected a number"),
    ] {
        assert_refused(text, part);
    }
}

#[test]
fn limits_keep_the_stack_small_on_any_thread() {
    for (open, close) in [("(", ")"), ("abs(", ")"), ("-", ""), ("1^", "")] {
        let nested = |depth| format!("{}1{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(value(&nested(MAX_NESTING)).abs(), 1.0);
        assert_refused(&nested(MAX_NESTING + 1), "nesting");
        assert_refused(&nested(1_000_000), "limit is 4096");
    }
    let longest = Expression::parse(&"+1".repeat(MAX_EXPRESSION_LENGTH / 2), &[]).unwrap();
    let sum = std::thread::scope(|scope| scope.spawn(|| longest.clone().evaluate(&[])).join());
    assert_eq!(sum.unwrap(), 2048.0);
}

/// Text with no more brackets than it needs, and its value by direct evaluation.
#[derive(Clone, Debug)]
struct Formula {
    text: String,
    /// From 0 for a sum to 4 for an atom.
    binding: u8,
    value: f64,
}

impl Formula {
    fn operand(&self, binding: u8) -> String {
        if self.binding < binding { format!("({})", self.text) } else { self.text.clone() }
    }
}

fn formula() -> impl Strategy<Value = Formula> {
    let names = select(&[("x", VALUES[0]), ("höhe", VALUES[1]), ("pi", PI)][..]);
    let leaf = prop_oneof![
        (0.0..9.0f64).prop_map(|value| (value.to_string(), value)),
        names.prop_map(|(name, value)| (name.to_string(), value)),
    ];
    let leaf = leaf.prop_map(|(text, value)| Formula { text, binding: 4, value });
    leaf.prop_recursive(6, 60, 2, |inner| {
        (0..36, inner.clone(), inner).prop_map(|(kind, a, b)| {
            let (x, y) = (a.value, b.value);
            let infix = |symbol, [left, own, right]: [u8; 3], value| {
                (format!("{}{symbol}{}", a.operand(left), b.operand(right)), own, value)
            };
            let one = |name, value| (format!("{name}({})", a.text), 4, value);
            let two = |name, value| (format!("{name}({}, {})", a.text, b.text), 4, value);
            let (text, binding, value) = match kind {
                0 => one("sin", x.sin()),
                1 => one("cos", x.cos()),
                2 => one("tan", x.tan()),
                3 => one("atan", x.atan()),
                4 => one("sinh", x.sinh()),
                5 => one("cosh", x.cosh()),
                6 => one("tanh", x.tanh()),
                7 => one("exp", x.exp()),
                8 => one("log", x.ln()),
                9 => one("sqrt", x.sqrt()),
                10 => one("abs", x.abs()),
                11 => two("min", x.min(y)),
                12 => two("max", x.max(y)),
                13 => two("atan2", x.atan2(y)),
                14..18 => (format!("-{}", a.operand(2)), 2, -x),
                18..22 => infix(" + ", [0, 0, 1], x + y),
                22..26 => infix("-", [0, 0, 1], x - y),
                26..29 => infix("*", [1, 1, 2], x * y),
                29..32 => infix("/", [1, 1, 2], x / y),
                32..34 => infix("^", [4, 3, 2], x.powf(y)),
                _ => infix(" ** ", [4, 3, 2], x.powf(y)),
            };
            Formula { text, binding, value }
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn parsing_agrees_with_direct_evaluation(formula in formula()) {
        let parsed = value(&formula.text);
        prop_assert!(parsed == formula.value || parsed.is_nan() && formula.value.is_nan());
    }

    #[test]
    fn any_text_is_read_or_refused(text in "([-+*/^(),. 1ex²ö\u{a0}]|sin|min){0,12}") {
        prop_assert!(matches!(Expression::parse(&text, &NAMES), Ok(_) | Err(Error::Input(_))));
    }
}

#[test]
fn fixing_a_variable_keeps_the_value_and_leaves_the_others_free() {
    let whole = Expression::parse("sin(3*x) * tanh(t)^2 - max(t, x) / -t", &["x", "t"]).unwrap();
    let fixed = whole.fixing(1, 0.7);
    assert!(fixed.uses(0) && !fixed.uses(1));
    assert_eq!(fixed.evaluate(&[1.3]), whole.evaluate(&[1.3, 0.7]));
    assert_eq!(fixed.fixing(0, 0.2).constant(), Some(whole.evaluate(&[0.2, 0.7])));
}
