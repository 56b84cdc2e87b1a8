// A patch's covariance for `ops/cholesky/team.wgsl`. Under it come two right sides: the values, and ones.

var<storage> variograms: array<Variogram>;

var<private> first_quad: u32;
var<private> own_variogram: Variogram;

fn begin(system: u32) {
    first_quad = system * side;
    own_variogram = variograms[system];
}

fn entry(i: u32, j: u32) -> mat4x4f {
    let column = first_quad + j;
    var block = covariance(own_variogram, prepared_sites(first_quad + min(i, side - 1u)), prepared_sites(column));
    if i == j {
        let ridge = prepared_ridge(column);
        @unroll for (var c = 0u; c < 4u; c++) {
            block[c][c] += ridge[c];
        }
    } else if i == side {
        block = transpose(mat4x4f(prepared_values(column), vec4f(1), vec4f(), vec4f()));
    }
    return block;
}
