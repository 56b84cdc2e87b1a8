//! Growing the cascade: waves are added while they explain more than chance would, and more
//! quickly than patches could.

use super::MOST_PARAMETERS;
use super::propose::{Kinds, propose};
use super::refine::{EXACT, polish};
use super::standing::{Ground, Standing};
use super::wave::{Role, Wave, parameters};
use crate::Result;
use crate::cascade::site::Site;
use crate::gpu::Gpu;

/// The rounds of adding waves between revisions, in a search for any kind and for plane ones.
const ROUNDS: [usize; 2] = [24, 6];
const MOST_REVISIONS: usize = 4;
/// Up to this many, waves are revised after every round, or their side lobes would pass for waves.
const FEW_WAVES: usize = 5;
/// A plane wave that leaves this share of the roughness helps, whatever else remains.
const SMOOTHER: f64 = 0.9;
/// The parameters within which waves must, at their present pace, bring the residual's variance
/// down to its roughness.
const CATCH_UP: f64 = 130.0;
/// The parameters after which a residual that is still coloured is left to patches.
const PATIENCE: usize = 100;
/// With this many parameters, a search for plane waves alone is tried as well.
const INTRICATE: usize = 30;

/// The trend and the waves in some samples, with at most `most` parameters in all.
///
/// If the samples are `thinned` from many more, patches will see every wave that these show, and
/// waves are worth having only if they leave little but noise.
pub fn search(
    gpu: &Gpu,
    dims: usize,
    sites: &[Site],
    most: usize,
    thinned: bool,
) -> Result<Vec<Wave>> {
    let ground = Ground::new(gpu, dims, sites, most.min(MOST_PARAMETERS).min(sites.len() / 3 + 2));
    let constant = Wave { terms: vec![(Role::Amplitude.constant(), 0.0)], radial: None };

    // A plane through all the samples is taken even if they are too few to prove it.
    let mut plane = [constant.clone()];
    plane[0].widen((0..dims).map(|axis| Role::Amplitude.along(axis)));
    if dims < most
        && polish(&ground.rows, &mut plane, 6)?.misfit < 10.0 * EXACT * sites.len() as f64
    {
        return Ok(plane.into());
    }

    let mut planes = Standing::settled(&ground, vec![constant])?;
    let (mut any, mut kinds) = (planes.clone(), Kinds::Any { curved_failures: 0 });
    // Each wave's terms are chosen against the others as noise, so they are chosen again.
    for _ in 0..MOST_REVISIONS {
        let grown = add_waves(&mut any, &mut kinds)?;
        let coloured = any.is_coloured();
        if coloured && (thinned || parameters(&any.waves) > PATIENCE) {
            break;
        }
        if !(any.revise()? && !coloured || grown) {
            break;
        }
    }
    if any.is_coloured() {
        // Long waves in a rough field are no help between neighbours, where patches work.
        if thinned || any.roughness() > SMOOTHER * planes.roughness() {
            any.waves.truncate(1);
        }
    } else if parameters(&any.waves) >= INTRICATE {
        // Two plane waves of like length pass for one warped wave, which is then hard to undo.
        add_waves(&mut planes, &mut Kinds::Plane)?;
        planes.revise()?;
        if planes.cost() < any.cost() {
            return Ok(planes.waves);
        }
    }
    Ok(any.waves)
}

/// Returns whether there are more waves than before.
fn add_waves(standing: &mut Standing, kinds: &mut Kinds) -> Result<bool> {
    let (before, plane) = (standing.waves.len(), *kinds == Kinds::Plane);
    for _ in 0..ROUNDS[usize::from(plane)] {
        let found = propose(standing, kinds)?;
        if found.is_empty() {
            break;
        }
        let terms = parameters(&found) as f64;
        let next = Standing::settled(standing.ground, [standing.waves.clone(), found].concat())?;
        let (noise, roughness) = (standing.noise(), standing.roughness());
        let catching_up =
            (noise / next.noise()).ln() / terms > (noise / roughness).ln().max(0.0) / CATCH_UP;
        if !catching_up && next.roughness() > SMOOTHER.powf(terms / 4.0) * roughness {
            break;
        }
        *standing = next;
        if standing.waves.len() <= FEW_WAVES && !plane {
            standing.revise()?;
        }
        if parameters(&standing.waves) > PATIENCE && standing.is_coloured() {
            break;
        }
    }
    Ok(standing.waves.len() > before)
}
