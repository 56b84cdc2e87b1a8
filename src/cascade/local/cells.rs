//! Space halved again and again until few samples lie near each cell. Cells overlap, and their
//! windows blend the patches into one field with continuous second derivatives.

use crate::cascade::site::{Point, longest};
use crate::cascade::tree::{Region, Tree};
use crate::data::Jet;
use crate::error::{Result, refuse};

/// Beyond the depth at which f64 tells places apart.
const DEEPEST: usize = 4 * 48;

#[derive(Clone, Debug, PartialEq)]
pub struct Cells {
    root: Region,
    /// How many times wider a cell's window is than the cell.
    overlap: f64,
    /// Each node's number of leaves. A node comes first, then its lower half, then its upper half.
    leaves_under: Vec<u32>,
    leaves: Vec<Region>,
}

impl Cells {
    /// Halves cells until no window holds more than `most` sites.
    pub fn around(tree: &Tree, most: usize, overlap: f64) -> Self {
        let [low, high] = tree.bounds();
        let half = std::array::from_fn(|axis| (high[axis] - low[axis]) / 2.0 + 1e-14);
        let root =
            Region { centre: std::array::from_fn(|axis| low[axis].midpoint(high[axis])), half };
        let crowded = |cell: &Region| tree.holds_over(most, &widened(cell, overlap));
        let mut leaves_under = Vec::new();
        split(&root, 0, &crowded, &mut leaves_under);
        Self::restore(root, overlap, leaves_under).expect("a tree just built is whole")
    }

    /// The inverse of [`Self::parts`].
    pub fn restore(root: Region, overlap: f64, leaves_under: Vec<u32>) -> Result<Self> {
        let (mut leaves, mut pending) =
            (Vec::new(), vec![(root, 0, leaves_under.len().div_ceil(2))]);
        for (index, &count) in leaves_under.iter().enumerate() {
            let lower = leaves_under.get(index + 1).map_or(0, |&count| count as usize);
            match pending.pop() {
                Some((cell, _, 1)) if count == 1 => leaves.push(cell),
                Some((cell, depth, due))
                    if due == count as usize && (1..due).contains(&lower) && depth < DEEPEST =>
                {
                    let ([low, high], _) = halves(&cell);
                    pending.extend([(high, depth + 1, due - lower), (low, depth + 1, lower)]);
                }
                _ => refuse!("its cells do not form a tree"),
            }
        }
        if !pending.is_empty()
            || !(1.01..=3.0).contains(&overlap)
            || root.half.iter().any(|&half| half <= 0.0)
        {
            refuse!("its cells do not form a tree");
        }
        Ok(Self { root, overlap, leaves_under, leaves })
    }

    pub fn parts(&self) -> (Region, f64, &[u32]) {
        (self.root, self.overlap, &self.leaves_under)
    }

    pub fn count(&self) -> usize {
        self.leaves.len()
    }

    pub fn centre(&self, cell: usize) -> Point {
        self.leaves[cell].centre
    }

    /// Where a cell's window is not zero, within the root.
    pub fn support(&self, cell: usize) -> Region {
        widened(&self.leaves[cell], self.overlap)
    }

    /// Each cell with each point that its window reaches, by their indices, in the cells' order.
    /// Outer cells reach out without end.
    pub fn covering(&self, points: &[Point]) -> Vec<(u32, u32)> {
        let Region { centre, half } = self.root;
        let inside = |point: &Point| {
            std::array::from_fn(|a| point[a].clamp(centre[a] - half[a], centre[a] + half[a]))
        };
        let (points, mut pairs) = (Vec::from_iter(points.iter().map(inside)), Vec::new());
        self.descend(
            (self.root, 0, 0),
            &points,
            &Vec::from_iter(0..points.len() as u32),
            &mut pairs,
        );
        pairs
    }

