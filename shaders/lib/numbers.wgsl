// Arithmetic that is written once for values and for their exact derivatives.
//
// A number is a vec4f. Without JETS it holds four rows. With JETS it holds one row's
// (f, df/da, df/db, d2f/da db) along two axes a and b. Sums and multiples need no help.

fn constant(c: f32) -> vec4f {
    return select(vec4f(c), vec4f(c, 0, 0, 0), JETS);
}

fn times(p: vec4f, q: vec4f) -> vec4f {
    if JETS {
        return p.x * q + vec4f(0, p.yz * q.x, p.w * q.x + p.y * q.z + p.z * q.y);
    }
    return p * q;
}

// The number without its derivatives, in every lane that holds it.
fn plain(p: vec4f) -> vec4f {
    return select(p, p.xxxx, JETS);
}

// g(p), from g, g' and g'' at `plain(p)`.
fn chain(p: vec4f, g: vec4f, slope: vec4f, bend: vec4f) -> vec4f {
    if JETS {
        return vec4f(g.x, slope.x * p.yz, slope.x * p.w + bend.x * p.y * p.z);
    }
    return g;
}

fn oscillation(p: vec4f) -> SinCos {
    let at = sin_cos(plain(p));
    return SinCos(chain(p, at.sin, at.cos, -at.sin), chain(p, at.cos, -at.sin, -at.cos));
}

// For p > 0.
fn root(p: vec4f) -> vec4f {
    let g = sqrt(plain(p));
    return chain(p, g, 0.5 / g, -0.25 / (g * plain(p)));
}
