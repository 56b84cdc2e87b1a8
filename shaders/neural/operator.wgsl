// Each cell's share of the energy's slope: a transposed convolution to the points, and its adjoint.
//
// For a change, `pointwise` is the occupancy. For the field it is the LOADS, which hold all but the
// stiffness.

var<storage> problems: array<Problem>;
var<storage> pointwise: array<vec4f>;
var<storage, read_write> local: array<Cell>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = join_team(id);
    let place = place_of(index, cells());
    let own = surveyed(place);
    let problem = problems[own.z];
    let cell = gather(place, 0u);
    var shares = Cell();
    for (var row = rank; row < 8u; row += team_size) {
        let quads = array(quad_at(own, 0u, row), quad_at(own, 1u, row));
        @unroll for (var up = 0u; up < TERMS; up++) {
            let functions = spline(of_row(GAUSS, row), up);
            let line = line_of(cell, functions);
            var back = Line();
            @unroll for (var half = 0u; half < 2u; half++) {
                var data = vec4f();
                if up < PARTS {
                    data = pointwise[select(quads[half], PARTS * quads[half] + up, LOADS)];
                }
                @unroll for (var i = 0u; i < 4u; i++) {
                    let weight = GAUSS_WEIGHTS[half][i];
                    let stiff = spline(GAUSS[half][i], PARTS - up);
                    back += stiff * (weight * stiffness_of(problem, up) * point_of(line, stiff));
                    if up < PARTS {
                        let factor = stretched(problem.stretch, ORDER, up);
                        let inert = spline(GAUSS[half][i], ORDER - min(up, ORDER));
                        let inertia = (1.0 + problem.penalty * data[i]) * factor * point_of(line, inert);
                        back += inert * (weight * factor * select(inertia, -data[i], LOADS));
                    }
                }
            }
            add_line(&shares, back, functions * of_row(GAUSS_WEIGHTS, row));
        }
    }
    shares = team_cell(shares);
    if leads {
        local[node_at(place)] = shares;
    }
}
