//! The paper's Examples 1, 3 and 4, whose exact solutions are known.

use super::{run_once, true_error};
use crate::{Gpu, Result, Scene, Simulation};
use glam::DVec2;

const EXAMPLE_3: &str = "exp(-2*pi^2*t)*sin(pi*x)*sin(pi*y)";
const EXAMPLE_4: &str = "x^2+y^2/2+3*t";
/// Those of the paper's baseline, Spline-PINN, on a square of 200 with steps of 1.
pub(super) const STIFFNESS: f64 = 10.0;
pub(super) const DAMPING: f64 = 0.1;
/// The centre and the radius of Example 1's obstacle.
pub(super) const DISC: (DVec2, f64) = (DVec2::new(70.0, 80.0), 25.0);

/// The same value on every side.
fn everywhere(value: &str) -> String {
    ["left", "right", "bottom", "top"]
        .map(|side| format!("boundary.{side}.value = '{value}'\n"))
        .concat()
}

/// A damped plane wave, driven by its own values on the sides and on a disc, and its expression.
pub(super) fn example_1() -> Result<(Scene, String)> {
    let frequency = 0.3;
    let squared = DVec2::new(frequency * frequency, DAMPING * frequency) / STIFFNESS;
    let [wavenumber, decay] =
        (DVec2::from_angle(squared.to_angle() / 2.0) * squared.length().sqrt()).into();
    let (envelope, phase) = (
        format!("exp(-{decay}*(0.8*x+0.6*y))"),
        format!("({frequency}*t-{wavenumber}*(0.8*x+0.6*y))"),
    );
    let exact = format!("{envelope}*sin{phase}");
    let scene = Scene::parse(&format!(
        "equation = 'wave'\nsize = [200, 200]\ncells = [25, 25]\nend_time = 100\ntime_step = 1\n{}\
         material = {{ speed = {}, damping = {DAMPING} }}\n\
         initial = {{ u = '{exact}', v = '{frequency}*{envelope}*cos{phase}' }}\n\
         [[obstacle]]\ncircle = {{ center = {}, radius = {} }}\nboundary.value = '{exact}'",
        everywhere(&exact),
        STIFFNESS.sqrt(),
        DISC.0,
        DISC.1
    ))?;
    Ok((scene, exact))
}

fn heat(exact: &str, keys: &str) -> Result<Scene> {
    Scene::parse(&format!(
        "equation = 'heat'\nsize = [1, 1]\ncells = [4, 4]\ntime_step = 0.005\n{keys}\n\
         material.diffusivity = 1\ninitial.u = '{exact}'\noutput.frames = 1"
    ))
}

fn last_error(gpu: &Gpu, run: &Simulation, exact: &str) -> Result<f64> {
    true_error(gpu, run, [1], &[("u", exact, 1.0)])
}

/// On 4 x 4 cells, up to t = 1.
pub(super) fn scene_3() -> Result<Scene> {
    heat(EXAMPLE_3, "end_time = 1")
}

/// The solver's relative error there.
pub fn example_3(gpu: &Gpu) -> Result<f64> {
    last_error(gpu, &run_once(gpu, &scene_3()?)?, EXAMPLE_3)
}

/// The solver's relative error at t = 0.1, on 4 x 4 cells.
pub fn example_4(gpu: &Gpu) -> Result<f64> {
    let scene = heat(EXAMPLE_4, &format!("end_time = 0.1\n{}", everywhere(EXAMPLE_4)))?;
    last_error(gpu, &run_once(gpu, &scene)?, EXAMPLE_4)
}
