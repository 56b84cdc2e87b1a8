//! The scenes that the networks were trained for, and the cells and steps that they take.

use super::domain::{spacing, unit};
use super::scheme::BACKWARD;
use super::sides::held;
use super::survey::Survey;
use crate::error::{Error, Result, refuse};
use crate::stepper::control::{self, MAX_FRAME_BYTES};
use crate::stepper::course::Resolution;
use crate::stepper::geometry::SIDES;
use crate::stepper::scene::{Condition, Physics, Scene, boundary_name};

/// The cells that flow may cross in a step: as planned, and at the very most.
pub const COURANT: f64 = 0.5;
pub const MAX_COURANT: f64 = 0.8;
/// The most viscosity that a stage of flow may have, in cells.
pub const MAX_STIFFNESS: f64 = 0.3;
/// The points' data fit their buffers.
const MAX_CELLS: usize = 65_536;
const CELLS_ALONG: [usize; 2] = [4, 512];
const MAX_STEPS: f64 = 1e6;
/// How much longer than wide a cell may be.
const MAX_ASPECT: f64 = 1.55;
/// With the greatest given speed: 200 with the mean of a parabola. And for a cell.
const MAX_REYNOLDS: f64 = 320.0;
const MAX_CELL_REYNOLDS: f64 = 100.0;
/// The cells that a solid may cross in a step of waves or heat.
const MOVER_COURANT: f64 = 0.2;
/// The phase by which any solid's velocity may turn or swing in a step.
const MOVER_PHASE: f64 = 0.2;
/// The least thickness of most of a solid, and the least gap beside it, in cells.
const THINNEST: f64 = 0.5;
/// Chosen cells are finer than the solver's first guess by this, and than that least by as much.
const MARGIN: f64 = 1.5;

/// The network cannot do this, and the solver can.
fn beyond(scene: &Scene, problem: String) -> Error {
    let but = if scene.movers.is_empty() { "" } else { ", once no obstacle moves" };
    Error::Input(format!("{problem}; --solver galerkin takes that{but}"))
}

/// A scene's sizes and speeds, once it is known to be in range.
pub struct Range<'a> {
    scene: &'a Scene,
    /// What its data need.
    spacing: f64,
    time_step: f64,
    /// The greatest that is given, or that a solid has.
    pub speed: f64,
    survey: Survey,
}

impl<'a> Range<'a> {
    pub fn new(scene: &'a Scene) -> Result<Self> {
        check_boundaries(scene)?;
        let guess = control::guess(&Scene { tolerance: 0.01, ..scene.frozen()? });
        let survey = Survey::new(scene)?;
        let spacing = match scene.physics {
            Physics::Wave { speed, .. } if survey.speed >= speed => {
                let moving = survey.speed;
                refuse!(
                    "obstacle: a solid moves at {moving:.3}, as fast as the waves; slow it down"
                )
            }
            Physics::Wave { speed, .. } => (guess.spacing / 2.0).min(speed / survey.frequency),
            _ => guess.spacing / MARGIN,
        };
        let time_step = guess.time_step.min(MOVER_PHASE / survey.frequency);
        let speed = survey.speed.max(if scene.physics.is_flow() { guess.speed } else { 0.0 });
        Ok(Self { scene, spacing, time_step, speed, survey })
    }

    /// The given cells, or else cells that suit the network.
    pub fn cells(&self) -> Result<[usize; 2]> {
        let scene = self.scene;
        let mut wanted = self.spacing.min(self.survey.narrowest.0 / THINNEST / MARGIN / MARGIN);
        if let Physics::Flow { viscosity, .. } = scene.physics {
            self.check_reynolds(self.speed)?;
            wanted = wanted
                .min(self.survey.extent / 4.0)
                .min(0.4 * MAX_CELL_REYNOLDS * viscosity / self.speed);
        }
        let shorter = scene.size.min_element();
        let wanted = shorter / (shorter / wanted).ceil().max(8.0);
        let cells @ [x, y] =
            scene.cells.unwrap_or((scene.size / wanted).round().as_usizevec2().into());
        let (sides, [least, most]) = (spacing(scene, cells), CELLS_ALONG);
        let problem = if x.min(y) < least || x.max(y) > most || x * y > MAX_CELLS {
            let verb = if scene.cells.is_some() { "has" } else { "needs" };
            format!(
                "cells: the scene {verb} {x} x {y}, and the network takes {least} to {most} a side and {MAX_CELLS} in all"
            )
        } else if sides.max_element() > MAX_ASPECT * sides.min_element() {
            format!("cells: the network's are at most {MAX_ASPECT} times as long as wide")
        } else if self.survey.narrowest.0 < THINNEST * unit(scene, cells) {
            format!(
                "{}: on {x} x {y} cells this solid or a gap beside it is under {THINNEST} cells wide, \
                 which the network cannot see without more cells",
                boundary_name(self.survey.narrowest.1)
            )
        } else {
            return Ok(cells);
        };
        Err(beyond(scene, problem))
    }

