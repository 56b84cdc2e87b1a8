// Where a sum goes.

var<storage, read_write> totals: array<vec4f>;
var<uniform> first_total: u32;
// 1 to add to what is there.
var<uniform> adds_to_total: u32;

fn put_total(index: u32, sum: vec4f) {
    var whole = sum;
    if adds_to_total != 0u {
        whole += totals[first_total + index];
    }
    totals[first_total + index] = whole;
}
