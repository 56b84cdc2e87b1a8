//! Samples as the cascade sees them.

use super::pieces::LEAST_PIECE;
use crate::gpu::Gpu;
use crate::ops::Chunk;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::index;
use rayon::prelude::*;

/// A position. Axes beyond the field's are zero.
pub type Point = [f64; 4];

/// A sample in the unit box, or the mean of several.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Zeroable)]
pub struct Site {
    /// Where it lies.
    pub at: Point,
    /// Its value, on a scale of unit variance.
    pub value: f32,
    /// One over its noise variance, up to a factor common to all.
    pub weight: f32,
}

impl Site {
    /// The sites' places and values on the device.
    pub fn upload(gpu: &Gpu, sites: &[Self]) -> Vec<Chunk> {
        let points: Vec<[f32; 4]> = sites.iter().map(|site| site.at.map(|x| x as f32)).collect();
        Chunk::split(gpu, &points, &sites.iter().map(|site| site.value).collect::<Vec<_>>())
    }
}

/// The items at these indices.
pub fn picked<T: Copy + Send + Sync>(items: &[T], indices: &[u32]) -> Vec<T> {
    indices.par_iter().with_min_len(LEAST_PIECE).map(|&index| items[index as usize]).collect()
}

/// All but the items at these indices.
pub fn without<T: Copy + Send + Sync>(items: &[T], indices: &[usize]) -> Vec<T> {
    let mut kept = vec![true; items.len()];
    indices.iter().for_each(|&index| kept[index] = false);
    picked(items, &Vec::from_iter((0..).zip(kept).filter(|it| it.1).map(|it| it.0)))
}

/// The squared distance.
pub fn squared(from: &Point, to: &Point) -> f64 {
    from.iter().zip(to).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// The least and the greatest position along each axis.
pub fn bounds(sites: &[Site]) -> [Point; 2] {
    sites.iter().fold([[f64::MAX; 4], [f64::MIN; 4]], |[low, high], site| {
        let lesser =
            |axis: usize| if site.at[axis] < low[axis] { site.at[axis] } else { low[axis] };
        let greater =
            |axis: usize| if site.at[axis] > high[axis] { site.at[axis] } else { high[axis] };
        [std::array::from_fn(lesser), std::array::from_fn(greater)]
    })
}

/// The axis along which `extent` is greatest; the first of equals.
pub fn longest(extent: impl Fn(usize) -> f64) -> usize {
    (1..4).fold(0, |best, axis| if extent(axis) > extent(best) { axis } else { best })
}

/// The sites' positions.
pub fn places(sites: &[Site]) -> Vec<Point> {
    sites.iter().map(|site| site.at).collect()
}

/// The weighted sum of the squared values.
pub fn energy(sites: &[Site]) -> f64 {
    sites.iter().map(|site| f64::from(site.weight) * f64::from(site.value).powi(2)).sum()
}

/// The sites with these numbers taken off their values.
pub fn minus(sites: &[Site], values: &[f32]) -> Vec<Site> {
    sites
        .par_iter()
        .zip(values)
        .map(|(site, value)| Site { value: site.value - value, ..*site })
        .collect()
}

/// Up to `most` of the indices below `count`, in a random order that the seed decides.
pub fn draw(count: usize, most: usize, seed: u64) -> Vec<usize> {
    index::sample(&mut ChaCha8Rng::seed_from_u64(seed), count, most.min(count)).into_vec()
}

/// Up to `most` of the items, chosen as by [`draw`].
pub fn some_of<T: Copy>(items: &[T], most: usize, seed: u64) -> Vec<T> {
    draw(items.len(), most, seed).into_iter().map(|index| items[index]).collect()
}

/// The indices of some places along a Z-shaped curve, so that each batch of them meets few patches.
pub fn sweep_order(count: usize, place: impl Fn(usize) -> Point + Sync) -> Vec<u32> {
    // Each bit of a byte, moved to every fourth place.
    let spread: [u32; 256] =
        std::array::from_fn(|byte| (0..8).map(|bit| (byte as u32 >> bit & 1) << (4 * bit)).sum());
    let key = |row: usize| {
        let cell = place(row).map(|x| spread[usize::from(((x + 1.0) * 127.9) as u8)]);
        u64::from(cell[0] | cell[1] << 1 | cell[2] << 2 | cell[3] << 3) << 32 | row as u64
    };
    let mut order: Vec<u64> = (0..count).into_par_iter().map(key).collect();
    order.par_sort_unstable();
    order.into_iter().map(|key| key as u32).collect()
}
