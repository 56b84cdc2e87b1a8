//! The patches' field at points: each patch's share on the device, weighted by its cell's window.

use super::Patches;
use super::atoms::transformed;
use super::batch::{Batch, NOBODY, Queries};
use crate::Result;
use crate::cascade::pieces::{BATCH, in_pieces};
use crate::cascade::site::{Point, Site};
use crate::data::{Jet, Request, Response};
use crate::gpu::Gpu;
use glam::DMat4;

/// The most pairs of a cell and a point in one dispatch, before padding.
const PAIRS_AT_ONCE: usize = 1 << 19;

/// A patch, and a point that it reaches or [`NOBODY`].
type Slot = (u32, u32);

/// Sums over the patches that reach one point, each weighted by its window.
#[derive(Clone, Copy, Default)]
struct Sums {
    weight: Jet,
    value: Jet,
    /// Of the variance and the squared value.
    squares: f64,
}

impl Patches {
    /// The field's values at the sites.
    pub fn values(&self, gpu: &Gpu, sites: &[Site]) -> Result<Vec<f32>> {
        self.values_through(gpu, &self.frame, sites)
    }

    /// The same for sites that `warp` takes to the frame.
    pub(super) fn values_through(
        &self,
        gpu: &Gpu,
        warp: &DMat4,
        sites: &[Site],
    ) -> Result<Vec<f32>> {
        let piece = |sites: &[Site]| {
            let points = Vec::from_iter(sites.iter().map(|it| transformed(warp, &it.at)));
            Ok(self.respond_in_frame(gpu, &points, &Request::default())?.values())
        };
        let mut values = Vec::with_capacity(sites.len());
        for batch in sites.chunks(BATCH) {
            values.extend(in_pieces(batch, piece)?.into_iter().flatten());
        }
        Ok(values)
    }

    /// The field at points of the unit box.
    pub fn respond(&self, gpu: &Gpu, points: &[Point], request: &Request) -> Result<Response> {
        let warped = Vec::from_iter(points.iter().map(|it| transformed(&self.frame, it)));
        self.respond_in_frame(gpu, &warped, request)
    }

    fn respond_in_frame(&self, gpu: &Gpu, points: &[Point], request: &Request) -> Result<Response> {
        let mut response = request.zero(0);
        for points in points.chunks(BATCH) {
            let mut sums = vec![vec![Sums::default(); points.len()]; response.jets.len()];
            let pairs = self.cells.covering(points);
            let mut rest = &pairs[..];
            while !rest.is_empty() {
                let cells =
                    rest[..rest.len().min(PAIRS_AT_ONCE / self.layers)].chunk_by(|a, b| a.0 == b.0);
                let runs: Vec<&[Slot]> =
                    cells.take(Batch::capacity(self.size * self.layers)).collect();
                self.add_shares(gpu, points, &runs, request, &mut sums)?;
                rest = &rest[runs.iter().map(|run| run.len()).sum()..];
            }
            for (jets, sums) in response.jets.iter_mut().zip(&sums) {
                jets.extend(sums.iter().map(|sums| sums.value * sums.weight.inverse()));
            }
            // The variance of a mixture: its parts' own, and their disagreement.
            let mixed = sums[0].iter().filter(|_| request.variance).map(
                |Sums { weight, value, squares }| {
                    (squares / weight.0[0] - (value.0[0] / weight.0[0]).powi(2)).max(0.0)
                },
            );
            response.variances.extend(mixed);
        }
        Ok(response)
    }

    fn add_shares(
        &self,
        gpu: &Gpu,
        points: &[Point],
        runs: &[&[Slot]],
        request: &Request,
        sums: &mut [Vec<Sums>],
    ) -> Result<()> {
        let indices = self.indices(&runs.iter().map(|run| run[0].0 as usize).collect::<Vec<_>>());
        let patches: Vec<_> = indices.iter().map(|&index| self.patch(index)).collect();
        let batch = Batch::new(gpu, self.source(), &patches, self.size);
        let mut slots: Vec<Slot> = Vec::new();
        for patch in 0..patches.len() {
            slots.extend(runs[patch / self.layers].iter().map(|pair| (patch as u32, pair.1)));
            slots.resize(slots.len().next_multiple_of(4), (patch as u32, NOBODY));
        }
        let mut places = vec![0.0; slots.len() * self.dims];
        for (places, quad) in places.chunks_mut(4 * self.dims).zip(slots.chunks(4)) {
            for (lane, &(patch, point)) in
                quad.iter().enumerate().filter(|(_, slot)| slot.1 != NOBODY)
            {
                for axis in 0..self.dims {
                    let offset =
                        points[point as usize][axis] - patches[patch as usize].centre[axis];
                    places[4 * axis + lane] = (offset / self.spacing) as f32;
                }
            }
        }
        let queries =
            Queries { places, patches: slots.iter().step_by(4).map(|slot| slot.0).collect() };
        let mut variances =
            if request.variance { self.variances(&batch, &queries)? } else { Vec::new() };

        for (axes, sums) in request.passes().into_iter().zip(sums) {
            let along = axes.map(|axes| axes.map(|axis| self.frame.col(axis).to_array()));
            let found = batch.evaluate(
                &queries,
                along.map(|along| along.map(|it| it.map(|x| x / self.spacing))),
            )?;
            for (at, &(patch, point)) in slots.iter().enumerate().filter(|it| it.1.1 != NOBODY) {
                let (index, sums) = (indices[patch as usize], &mut sums[point as usize]);
                let share = match along {
                    Some(_) => Jet(std::array::from_fn(|part| {
                        found[at / 4 * 16 + 4 * part + at % 4].into()
                    })),
                    None => Jet::constant(found[at].into()),
                } + Jet::constant(self.solved[index].level.into());
                let (cell, along) = (index / self.layers, along.unwrap_or_default());
                let weight = self.cells.window(cell, self.dims, &points[point as usize], &along);
                sums.weight = sums.weight + weight;
                sums.value = sums.value + weight * share;
                if let Some(variance) = variances.get(at) {
                    let variance = f64::from(variance * self.solved[index].amplitude);
                    sums.squares += weight.0[0] * (variance + share.0[0].powi(2));
                }
            }
            variances.clear();
        }
        Ok(())
    }

    /// Each slot's variance. It costs far more than a value, so a cell's first layer stands for all.
    fn variances(&self, batch: &Batch, queries: &Queries) -> Result<Vec<f32>> {
        let quads = || {
            (0..queries.patches.len())
                .filter(|&it| (queries.patches[it] as usize).is_multiple_of(self.layers))
        };
        let places =
            quads().flat_map(|quad| &queries.places[4 * self.dims * quad..][..4 * self.dims]);
        let first_layer = Queries {
            places: places.copied().collect(),
            patches: quads().map(|it| queries.patches[it]).collect(),
        };
        let mut variances = vec![[0.0; 4]; queries.patches.len()];
        for (quad, found) in quads().zip(batch.variances(&first_layer)?.as_chunks().0) {
            variances[quad] = found.map(|it: f32| it * self.layers as f32);
        }
        Ok(variances.into_flattened())
    }

    /// The patches on some cells.
    pub(super) fn indices(&self, cells: &[usize]) -> Vec<usize> {
        cells.iter().flat_map(|cell| cell * self.layers..(cell + 1) * self.layers).collect()
    }
}
