//! Moving solids on the device: each is a raster of distances, and a pose.

use super::walls::Walls;
use crate::error::{Result, refuse};
use crate::gpu::MAX_BUFFER_BYTES;
use crate::stepper::geometry;
use crate::stepper::scene::Scene;
use glam::DVec2;

/// A raster's texels along a cell.
const TEXELS: f64 = 8.0;

/// See `shaders/neural/surroundings.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Body {
    centre: [f32; 2],
    turn: [f32; 2],
    velocity: [f32; 2],
    corner: [f32; 2],
    size: [u32; 2],
    spin: f32,
    per_texel: f32,
    first: u32,
    boundary: u32,
}

#[derive(Default)]
pub struct Bodies {
    pub rasters: Vec<f32>,
    at_rest: Vec<Body>,
}

impl Bodies {
    /// For cells whose side is `unit`.
    pub fn new(scene: &Scene, unit: f64) -> Result<Self> {
        let (mut bodies, texel) = (Self::default(), unit / TEXELS);
        for mover in &scene.movers {
            let solid = &scene.solids[mover.obstacle];
            let about_centre = |vertex: DVec2| vertex * scene.size - mover.centre;
            let edges = solid.outlines.iter().flat_map(|outline| geometry::edges(outline));
            let edges: Vec<_> =
                edges.map(|(a, b)| (about_centre(a), about_centre(b), mover.boundary())).collect();
            // A cell beyond the outline, nothing is left of the ramp.
            let corner = edges.iter().fold(DVec2::INFINITY, |low, it| low.min(it.0)) - unit;
            let far = edges.iter().fold(DVec2::NEG_INFINITY, |high, it| high.max(it.0)) + unit;
            let size = ((far - corner) / texel).ceil() + 1.0;
            if bodies.rasters.len() as f64 + size.element_product() > (MAX_BUFFER_BYTES / 8) as f64
            {
                refuse!(
                    "obstacle[{}]: the moving solids pass the limit of {} cells in all; shrink them",
                    mover.obstacle + 1,
                    MAX_BUFFER_BYTES / 8 / (TEXELS * TEXELS) as usize
                );
            }
            bodies.at_rest.push(Body {
                corner: corner.as_vec2().into(),
                size: size.as_uvec2().into(),
                per_texel: texel.recip() as f32,
                first: bodies.rasters.len() as u32,
                boundary: mover.boundary() as u32,
                ..Body::default()
            });
            let [xs, ys] = [0, 1].map(|axis| {
                Vec::from_iter((0..size[axis] as usize).map(|it| corner[axis] + it as f64 * texel))
            });
            let distances = Walls::new(edges, !solid.outside).on_grid(&xs, &ys, f64::INFINITY);
            bodies.rasters.extend(distances.iter().map(|it| it.distance as f32));
        }
        Ok(bodies)
    }

    /// Where they are at a time, and how they move.
    pub fn at(&self, scene: &Scene, time: f64) -> Vec<Body> {
        let posed = scene.movers.iter().zip(&self.at_rest).map(|(mover, &at_rest)| {
            let (pose, (velocity, spin)) = (mover.pose(time), mover.rates(time, scene.end_time));
            Body {
                centre: pose.transform_point2(mover.centre).as_vec2().into(),
                turn: pose.matrix2.x_axis.as_vec2().into(),
                velocity: velocity.as_vec2().into(),
                spin: spin as f32,
                ..at_rest
            }
        });
        posed.collect()
    }
}
