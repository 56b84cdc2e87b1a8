// F^T y. A team sums four columns.

var<storage> targets: array<vec4f>;
var<uniform> quads: u32;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let j = join_team(id);
    let columns = feature_columns(j);
    var sum = vec4f();
    for (var quad = rank; quad < quads; quad += team_size) {
        sum += targets[quad] * feature(feature_rows(quad), columns);
    }
    sum = team_vector(sum);
    if leads {
        put_total(j, sum);
    }
}
