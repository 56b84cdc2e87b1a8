//! A run's frames as the quantities that users know, at any points.

use super::basis::Coefficients;
use super::mesh::Mesh;
use super::sampler::{Jet, Sampler};
use super::scene::{Physics, Scene};
use crate::error::{Result, refuse};
use crate::gpu::Gpu;
use glam::DVec2;
use rayon::prelude::*;
use std::cell::RefCell;

/// The fields at one time: `u`; `u` and `v`; or the stream function and one more.
pub type Frame = Vec<Coefficients>;

/// Continuous fields at time 0 and at each frame's.
#[derive(Clone, Copy)]
pub struct Frames<'a> {
    pub(super) scene: &'a Scene,
    pub(super) mesh: &'a Mesh,
    pub(super) stops: &'a [Frame],
    pub(super) has_pressure: bool,
    pub(super) maker: Maker,
}

/// What stepped the fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Maker {
    Solver,
    /// With its typical error, if that was measured. Its mesh and its fields go on through solids.
    Network(Option<f64>),
}

/// [`Frames`] at fixed points.
pub struct Probe<'a> {
    frames: Frames<'a>,
    sampler: Sampler<'a>,
    points: Vec<DVec2>,
    /// Those of them that a network's solids cover, and at what time.
    covered: RefCell<Option<(f64, Vec<bool>)>>,
}

impl<'a> Frames<'a> {
    /// The time of each, from 0.
    pub fn times(&self) -> Vec<f64> {
        (0..self.stops.len().div_ceil(self.stride()))
            .map(|frame| self.scene.frame_time(frame))
            .collect()
    }

    /// The names of the quantities that they hold.
    pub fn quantities(&self) -> Vec<&'static str> {
        let all = self.scene.physics.quantities().iter().copied();
        all.filter(|&name| name != "p" || self.has_pressure).collect()
    }

    /// Prepares to read them at these points.
    pub fn at(self, gpu: &'a Gpu, points: &[[f64; 2]]) -> Result<Probe<'a>> {
        let points: Vec<DVec2> = points.iter().copied().map(DVec2::from).collect();
        let sampler = Sampler::new(gpu, self.mesh, &points);
        Ok(Probe { frames: self, sampler, points, covered: RefCell::new(None) })
    }

    fn stride(&self) -> usize {
        self.scene.stops() / self.scene.frames
    }
}

impl Probe<'_> {
    /// A quantity at each point in one frame. It is NaN in a solid and outside the domain.
    ///
    /// Besides [`Frames::quantities`], flow has `"speed"`, and the others `"laplacian"`.
    pub fn read(&self, frame: usize, quantity: &str) -> Result<Vec<f32>> {
        Ok(self.read_all(frame, &[quantity])?.concat())
    }

    /// The same for several quantities.
    pub fn read_all(&self, frame: usize, quantities: &[&str]) -> Result<Vec<Vec<f32>>> {
        let Frames { scene, mesh, stops, .. } = self.frames;
        let Some(fields) = frame.checked_mul(self.frames.stride()).and_then(|stop| stops.get(stop))
        else {
            refuse!(
                "there is no frame {frame}; they count from 0 to {}",
                self.frames.times().len().max(1) - 1
            );
        };
        let mut jets: [Option<Vec<Jet>>; 2] = [None, None];
        let read = |&name: &&str| {
            let (field, scale, part): (usize, f64, fn(&Jet) -> f32) = match (name, scene.physics) {
                ("u", Physics::Wave { .. } | Physics::Heat { .. }) => (0, 1.0, |jet| jet[0]),
                ("laplacian", Physics::Wave { .. } | Physics::Heat { .. }) => {
                    (0, mesh.unit().powi(-2), |jet| jet[3])
                }
                ("v", Physics::Wave { .. }) => (1, 1.0, |jet| jet[0]),
                ("vx", Physics::Flow { .. }) => (0, 1.0, |jet| jet[2]),
                ("vy", Physics::Flow { .. }) => (0, -1.0, |jet| jet[1]),
                ("speed", Physics::Flow { .. }) => (0, 1.0, |jet| jet[1].hypot(jet[2])),
                ("vorticity", Physics::Flow { .. }) => (0, -1.0 / mesh.unit(), |jet| jet[3]),
                ("p", Physics::Flow { density, .. }) if self.frames.has_pressure => {
                    (1, density, |jet| jet[0])
                }
                _ => refuse!(
                    "there is no quantity {name}; choose from {}",
                    self.frames.quantities().join(", ")
                ),
            };
            let jets = match &mut jets[field] {
                Some(known) => known,
                unknown => {
                    unknown.insert(self.in_the_open(frame, self.sampler.jets(&fields[field])?)?)
                }
            };
            Ok(jets.iter().map(|jet| scale as f32 * part(jet)).collect())
        };
        quantities.iter().map(read).collect()
    }

    fn in_the_open(&self, frame: usize, mut jets: Vec<Jet>) -> Result<Vec<Jet>> {
        let Frames { scene, mesh, maker, .. } = self.frames;
        if maker == Maker::Solver {
            return Ok(jets);
        }
        let time = if scene.movers.is_empty() { 0.0 } else { scene.frame_time(frame) };
        let known = self.covered.take().filter(|(then, _)| *then == time);
        let covered = match known {
            Some((_, covered)) => covered,
            None => {
                let cut = Mesh::new(&scene.at(time), mesh.cells)?;
                self.points.par_iter().map(|&point| cut.locate(point).is_none()).collect()
            }
        };
        jets.iter_mut().zip(&covered).filter(|it| *it.1).for_each(|it| *it.0 = [f32::NAN; 4]);
        self.covered.replace(Some((time, covered)));
        Ok(jets)
    }
}
