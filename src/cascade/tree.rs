//! A k-d tree. It is our own because patches need searches that the usual ones lack.

use super::pieces::LEAST_PIECE;
use super::site::{Point, Site, bounds, longest, squared};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The most sites in a leaf.
const LEAF: usize = 8;
/// A group of sites that looks smaller than this, in radians, is stood for by one of them.
const SMALL_ANGLE: f64 = 0.7;
/// In one dimension evenly spread sites are a crowd too, so only those across a gap are thinned.
const SMALL_ANGLE_ON_A_LINE: f64 = 0.15;

/// Sites in an order that halves them again and again.
pub struct Tree {
    /// The sites. Neighbours in this order are near in space.
    pub sites: Vec<Site>,
    /// Each node's bounds. A node comes first, then its left half's nodes, then its right half's.
    boxes: Vec<[Point; 2]>,
}

/// A range of the sites, with the `size` nodes that cover it from `index` on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Node {
    index: u32,
    size: u32,
    start: u32,
    end: u32,
}

impl Node {
    fn halves(self) -> Option<[Self; 2]> {
        let (size, middle) = (self.size / 2, self.start.midpoint(self.end));
        let left = Self { index: self.index + 1, size, end: middle, ..self };
        let right = Self { index: self.index + 1 + size, size, start: middle, ..self };
        (size > 0).then_some([left, right])
    }
}

/// A box, by its centre and half its sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    /// Its centre.
    pub centre: Point,
    /// Half its sides.
    pub half: Point,
}

impl Region {
    fn meets(&self, [low, high]: &[Point; 2]) -> bool {
        (0..4).fold(true, |all, a| {
            all & (low[a] <= self.centre[a] + self.half[a])
                & (high[a] >= self.centre[a] - self.half[a])
        })
    }
}

impl Tree {
    /// Sorts the sites into a tree.
    pub fn new(mut sites: Vec<Site>) -> Self {
        let leaves = sites.len().div_ceil(LEAF).next_power_of_two();
        let mut boxes = vec![[[0.0; 4]; 2]; 2 * leaves - 1];
        let all = bounds(&sites);
        build(&mut sites, &mut boxes, all);
        Self { sites, boxes }
    }

    /// The least and the greatest position along each axis.
    pub fn bounds(&self) -> [Point; 2] {
        self.boxes[0]
    }

    fn root(&self) -> Node {
        Node { index: 0, size: self.boxes.len() as u32, start: 0, end: self.sites.len() as u32 }
    }

    /// Whether more than `most` sites lie in a region.
    pub fn holds_over(&self, most: usize, region: &Region) -> bool {
        self.count(self.root(), region, most + 1) > most
    }

    fn count(&self, node: Node, region: &Region, enough: usize) -> usize {
        if enough == 0 || !region.meets(&self.boxes[node.index as usize]) {
            return 0;
        }
        let Some([left, right]) = node.halves() else {
            let sites = &self.sites[node.start as usize..node.end as usize];
            return sites.iter().filter(|site| region.meets(&[site.at; 2])).count();
        };
        let found = self.count(left, region, enough);
        found + self.count(right, region, enough.saturating_sub(found))
    }

    /// Fills `found` with the sites in a region and then those nearest to it, and returns how many
    /// there were.
    ///
    /// Crowds outside the region are thinned, so that the search looks past a dense track or
    /// cluster to the ones beyond. Evenly spread sites are left as they are.
    pub fn surrounding(&self, region: &Region, found: &mut [u32]) -> usize {
        // Distances are not negative, so their bits order them. A lone site is a node of size 0.
        let entry = |node: Node, bounds: &[Point; 2]| {
            let distance = squared_from(&region.centre, bounds) as f32;
            Reverse((u32::from(!region.meets(bounds)) << 31 | distance.to_bits(), node))
        };
        let lone = |at: u32| {
            entry(Node { index: 0, size: 0, start: at, end: at }, &[self.sites[at as usize].at; 2])
        };
        let mut queue = BinaryHeap::with_capacity(4 * found.len());
        queue.push(entry(self.root(), &self.boxes[0]));
        let [low, high] = self.bounds();
        let angle = if low[1..] == high[1..] { SMALL_ANGLE_ON_A_LINE } else { SMALL_ANGLE };
        let mut count = 0;
        while count < found.len()
            && let Some(Reverse((key, node))) = queue.pop()
        {
            let [low, high] = &self.boxes[node.index as usize];
            let outside =
                if key >> 31 == 1 { f64::from(f32::from_bits(key << 1 >> 1)) } else { 0.0 };
            if node.size == 0 {
                found[count] = node.start;
                count += 1;
            } else if self.sites.len() > found.len() && squared(low, high) < angle * angle * outside
            {
                queue.push(lone(node.start.midpoint(node.end)));
            } else if let Some(halves) = node.halves() {
                queue.extend(halves.map(|half| entry(half, &self.boxes[half.index as usize])));
            } else {
                (node.start..node.end).for_each(|at| queue.push(lone(at)));
            }
        }
        count
    }

