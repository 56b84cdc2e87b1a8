// Reading an element's coefficients.

var<storage> field: array<vec4f>;
var<storage> sites: array<u32>;
// Where the field starts in its buffer.
var<uniform> first_site: u32;

fn gather(element: u32) -> Cell {
    var cell: Cell;
    @unroll for (var site = 0u; site < 9u; site++) {
        cell[site] = field[first_site + sites[9u * element + site]];
    }
    return cell;
}
