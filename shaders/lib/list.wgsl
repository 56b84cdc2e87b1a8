// Threads in one long list, in workgroups of LANES. Those from `list_length` on are spare.

var<uniform> list_width: u32;
var<uniform> list_length: u32;

fn list_index(id: vec3u) -> u32 {
    return id.y * list_width * LANES + id.x;
}
