//! How narrow and how large a scene's solids are, and how fast they move.

use super::walls::Walls;
use crate::error::{Result, refuse};
use crate::stepper::geometry::SIDES;
use crate::stepper::scene::{Scene, boundary_name};
use glam::DVec2;
use rayon::prelude::*;

const MAX_MOVERS: usize = 64;
/// Motion is looked at this often in a run, and at so many of a solid's vertices.
const TIMES: u32 = 500;
const VERTICES: usize = 256;
/// Widths are measured along about this many normals in all.
const RAYS: f64 = 1024.0;

pub struct Survey {
    /// The thinnest solid or narrowest gap, and the boundary beside it.
    pub narrowest: (f64, usize),
    /// The largest obstacle's extent, within the domain's shorter side. A container is no obstacle.
    pub extent: f64,
    /// The greatest speed of a moving solid, and its greatest acceleration over that.
    pub speed: f64,
    pub frequency: f64,
}

impl Survey {
    /// Refuses motion that cannot work.
    pub fn new(scene: &Scene) -> Result<Self> {
        let [speed, acceleration] = motion(scene)?;
        let walls = Walls::of(scene);
        let mut edges: Vec<_> = scene.rings.iter().flat_map(|ring| scene.edges(ring)).collect();
        edges.retain(|it| it.2 >= SIDES);
        edges.sort_by_key(|it| it.2);
        let solids: Vec<_> = edges.chunk_by(|a, b| a.2 == b.2).collect();
        let rays = (RAYS / solids.len() as f64).clamp(8.0, 128.0);
        let widths: Vec<_> =
            solids.par_iter().map(|it| (width(&walls, it, rays), it[0].2)).collect();
        let extent = |edges: &&[(DVec2, DVec2, usize)]| {
            let ends = || edges.iter().flat_map(|(a, b, _)| [*a, *b]);
            (ends().fold(DVec2::ZERO, DVec2::max) - ends().fold(scene.size, DVec2::min))
                .max_element()
        };
        let obstacles = solids.iter().filter(|edges| !scene.solids[edges[0].2 - SIDES].outside);
        Ok(Self {
            narrowest: widths
                .into_iter()
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .unwrap_or((f64::INFINITY, 0)),
            extent: obstacles
                .map(extent)
                .reduce(f64::max)
                .unwrap_or(f64::INFINITY)
                .min(scene.size.min_element()),
            speed,
            frequency: if speed > 0.0 { acceleration / speed } else { 0.0 },
        })
    }
}

/// How thin a solid is, or the gap beside it.
///
/// Corners and wedges come to nothing, so a width counts only if a quarter of the wall is that narrow.
fn width(walls: &Walls, edges: &[(DVec2, DVec2, usize)], rays: f64) -> f64 {
    let apart = edges.iter().map(|(a, b, _)| a.distance(*b)).sum::<f64>() / rays;
    let (mut widths, mut next) = (Vec::new(), apart / 2.0);
    for &(a, b, _) in edges {
        while next < a.distance(b) {
            let along = (b - a).normalize();
            let reach = |way: f64| walls.reach(a + next * along, way * along.perp(), 1e-6 * apart);
            widths.push(reach(1.0).min(reach(-1.0)));
            next += apart;
        }
        next -= a.distance(b);
    }
    widths.sort_by(f64::total_cmp);
    widths.get(widths.len() / 4).copied().unwrap_or(f64::INFINITY)
}

/// The greatest speed and acceleration of a moving solid.
fn motion(scene: &Scene) -> Result<[f64; 2]> {
    if scene.movers.len() > MAX_MOVERS {
        refuse!("obstacle: the limit is {MAX_MOVERS} that move; fix some in place");
    }
    let (mut greatest, is_flow) = (DVec2::ZERO, scene.physics.is_flow());
    let interval = scene.end_time / f64::from(TIMES);
    for mover in &scene.movers {
        let (solid, name) = (&scene.solids[mover.obstacle], boundary_name(mover.boundary()));
        if is_flow && !scene.conditions[mover.boundary()].data().is_empty() {
            refuse!(
                "{name}.boundary: a moving solid gives the flow its own velocity; remove this key"
            );
        }
        let vertices: Vec<DVec2> =
            solid.outlines.iter().flatten().map(|it| *it * scene.size).collect();
        // The times are uneven, so that no period divides them. Each has another just after it.
        for time in
            (0..TIMES).map(|it| interval * (f64::from(it) + 0.9 * f64::from(it).sin().abs()))
        {
            let times = [time, time + 0.1 * interval];
            let states = times.map(|time| (mover.pose(time), mover.rates(time, scene.end_time)));
            for vertex in vertices.iter().step_by(vertices.len().div_ceil(VERTICES)) {
                let at = states[0].0.transform_point2(*vertex);
                let within = at.cmpgt(DVec2::ZERO).all() && at.cmplt(scene.size).all();
                if is_flow && (solid.outside || !within) {
                    refuse!(
                        "{name}: at t = {time:.4} it reaches the domain's sides, which no solver allows of \
                         a moving solid in flow; keep it within them"
                    );
                }
                let [now, next] = states.map(|(pose, (velocity, spin))| {
                    velocity + spin * pose.transform_vector2(*vertex - mover.centre).perp()
                });
                greatest =
                    greatest.max(DVec2::new(now.length(), now.distance(next) / (0.1 * interval)));
            }
        }
    }
    Ok(greatest.into())
}
