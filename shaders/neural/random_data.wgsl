// The data of random domains: a plane times a wave, for the source's parts and for all solids'.

// The plane's slopes and height, and the wave's rates and phase.
var<storage> waves: array<array<mat2x4f, 2u * PARTS>>;

var<private> own_waves: array<mat2x4f, 2u * PARTS>;

fn enter(domain: u32) {
    own_waves = waves[domain];
}

fn datum(index: u32, variables: vec3f) -> f32 {
    var wave = mat2x4f();
    @unroll for (var part = 0u; part < PARTS; part++) {
        @unroll for (var half = 0u; half < 2u; half++) {
            let either = select(own_waves[part][half], own_waves[PARTS + part][half], index >= PARTS);
            wave[half] = select(wave[half], either, index % PARTS == part);
        }
    }
    let at = vec4f(variables, 1.0);
    return dot(wave[0], at) * sin_cos(vec4f(dot(wave[1], at))).cos.x;
}
