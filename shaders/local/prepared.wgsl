// Reads the parts of each `Prepared` that `prepare.wgsl` has put into the tensor `prepared`.

fn prepared_sites(quad: u32) -> Sites {
    let first = quad * (DIMS + 3u);
    var sites = Sites(Places(), prepared_at(first + DIMS));
    @unroll for (var axis = 0u; axis < DIMS; axis++) {
        sites.places[axis] = prepared_at(first + axis);
    }
    return sites;
}

fn prepared_values(quad: u32) -> vec4f {
    return prepared_at(quad * (DIMS + 3u) + DIMS + 1u);
}

fn prepared_ridge(quad: u32) -> vec4f {
    return prepared_at(quad * (DIMS + 3u) + DIMS + 2u);
}
