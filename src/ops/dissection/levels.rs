//! How large the rectangles of each level are.
//!
//! Many levels mean less arithmetic and more dispatches. The plan is the cheapest chain of
//! powers of two, for cells of 3 x 3 sites that share their edges.

use std::collections::BTreeMap;

/// The rectangles of each level in cells, up to one that covers the grid.
pub(super) fn rectangles(cells: [usize; 2], dispatch_blocks: usize) -> Vec<[usize; 2]> {
    let sides = |cells: usize| (0..=cells.next_power_of_two().ilog2()).map(|power| 1 << power);
    // The cheapest chain that ends in each size.
    let mut chains: BTreeMap<[usize; 2], (usize, Vec<[usize; 2]>)> = BTreeMap::new();
    for size in sides(cells[0]).flat_map(|x| sides(cells[1]).map(move |y| [x, y])) {
        let smaller = chains.iter().filter(|([x, y], _)| *x <= size[0] && *y <= size[1]);
        let from_smaller = smaller.map(|(&part, (cost, chain))| {
            (cost + level_blocks(cells, Some(part), size), &chain[..])
        });
        let first = (level_blocks(cells, None, size), &[][..]);
        let (cost, chain) = from_smaller.fold(first, Ord::min);
        let best = (cost + dispatch_blocks, [chain, &[size]].concat());
        chains.insert(size, best);
    }
    chains.pop_last().map(|(_, (_, chain))| chain).unwrap_or_default()
}

/// The blocks that a level multiplies, if it merges rectangles of `part` cells, or elements.
fn level_blocks(cells: [usize; 2], part: Option<[usize; 2]>, size: [usize; 2]) -> usize {
    let [across, up] = [0, 1].map(|axis| spans(cells[axis], part.map(|it| it[axis]), size[axis]));
    let mut blocks = 0;
    for ([x_all, x_inside, x_done], columns) in across {
        for ([y_all, y_inside, y_done], rows) in &up {
            let inside = x_inside * y_inside - x_done * y_done;
            let rim = x_all * y_all - x_inside * y_inside;
            // A site costs about four blocks to gather and to pass on.
            blocks += columns * rows * (inside * (inside / 2 + rim) + 4 * (inside + rim));
        }
    }
    blocks
}

/// Along one axis: how many rectangles have so many sites in all, inside, and inside their parts.
fn spans(cells: usize, part: Option<usize>, size: usize) -> BTreeMap<[usize; 3], usize> {
    let mut spans = BTreeMap::new();
    for first in (0..cells).step_by(size) {
        let length = size.min(cells - first);
        let inside = 2 * length - 1 + usize::from(first == 0) + usize::from(first + size >= cells);
        let done = part.map_or(0, |part| inside + 1 - length.div_ceil(part));
        *spans.entry([2 * length + 1, inside, done]).or_default() += 1;
    }
    spans
}
