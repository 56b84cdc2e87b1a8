// What is left of `whole` after the cells' shares, perhaps in the network's scale.

var<storage> whole: array<mat4x4f>;
var<storage> scale: array<mat4x4f>;
var<storage, read_write> remainder: array<mat4x4f>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = list_index(id);
    if index >= list_length {
        return;
    }
    let place = place_of(index, cells() + 1u);
    let node = node_at(place);
    var left = mat4x4f();
    if HAS_WHOLE {
        left = whole[node];
    }
    if HAS_SHARES {
        left -= assemble(node);
    }
    if SCALED {
        left = entrywise(left, scale[node_at(surveyed(place))]);
    }
    if ADDS {
        left += remainder[node];
    }
    remainder[node] = left;
}
