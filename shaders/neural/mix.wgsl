// Starts or ends a stage: three of the SLOTS fields become sums of them all. The first is the field
// that the network changes, and the sides then give the coefficients that they hold.

struct Sum {
    slot: f32,
    weights: array<f32, SLOTS>,
}

struct Mixing {
    // The share of the last slot that the first loses beforehand, so that a large mean costs no digits.
    lowering: f32,
    sums: array<Sum, 3>,
}

var<storage> problems: array<Problem>;
var<storage> mixings: array<Mixing>;
// For each domain: the nodes of its bottom, top, left and right.
var<storage> sides: array<mat4x4f>;
var<storage, read_write> state: array<mat4x4f>;
var<uniform> slot_length: u32;

fn on_side(place: vec3u) -> mat4x4f {
    let size = cells() + 1u;
    let upright = 2u * size.x + place.y + select(0u, size.y, place.x > 0u);
    let level = place.x + select(0u, size.x, place.y > 0u);
    return sides[2u * (size.x + size.y) * place.z + select(upright, level, place.y == 0u || place.y == cells_y)];
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = list_index(id);
    if index >= list_length {
        return;
    }
    let place = place_of(index, cells() + 1u);
    let node = node_at(place);
    var old: array<mat4x4f, SLOTS>;
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        old[slot] = state[slot * slot_length + node];
    }
    old[0] -= mixings[place.z].lowering * old[SLOTS - 1u];
    for (var row = 0u; row < 3u; row++) {
        let own = mixings[place.z].sums[row];
        var sum = mat4x4f();
        @unroll for (var other = 0u; other < SLOTS; other++) {
            sum += own.weights[other] * old[other];
        }
        state[u32(own.slot) * slot_length + node] = sum;
    }
    let held = held_at(problems[place.z], place.xy);
    if any(held > vec2u()) {
        let slots = vec4u(0, 1, 2, 3);
        let free = outer(vec4f(slots >= held.xxxx), vec4f(slots >= held.yyyy));
        let guess = state[node];
        let given = on_side(place);
        let start = given + entrywise(free, guess - given);
        state[node] = start;
        if ORDER == 0u {
            state[PULL * slot_length + node] -= start - guess;
        }
    }
}
