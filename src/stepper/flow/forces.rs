//! The forces on obstacles: what their walls' constraints push back with.
//!
//! That is the weak residual, which is far more accurate than stresses read off the field.

use super::forms::{Account, chains};
use crate::error::Result;
use crate::gpu::{Buffer, Kernel, Program, wgsl};
use crate::ops::{Batch, Job, OTHER, Vector};
use crate::stepper::basis::{self, Coefficients, FUNCTIONS, SITES};
use crate::stepper::data::{Clock, WallData, singly, store};
use crate::stepper::forms::Root;
use crate::stepper::geometry::SIDES;
use crate::stepper::scene::Scene;
use crate::stepper::space::Space;
use glam::DVec2;
use nalgebra::DMatrix;
use std::collections::BTreeMap;

/// The steps whose reactions the device holds.
pub const LEDGER_ROWS: usize = 64;

/// Whether an account is kept: an obstacle's force, or the level of a ring that an obstacle shares.
pub fn is_booked(scene: &Scene) -> impl Fn(Account) -> bool + Sync {
    let shared = |ring: &Vec<(DVec2, usize)>| {
        let owners = || ring.iter().map(|it| it.1);
        !scene.has_outlet(ring) && owners().max() >= Some(SIDES) && owners().min() != owners().max()
    };
    let shared: Vec<bool> = scene.rings.iter().map(shared).collect();
    move |account| match account {
        Account::Force(boundary) => boundary >= SIDES,
        Account::Level(ring) => shared[ring],
    }
}

/// For each account, its elements, and which of their accounts it is.
pub struct Accounts(BTreeMap<Account, Vec<(usize, usize)>>);

impl Accounts {
    /// From the accounts of each shape.
    pub fn new(space: &Space, of_shapes: &[Vec<Account>]) -> Self {
        let mut accounts: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, element) in space.mesh.elements.iter().enumerate() {
            for (own, &account) in of_shapes[element.shape].iter().enumerate() {
                accounts.entry(account).or_default().push((index, own));
            }
        }
        Self(accounts)
    }

    pub fn slots(&self) -> usize {
        self.0.values().map(|entries| entries.len().next_multiple_of(4)).sum()
    }
}

/// Each account's reaction at each step.
#[derive(Default)]
pub struct Reactions(BTreeMap<Account, Vec<DVec2>>);

/// Books the reactions of each step on the device.
pub struct Ledger {
    products: Batch,
    sum: Kernel,
    rows: Buffer<[f32; 2]>,
    pub reactions: Reactions,
}

impl Ledger {
    pub fn new(
        space: &Space,
        accounts: Accounts,
        roots: &[Root],
        walls: &WallData,
        clock: &Clock,
    ) -> Result<Self> {
        let Space { gpu, mesh, .. } = *space;
        let (mut blocks, mut jobs) = (Vec::new(), Vec::new());
        let stored: Vec<_> =
            roots.iter().map(|root| store(&mut blocks, &after_correction(root))).collect();
        let mut firsts = vec![walls.first_spare];
        for entries in accounts.0.values() {
            let first = firsts[firsts.len() - 1];
            for (&(index, own), slot) in entries.iter().zip(first..) {
                let (element, misfit) =
                    (&mesh.elements[index], walls.places[index].unwrap_or(0) + SITES as u32);
                let mut matrix = stored[element.shape];
                matrix.start += own * matrix.width;
                let correction = element.sites.map(|site| OTHER + site..OTHER + site + 1);
                let before = singly(misfit..misfit + SITES as u32)
                    .chain(singly(walls.samples[index].clone()));
                jobs.push(Job {
                    matrix,
                    inputs: before.chain(correction).collect(),
                    results: vec![(slot, 0..0)],
                });
            }
            firsts.push(first + entries.len().next_multiple_of(4) as u32);
        }
        let rows = gpu.zeros(LEDGER_ROWS * accounts.0.len());
        let sum = wgsl!("stepper/ledger")
            .bind("reactions", &walls.buffer)
            .bind("firsts", &gpu.upload(&firsts))
            .bind("clock", &clock.steps)
            .bind("ledger", &rows)
            .set("rows", LEDGER_ROWS);
        let reactions =
            Reactions(accounts.0.into_keys().map(|account| (account, Vec::new())).collect());
        Ok(Self {
            products: Batch::new(gpu, &gpu.table(&blocks)?, &jobs, false),
            sum,
            rows,
            reactions,
        })
    }

