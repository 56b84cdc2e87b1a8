// What `team_fold` is used for.

fn team_block(own: mat4x4f) -> mat4x4f {
    return team_fold(own, 4u, false);
}

fn team_pair(own: mat2x4f) -> mat2x4f {
    let sums = team_fold(mat4x4f(own[0], own[1], vec4f(), vec4f()), 2u, false);
    return mat2x4f(sums[0], sums[1]);
}

fn team_vector(own: vec4f) -> vec4f {
    return team_fold(mat4x4f(own, vec4f(), vec4f(), vec4f()), 1u, false)[0];
}

fn team_largest(own: f32) -> f32 {
    return team_fold(mat4x4f(vec4f(own), vec4f(), vec4f(), vec4f()), 1u, true)[0].x;
}

fn team_cell(own: array<vec4f, 9>) -> array<vec4f, 9> {
    let low = team_block(mat4x4f(own[0], own[1], own[2], own[3]));
    let high = team_block(mat4x4f(own[4], own[5], own[6], own[7]));
    return array(low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3], team_vector(own[8]));
}