    /// Sorts the `reached` points down from a cell, its node, and its first leaf.
    fn descend(
        &self,
        (cell, node, first): (Region, usize, usize),
        points: &[Point],
        reached: &[u32],
        pairs: &mut Vec<(u32, u32)>,
    ) {
        if reached.is_empty() {
            return;
        }
        if self.leaves_under[node] == 1 {
            let Region { centre, half } = widened(&cell, self.overlap);
            let within = |point: &Point| {
                (0..4).fold(true, |all, a| all & ((point[a] - centre[a]).abs() < half[a]))
            };
            return pairs.extend(
                reached
                    .iter()
                    .filter(|&&it| within(&points[it as usize]))
                    .map(|&it| (first as u32, it)),
            );
        }
        let ([low, high], axis) = halves(&cell);
        let reach = self.overlap * low.half[axis];
        // Written without branches, which scattered points would defeat.
        let (mut lists, mut ends) = (vec![0; 2 * reached.len()], [0, reached.len()]);
        for &index in reached {
            let reaches =
                |half: &Region| (points[index as usize][axis] - half.centre[axis]).abs() < reach;
            (lists[ends[0]], lists[ends[1]]) = (index, index);
            ends = [ends[0] + usize::from(reaches(&low)), ends[1] + usize::from(reaches(&high))];
        }
        let lower = self.leaves_under[node + 1] as usize;
        in_turn(
            reached.len() > 20_000,
            pairs,
            |pairs| self.descend((low, node + 1, first), points, &lists[..ends[0]], pairs),
            |pairs| {
                self.descend(
                    (high, node + 2 * lower, first + lower),
                    points,
                    &lists[reached.len()..ends[1]],
                    pairs,
                );
            },
        );
    }

    /// A cell's window at a point that moves along two directions.
    pub fn window(&self, cell: usize, dims: usize, point: &Point, along: &[Point; 2]) -> Jet {
        let Region { centre, half } = self.leaves[cell];
        let factor = |axis: usize| {
            let offset = point[axis] - centre[axis];
            let outward = (centre[axis] - self.root.centre[axis]) * offset.signum();
            let position = Jet([offset, along[0][axis], along[1][axis], 0.0]).abs();
            let at_edge = outward + 2.0 * half[axis] > self.root.half[axis];
            if at_edge {
                Jet::constant(1.0)
            } else {
                (position * (self.overlap * half[axis]).recip()).fall()
            }
        };
        (1..dims).map(factor).fold(factor(0), |product, factor| product * factor)
    }
}

fn widened(cell: &Region, overlap: f64) -> Region {
    Region { half: cell.half.map(|half| half * overlap), ..*cell }
}

/// A cell's two halves, and the axis that it was cut across.
fn halves(cell: &Region) -> ([Region; 2], usize) {
    let axis = longest(|axis| cell.half[axis]);
    let half = |side: f64| {
        let mut part = *cell;
        part.half[axis] /= 2.0;
        part.centre[axis] += side * part.half[axis];
        part
    };
    ([half(-1.0), half(1.0)], axis)
}

fn split(
    cell: &Region,
    depth: usize,
    crowded: &(impl Fn(&Region) -> bool + Sync),
    counts: &mut Vec<u32>,
) {
    let own = counts.len();
    counts.push(1);
    if depth + 1 < DEEPEST && crowded(cell) {
        let ([low, high], _) = halves(cell);
        let half = |cell, counts: &mut Vec<u32>| split(cell, depth + 1, crowded, counts);
        in_turn(depth < 8, counts, |counts| half(&low, counts), |counts| half(&high, counts));
        counts[own] = (counts.len() - own).div_ceil(2) as u32;
    }
}

/// Lets two jobs append to a list, one after the other in effect, and on two threads if asked.
fn in_turn<T: Send>(
    parallel: bool,
    list: &mut Vec<T>,
    first: impl FnOnce(&mut Vec<T>) + Send,
    second: impl FnOnce(&mut Vec<T>) + Send,
) {
    if parallel {
        let mut rest = Vec::new();
        rayon::join(|| first(list), || second(&mut rest));
        list.append(&mut rest);
    } else {
        first(list);
        second(list);
    }
}