    /// Records booking a step, after its solve.
    pub fn record(&self, program: &mut Program, walls: &WallData, solution: &Vector) -> Result<()> {
        if self.products.is_empty() {
            return Ok(());
        }
        self.products.record(program, &walls.buffer, Some(solution))?;
        program.list(self.sum.clone(), self.reactions.0.len())
    }

    /// Fetches the latest steps, and multiplies them by `scale`.
    pub fn collect(&mut self, space: &Space, steps: usize, scale: f64) -> Result<()> {
        let (rows, width) = (space.gpu.download(&self.rows)?, self.reactions.0.len());
        for (account, series) in self.reactions.0.values_mut().enumerate() {
            let entry = |step: usize| {
                scale * DVec2::from(rows[step % LEDGER_ROWS * width + account].map(f64::from))
            };
            series.extend((series.len()..series.len() + steps).map(entry));
        }
        Ok(())
    }
}

/// The reactions as a function of the guess's misfit, the samples and the correction.
///
/// The misfit of the corrected field would be all rounding, times the penalty.
fn after_correction(root: &Root) -> DMatrix<f64> {
    let (rows, columns) = root.reactions.shape();
    let mut matrix = root.reactions.clone().resize(rows, columns + FUNCTIONS, 0.0);
    matrix
        .columns_mut(columns, FUNCTIONS)
        .copy_from(&(root.reactions.columns(0, FUNCTIONS) * root.plain()));
    matrix
}

impl Reactions {
    /// For each obstacle, its force over the density at each step, given each frame's pressure.
    ///
    /// A closed ring's reactions leave out the level of its pressure. That matters where obstacles
    /// share a ring, and there it is taken from the frames.
    pub fn forces(
        &self,
        space: &Space,
        pressures: &[&Coefficients],
        steps: usize,
    ) -> Vec<Vec<DVec2>> {
        let Space { scene, mesh, .. } = *space;
        let booked = |boundary| self.0.get(&Account::Force(boundary)).cloned();
        let mut forces: Vec<_> = (SIDES..scene.conditions.len())
            .map(|it| booked(it).unwrap_or_else(|| vec![DVec2::ZERO; steps]))
            .collect();
        let mut middles: BTreeMap<usize, Vec<_>> = BTreeMap::new();
        for (index, element) in mesh.elements.iter().enumerate() {
            for chain in chains(space.cut_of(index)) {
                let points: Vec<_> = chain.iter().flat_map(|wall| &wall.points).collect();
                let length: f64 = points.iter().map(|point| point.weight).sum();
                if self.0.contains_key(&Account::Level(chain[0].wall.ring)) {
                    let mean: basis::Row = points
                        .iter()
                        .map(|it| it.weight / length * basis::functions(it.at, [0, 0]))
                        .sum();
                    middles.entry(chain[0].wall.ring).or_default().push((mean, &element.sites));
                }
            }
        }
        for (ring, means) in middles {
            let sum = |pressure: &&Coefficients| {
                means.iter().map(|(mean, sites)| mean.dot(&basis::gather(pressure, sites))).sum()
            };
            let sums: Vec<f64> = pressures.iter().map(sum).collect();
            let mut normals: BTreeMap<usize, DVec2> = BTreeMap::new();
            for (a, b, boundary) in scene.edges(&scene.rings[ring]).filter(|it| it.2 >= SIDES) {
                *normals.entry(boundary - SIDES).or_default() += (a - b).perp();
            }
            for (step, booked) in self.0[&Account::Level(ring)].iter().enumerate() {
                let place = ((step + 1) * (sums.len() - 1)) as f64 / steps as f64;
                let frame = (place as usize).min(sums.len() - 2);
                let sum = sums[frame] + (place - frame as f64) * (sums[frame + 1] - sums[frame]);
                let missing = (sum - booked.x / mesh.unit()) / means.len() as f64;
                normals
                    .iter()
                    .for_each(|(&obstacle, &normal)| forces[obstacle][step] += missing * normal);
            }
        }
        forces
    }
}
