// A scene's data, from its compiled expressions.

var<storage> formulas: array<u32>;

fn enter(domain: u32) {}

fn datum(index: u32, variables: vec3f) -> f32 {
    return formula(formulas[index], variables);
}
