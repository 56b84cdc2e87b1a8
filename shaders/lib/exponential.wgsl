// log(1 + x) and exp(x) - 1 to a few units in the last place. The built-ins only promise a small
// absolute error, which near zero would swamp a smooth kernel's finer terms.

const LN_2 = 0.693147181;

// For x >= 0.
fn log_one_plus(x: vec4f) -> vec4f {
    // 1 + x = 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
    let bits = bitcast<vec4u>(1.0 + x) - vec4u(0x3f3504f3u);
    let k = bits >> vec4u(23);
    let mantissa = bitcast<vec4f>((bits & vec4u(0x7fffffu)) + vec4u(0x3f3504f3u));
    let f = select(mantissa - 1.0, x, k == vec4u());
    let s = f / (2.0 + f);
    let z = s * s;
    return vec4f(vec4i(k)) * LN_2 + s * (2.0 + z * (0.666666667 + z * (0.4 + z * (0.285714286 + z * 0.222222222))));
}

fn exp_minus_one(exponent: vec4f) -> vec4f {
    let x = clamp(exponent, vec4f(-80), vec4f(80));
    let k = round(x * (1.0 / LN_2));
    let r = x - k * LN_2;
    let series = r + r * r * (0.5 + r * (0.166666667 + r * (0.0416666667 + r * (0.00833333333 + r * (0.00138888889 + r * 0.000198412698)))));
    let power = bitcast<vec4f>((vec4i(k) + 127) << vec4u(23));
    // Drivers reorder sums, so the small results must not pass through 1.
    return select(power * (series + 1.0) - 1.0, series, k == vec4f());
}
