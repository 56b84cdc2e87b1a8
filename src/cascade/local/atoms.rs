//! The samples that patches are fitted to: warped to equal scales, and pooled where they crowd.

use crate::cascade::site::{Point, Site, some_of};
use crate::cascade::tree::Tree;
use crate::math::median;
use glam::{DMat4, DVec4};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

/// The least side of a pooling cell. It merges samples that were taken at one place.
pub const FINEST_GRAIN: f64 = 1e-12;
/// The sites that are pooled among themselves first.
const LOT: usize = 1 << 14;

pub fn transformed(frame: &DMat4, point: &Point) -> Point {
    (*frame * DVec4::from(*point)).into()
}

/// The weighted means of the sites in each cube of side `grain`, in the warped frame.
pub fn pooled(sites: &[Site], frame: &DMat4, grain: f64) -> Tree {
    pooled_without(sites, &[], frame, grain)
}

/// The same for all but some rows, which rise. It spares a copy of the others.
pub fn pooled_without(sites: &[Site], rows: &[usize], frame: &DMat4, grain: f64) -> Tree {
    // The odd offset keeps round coordinates off the cubes' faces.
    let cube = |site: &Site| site.at.map(|x| (x / grain + 0.382).floor() as i64);
    // Among 1e8 cubes, the odds that any two share 64 bits are 1 in 3000.
    let hash = |site: &Site| cube(site).iter().fold(0u64, |hash, &at| mix(mix(hash) ^ at as u64));
    let by_cube = |sites: &[Site]| {
        let hashed = sites.par_iter().enumerate().map(|(index, site)| (hash(site), index as u32));
        let mut order: Vec<(u64, u32)> = hashed.collect();
        order.par_sort_unstable();
        order
    };
    let pool =
        |sites: &[Site], cube: &[(u64, u32)]| mean(cube.iter().map(|it| sites[it.1 as usize]));
    let pool_lot = |first: usize| {
        let mut skipped = rows[rows.partition_point(|&row| row < first)..].iter().peekable();
        let lot =
            (first..sites.len().min(first + LOT)).filter(|row| skipped.next_if_eq(&row).is_none());
        let warped = |row: usize| Site { at: transformed(frame, &sites[row].at), ..sites[row] };
        let lot = Vec::from_iter(lot.map(warped));
        Vec::from_iter(by_cube(&lot).chunk_by(|a, b| a.0 == b.0).map(|cube| pool(&lot, cube)))
    };
    // Neighbours come in order, so a lot that fits the cache pools nearly all that it holds.
    let mut atoms: Vec<Site> = bytemuck::zeroed_vec(sites.len());
    let mut free = &mut atoms[..];
    for firsts in
        Vec::from_iter((0..sites.len()).step_by(LOT)).chunks(4 * rayon::current_num_threads())
    {
        let lots: Vec<Vec<Site>> = firsts.par_iter().map(|&first| pool_lot(first)).collect();
        // Fresh memory is slow to touch, so that is shared out too.
        let rooms = Vec::from_iter(lots.iter().flat_map(|lot| free.split_off_mut(..lot.len())));
        rooms.into_par_iter().zip(lots).for_each(|(room, lot)| room.copy_from_slice(&lot));
    }
    let count = sites.len() - free.len();
    atoms.truncate(count);
    let mut kept = vec![true; atoms.len()];
    for cube in by_cube(&atoms).chunk_by(|a, b| a.0 == b.0).filter(|cube| cube.len() > 1) {
        atoms[cube[0].1 as usize] = pool(&atoms, cube);
        cube[1..].iter().for_each(|it| kept[it.1 as usize] = false);
    }
    let mut kept = kept.into_iter();
    atoms.retain(|_| kept.next() == Some(true));
    atoms.shrink_to_fit();
    Tree::new(atoms)
}

/// The side of a cube that typically holds about `count` atoms.
pub fn grain_of(tree: &Tree, dims: usize, count: f64, seed: u64) -> f64 {
    const NEIGHBOURS: usize = 8;
    let ball = [2.0, 3.15, 4.19, 4.93][dims - 1];
    let radius =
        median(some_of(&tree.sites, 200, seed).iter().map(|it| tree.reach(it.at, NEIGHBOURS + 1)));
    radius * (ball * count / NEIGHBOURS as f64).powf(1.0 / dims as f64)
}

/// How far places among the atoms lie from the nearest, as an upper quartile. The first figure is
/// in local spacings, and about 0.65 for scattered atoms; the second is a length.
pub fn gaps(tree: &Tree, dims: usize, seed: u64) -> [f64; 2] {
    const PROBES: usize = 600;
    let (mut random, [low, high]) = (ChaCha8Rng::seed_from_u64(seed), tree.bounds());
    let mut probe = |_| {
        let from = tree.sites[random.random_range(0..tree.sites.len())].at;
        let reach = tree.reach(from, 32);
        let place = std::array::from_fn(|a| {
            (from[a] + reach * random.random_range(-1.0..1.0)).clamp(low[a], high[a])
        });
        let gap = tree.reach(place, 1);
        [gap / tree.reach(from, 2 * dims + 1), gap]
    };
    let mut probes: Vec<[f64; 2]> = Vec::from_fn(PROBES, &mut probe);
    [0, 1].map(|at| {
        probes.select_nth_unstable_by(3 * PROBES / 4, |a, b| a[at].total_cmp(&b[at])).1[at]
    })
}

/// Spreads every bit over all the others.
fn mix(bits: u64) -> u64 {
    (0..2).fold(bits, |bits, _| (bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// Offsets from the first site keep the digits of a close crowd.
fn mean(mut sites: impl Iterator<Item = Site>) -> Site {
    let first = sites.next().expect("a pool has a site");
    let (mut at, mut value, mut weight) = (DVec4::ZERO, 0.0, f64::from(first.weight));
    for site in sites {
        let own = f64::from(site.weight);
        at += own * (DVec4::from(site.at) - DVec4::from(first.at));
        value += own * (f64::from(site.value) - f64::from(first.value));
        weight += own;
    }
    let value = (f64::from(first.value) + value / weight) as f32;
    Site { at: (DVec4::from(first.at) + at / weight).into(), value, weight: weight as f32 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cascade::site::without;

    #[test]
    fn a_cube_is_one_atom_however_far_apart_its_sites_are_listed() {
        let site = |index: usize| Site {
            at: [(index % 7) as f64 / 7.0, 0.0, 0.0, 0.0],
            value: (index / 7) as f32,
            weight: 1.0,
        };
        let sites = Vec::from_fn(7 * LOT, site);
        let atoms = pooled(&sites, &DMat4::IDENTITY, FINEST_GRAIN).sites;
        assert_eq!(atoms.len(), 7);
        for atom in atoms {
            assert_eq!(atom.weight, LOT as f32);
            assert!((atom.value - (LOT - 1) as f32 / 2.0).abs() < 0.01, "{atom:?}");
        }
    }

    #[test]
    fn rows_that_are_left_out_pool_like_a_list_without_them() {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let site = |_| Site { at: [random.random(), 0.0, 0.0, 0.0], value: 0.0, weight: 1.0 };
        let (sites, frame) = (Vec::from_fn(2 * LOT + 1, site), DMat4::IDENTITY);
        let rows = [0, 5, LOT - 1, LOT, 2 * LOT];
        assert_eq!(
            pooled_without(&sites, &rows, &frame, FINEST_GRAIN).sites,
            pooled(&without(&sites, &rows), &frame, FINEST_GRAIN).sites
        );
    }
}
