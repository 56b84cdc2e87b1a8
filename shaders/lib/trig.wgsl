// WGSL promises sin and cos only to 2^-11, and only on [-pi, pi]. These are within
// 3e-7 + 1e-7 |angle| on every device, and need nothing that fast-math would reorder.

struct SinCos {
    sin: vec4f,
    cos: vec4f,
}

fn sin_cos(angle: vec4f) -> SinCos {
    let half_turns = angle * 0.318309886;
    let whole = round(half_turns);
    let r = half_turns - whole;
    let odd = whole * 0.5 - floor(whole * 0.5);
    let flip = 1.0 - 4.0 * odd;
    // Least-squares fits of sin(pi r) and cos(pi r) on Chebyshev nodes of [-1/2, 1/2].
    let s = r * r;
    let sine = 3.14159264 + s * (-5.16771008 + s * (2.55007752 + s * (-0.598291286 + s * 0.0776576603)));
    let cosine = 1.0 + s * (-4.93479532 + s * (4.05844726 + s * (-1.33206807 + s * 0.220030052)));
    return SinCos(flip * r * sine, flip * cosine);
}
