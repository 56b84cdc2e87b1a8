// The time at which a scene's expressions are taken. Generated code defines
//
//   fn formula(which: u32, variables: vec3f) -> f32

var<storage> clock: u32;
var<uniform> time_step: f32;
// How far into the current step.
var<uniform> fraction: f32;

fn now() -> f32 {
    return (f32(clock) + fraction) * time_step;
}
