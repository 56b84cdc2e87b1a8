// The data of random domains: a plane times a wave, for the source's parts and for all solids'.

// The plane's slopes and height, and the wave's rates and phase.
var<storage> waves: array<mat2x4f>;

fn datum(domain: u32, index: u32, variables: vec3f) -> f32 {
    let wave = waves[2u * PARTS * domain + min(index, PARTS + index % PARTS)];
    let at = vec4f(variables, 1.0);
    return dot(wave[0], at) * sin_cos(vec4f(dot(wave[1], at))).cos.x;
}
