// The functions of users' expressions, where WGSL's own are missing, coarse or undefined.

fn formula_sin(a: f32) -> f32 {
    return sin_cos(vec4f(a)).sin.x;
}

fn formula_cos(a: f32) -> f32 {
    return sin_cos(vec4f(a)).cos.x;
}

fn formula_tan(a: f32) -> f32 {
    return formula_sin(a) / formula_cos(a);
}

// Metal's overflows.
fn formula_tanh(a: f32) -> f32 {
    return tanh(clamp(a, -12.0, 12.0));
}

fn formula_step(a: f32) -> f32 {
    return select(0.0, 1.0, a >= 0.0);
}

fn formula_power(base: f32, exponent: f32) -> f32 {
    if base == 0.0 && exponent >= 0.0 {
        return select(0.0, 1.0, exponent == 0.0);
    }
    if exponent != round(exponent) {
        return pow(base, exponent);
    }
    let odd = fract(0.5 * exponent) != 0.0;
    return select(1.0, -1.0, odd && base < 0.0) * pow(abs(base), exponent);
}

// The midpoint rule on Bessel's integral up to 14, and Hankel's expansion beyond.
fn formula_j0(a: f32) -> f32 {
    let x = abs(a);
    let low = sin_cos(x * vec4f(0.0980171403, 0.290284677, 0.471396737, 0.634393284)).cos;
    let high = sin_cos(x * vec4f(0.773010453, 0.881921264, 0.956940336, 0.995184727)).cos;
    let r = 1.0 / max(x, 1.0);
    let p = 1.0 + r * r * (-0.0703125 + r * r * 0.112152100);
    let q = r * (-0.125 + r * r * (0.0732421875 - r * r * 0.227108002));
    let wave = sin_cos(vec4f(x - 0.785398163));
    let far = sqrt(0.636619772 * r) * (p * wave.cos.x - q * wave.sin.x);
    return select(far, 0.125 * total(low + high), x < 14.0);
}