    /// The longest steps for these cells, if flow reaches this speed.
    pub fn resolution(&self, cells: [usize; 2], speed: f64) -> Result<Resolution> {
        let (scene, unit) = (self.scene, unit(self.scene, cells));
        let longest = match scene.physics {
            Physics::Wave { speed: own, .. } => (unit / own).min(MOVER_COURANT * unit / speed),
            Physics::Heat { diffusivity } => {
                (unit * unit / diffusivity).min(MOVER_COURANT * unit / speed)
            }
            Physics::Flow { viscosity, .. } => {
                self.check_reynolds(speed / 2.0)?;
                let reynolds = self.speed.max(speed / 2.0) * unit / viscosity;
                if reynolds > MAX_CELL_REYNOLDS {
                    let problem = format!(
                        "cells: a cell's Reynolds number is {reynolds:.0}, and the network was trained up to \
                         {MAX_CELL_REYNOLDS}, so it needs more cells"
                    );
                    return Err(beyond(scene, problem));
                }
                (COURANT * unit / speed).min(MAX_STIFFNESS / BACKWARD * unit * unit / viscosity)
            }
        };
        let longest = longest.min(scene.time_step.unwrap_or(self.time_step));
        let stops = scene.stops() as f64;
        let steps = (scene.end_time / stops / longest - 1e-9).ceil().max(1.0);
        if steps * stops > MAX_STEPS {
            let problem = format!(
                "end_time: the network's steps are short, and it needs {:.1e}, past its limit of {MAX_STEPS:e}",
                steps * stops
            );
            return Err(beyond(scene, problem));
        } else if 128.0 * (cells[0] * cells[1]) as f64 * stops > MAX_FRAME_BYTES {
            refuse!(
                "output.frames: they pass the limit of {} GB; give fewer",
                MAX_FRAME_BYTES / 1e9
            );
        }
        Ok(Resolution { cells, steps_per_frame: steps as usize, speed })
    }

    fn check_reynolds(&self, speed: f64) -> Result<()> {
        let Physics::Flow { viscosity, .. } = self.scene.physics else { return Ok(()) };
        let reynolds = speed * self.survey.extent / viscosity;
        if reynolds > MAX_REYNOLDS {
            let problem = format!(
                "material.viscosity: the Reynolds number is {reynolds:.0}, for a speed of {speed:.3} and a \
                 length of {:.3}, and the network was trained up to {MAX_REYNOLDS}",
                self.survey.extent
            );
            return Err(beyond(self.scene, problem));
        }
        Ok(())
    }
}

fn check_boundaries(scene: &Scene) -> Result<()> {
    let (still, is_flow) = (scene.without_movers(), scene.physics.is_flow());
    let bare = still.rings.iter().flatten().map(|it| it.1);
    for boundary in bare.chain(scene.movers.iter().map(|it| it.boundary())) {
        let kind = match &scene.conditions[boundary] {
            Condition::Given(_) | Condition::Slip => continue,
            Condition::Open if is_flow && boundary < SIDES => continue,
            Condition::Gradient(data) if data.is_empty() && boundary < SIDES => continue,
            Condition::Gradient(data) if data.is_empty() => "insulated obstacles",
            Condition::Gradient(_) => "a given gradient",
            Condition::Cooling(..) => "cooling",
            Condition::Open if is_flow => "open obstacles",
            Condition::Open => "open boundaries for waves",
        };
        let name = boundary_name(boundary);
        return Err(beyond(scene, format!("{name}: the network was not trained for {kind}")));
    }
    let [left, right, bottom, top] = held(&still).map(|it| it > 0);
    if is_flow && left == right && bottom == top && !(left && top) {
        let problem = "boundary: the network needs the closed sides to join, so that it knows the flow between them";
        return Err(beyond(scene, problem.into()));
    }
    Ok(())
}
