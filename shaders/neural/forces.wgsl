// For each quarter of a cell, after a step of flow: the push on its solid as slopes of a stream
// function, that solid's boundary, and the greatest speed in the open.

var<storage> problems: array<Problem>;
var<storage> occupancy: array<vec4f>;
var<storage> given: array<array<vec4f, 3>>;
var<storage> loads: array<array<vec4f, 2>>;
var<storage, read_write> quarters: array<vec4f>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = list_index(id);
    if index >= list_length {
        return;
    }
    let place = place_of(index, cells());
    let problem = problems[0];
    let cell = gather(place, 0u);
    let last = gather(place, 1u);
    var change = gather(place, 2u);
    @unroll for (var site = 0u; site < 9u; site++) {
        change[site] += cell[site] - 2.0 * last[site];
    }
    for (var quarter = 0u; quarter < 4u; quarter++) {
        let half = quarter % 2u;
        var sums = vec4f();
        var most = 0.0;
        let first = quad_at(place, half, quarter / 2u * 4u);
        let has_solid = any(occupancy[first] + occupancy[first + 1u] + occupancy[first + 2u] + occupancy[first + 3u] > vec4f());
        // In the open, the row beside the cell's edge tells the speed well enough.
        for (var step = 0u; step < select(1u, 4u, has_solid); step++) {
            let row = select(step, 7u - step, quarter > 1u);
            let quad = quad_at(place, half, row);
            let penalty = problem.penalty * occupancy[quad];
            let wanted = given[quad];
            let load = loads[quad];
            @unroll for (var i = 0u; i < 4u; i++) {
                let at = vec2f(select(GAUSS[0][i], GAUSS[1][i], half == 1u), of_row(GAUSS, row));
                let weight = select(GAUSS_WEIGHTS[0][i], GAUSS_WEIGHTS[1][i], half == 1u) * of_row(GAUSS_WEIGHTS, row);
                let flow = sample_of(cell, at, problem.stretch);
                // Within the solid, the fluid that stands in for it has inertia and weight as well.
                let within = (1.0 + penalty[i]) * sample_of(change, at, problem.stretch) - vec2f(load[0][i], load[1][i]);
                let beside = penalty[i] * (flow - vec2f(wanted[0][i], wanted[1][i]));
                let is_solid = wanted[2][i] > 0.0;
                sums += vec4f(weight * select(beside, within, is_solid), 0, 0);
                sums.z = select(sums.z, abs(wanted[2][i]), penalty[i] > most);
                sums.w = max(sums.w, select(length(flow), 0.0, is_solid));
                most = max(most, penalty[i]);
            }
        }
        quarters[4u * index + quarter] = sums;
    }
}
