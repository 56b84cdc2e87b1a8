// A patch's covariance for `ops/cholesky/team.wgsl`. Under it come two right sides: the values, and ones.

var<storage> prepared: array<Prepared>;
var<storage> variograms: array<Variogram>;

var<private> first_quad: u32;
var<private> own_variogram: Variogram;

fn begin(system: u32) {
    first_quad = system * side;
    own_variogram = variograms[system];
}

fn entry(i: u32, j: u32) -> mat4x4f {
    let column = first_quad + j;
    var block = covariance(own_variogram, prepared[first_quad + min(i, side - 1u)].sites, prepared[column].sites);
    if i == j {
        let ridge = prepared[column].ridge;
        @unroll for (var c = 0u; c < 4u; c++) {
            block[c][c] += ridge[c];
        }
    } else if i == side {
        block = transpose(mat4x4f(prepared[column].values, vec4f(1), vec4f(), vec4f()));
    }
    return block;
}