    /// The distance from a point to the nearest site.
    pub fn nearest(&self, point: &Point) -> f64 {
        self.nearer(self.root(), point, f64::INFINITY).sqrt()
    }

    fn nearer(&self, node: Node, point: &Point, best: f64) -> f64 {
        let Some(halves) = node.halves() else {
            let sites = &self.sites[node.start as usize..node.end as usize];
            return sites.iter().map(|site| squared(&site.at, point)).fold(best, f64::min);
        };
        let mut halves =
            halves.map(|half| (squared_from(point, &self.boxes[half.index as usize]), half));
        halves.sort_by(|a, b| a.0.total_cmp(&b.0));
        halves.into_iter().fold(best, |best, (gap, half)| {
            if gap < best { self.nearer(half, point, best) } else { best }
        })
    }

    /// The distance from a point to the last of [`Self::near`]'s sites.
    pub fn reach(&self, centre: Point, count: usize) -> f64 {
        self.near(centre, count)
            .last()
            .map_or(0.0, |&it| squared(&centre, &self.sites[it as usize].at).sqrt())
    }

    /// Up to `count` sites around a point, the nearest first.
    pub fn near(&self, centre: Point, count: usize) -> Vec<u32> {
        let mut found = vec![0; count];
        let count = self.surrounding(&Region { centre, half: [0.0; 4] }, &mut found);
        found.truncate(count);
        found
    }
}

/// The squared distance from a point to a box.
fn squared_from(point: &Point, [low, high]: &[Point; 2]) -> f64 {
    squared(&std::array::from_fn(|a| point[a].max(low[a]).min(high[a])), point)
}

/// Finds neighbours among points by the points' own indices.
pub struct Neighbours(Tree);

impl Neighbours {
    /// Indexes the places that `warp` takes the sites to.
    pub fn among(sites: &[Site], warp: impl Fn(&Point) -> Point + Sync) -> Self {
        // A site carries its index in place of a value.
        let indexed = |(index, site): (usize, &Site)| Site {
            at: warp(&site.at),
            value: f32::from_bits(index as u32),
            weight: 1.0,
        };
        Self(Tree::new(
            sites.par_iter().with_min_len(LEAST_PIECE).enumerate().map(indexed).collect(),
        ))
    }

    /// Up to `count` other points around the one of this index and place, the nearest first.
    pub fn of(&self, index: usize, at: Point, count: usize) -> Vec<usize> {
        let near = self
            .0
            .near(at, count + 1)
            .into_iter()
            .map(|it| self.0.sites[it as usize].value.to_bits() as usize);
        near.filter(|&other| other != index).take(count).collect()
    }
}

/// `around` encloses the sites, and only chooses the axis: exact bounds come up from the leaves.
fn build(sites: &mut [Site], boxes: &mut [[Point; 2]], around: [Point; 2]) {
    let ([own], below) = boxes.split_first_chunk_mut().expect("a node has a box");
    if below.is_empty() {
        *own = bounds(sites);
        return;
    }
    let [low, high] = if sites.len() <= 64 * LEAF { bounds(sites) } else { around };
    let (axis, middle) = (longest(|axis| high[axis] - low[axis]), sites.len() / 2);
    let cut =
        sites.select_nth_unstable_by(middle, |a, b| a.at[axis].total_cmp(&b.at[axis])).1.at[axis];
    let (mut left_high, mut right_low) = (high, low);
    (left_high[axis], right_low[axis]) = (cut, cut);

    let (left, right) = sites.split_at_mut(middle);
    let (left_boxes, right_boxes) = below.split_at_mut(below.len() / 2);
    let mut build_left = || build(left, left_boxes, [low, left_high]);
    let mut build_right = || build(right, right_boxes, [right_low, high]);
    if middle > 4096 {
        rayon::join(build_left, build_right);
    } else {
        build_left();
        build_right();
    }
    let ([a, b], [c, d]) = (left_boxes[0], right_boxes[0]);
    *own = [std::array::from_fn(|at| a[at].min(c[at])), std::array::from_fn(|at| b[at].max(d[at]))];
}
