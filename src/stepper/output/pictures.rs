//! `final.png` and `animation.gif`.

use crate::error::Result;
use crate::formats::{self, FRAMES_AT_ONCE};
use crate::gpu::Gpu;
use crate::plot::{Film, Palette, Setting};
use crate::stepper::frames::{Frames, Maker, Probe};
use crate::stepper::geometry::{SIDES, edges};
use crate::stepper::scene::Physics;
use glam::DVec2;
use image::{RgbImage, imageops};
use rayon::prelude::*;
use std::path::Path;

/// The pixels along the longer side of a square domain, in the animation and in the last picture.
const PIXELS: [f64; 2] = [360.0, 720.0];
/// A longer run's animation skips frames.
const MAX_SHOWN: usize = 250;
/// The share of the values that may lie beyond the colours, where peaks would wash out the rest.
const CLIPPED: f64 = 0.006;

/// A picture for each of some quantities, side by side or one above the other.
struct Reel<'a> {
    films: Vec<Film>,
    probes: Vec<(Probe<'a>, &'static str)>,
    stacked: bool,
    times: Vec<f64>,
    /// What follows the time in each title.
    remark: String,
}

pub(super) fn write(gpu: &Gpu, frames: Frames, folder: &Path) -> Result<()> {
    let scales = scales(gpu, frames)?;
    let [small, large] = PIXELS;
    let (reel, last) = (|pixels| Reel::new(gpu, frames, &scales, pixels), frames.times().len() - 1);
    let (still, moving) = rayon::join(
        || formats::write_picture(&folder.join("final.png"), &reel(large)?.pictures(&[last])?[0]),
        || animate(reel(small)?, last, &folder.join("animation.gif")),
    );
    still.and(moving)
}

fn animate(mut reel: Reel, last: usize, path: &Path) -> Result<()> {
    let shown = last.min(MAX_SHOWN);
    let mut ready = Vec::new().into_iter();
    formats::write_animation(path, shown + 1, &mut |index| {
        if ready.len() == 0 {
            let next = (index..=shown).take(FRAMES_AT_ONCE).map(|it| it * last / shown);
            ready = reel.pictures(&Vec::from_iter(next))?.into_iter();
        }
        Ok(ready.next().unwrap_or_default())
    })
}

type Scale = (&'static str, Palette, [f64; 2]);

/// What is shown, on colours that hold for the whole run.
fn scales(gpu: &Gpu, frames: Frames) -> Result<Vec<Scale>> {
    let shown: &[_] = match frames.scene.physics {
        Physics::Wave { .. } => &[("u", Palette::Diverging, CLIPPED)],
        Physics::Heat { .. } => &[("u", Palette::Sequential, 0.0)],
        Physics::Flow { .. } => {
            &[("speed", Palette::Sequential, 0.0), ("vorticity", Palette::Diverging, 5.0 * CLIPPED)]
        }
    };
    let points: Vec<[f64; 2]> = frames.scene.spread_points(4096).map(Into::into).collect();
    let (probe, count) = (frames.at(gpu, &points)?, frames.times().len());
    let scale = |&(name, palette, clipped): &(&'static str, Palette, f64)| {
        let mut values = Vec::new();
        // The start of heat is left out: where it jumps, its polynomials overshoot.
        for frame in (1..count).step_by(count.div_ceil(16)).chain([count - 1]) {
            values.extend(
                probe.read(frame, name)?.into_iter().filter(|it| it.is_finite()).map(f64::from),
            );
        }
        values.sort_by(f64::total_cmp);
        let skipped = (clipped / 2.0 * values.len() as f64) as usize;
        let end = |index: usize| values.get(index).copied().unwrap_or(0.0);
        let [low, high] = [end(skipped), end(values.len().wrapping_sub(1 + skipped))];
        let reach = Some(low.abs().max(high.abs())).filter(|&it| it > 0.0).unwrap_or(1.0);
        let range = match palette {
            Palette::Diverging => [-reach, reach],
            Palette::Sequential => [low, high.max(low + 1e-3 * reach)],
        };
        Ok((name, palette, range))
    };
    shown.iter().map(scale).collect()
}

impl<'a> Reel<'a> {
    fn new(gpu: &'a Gpu, frames: Frames<'a>, scales: &[Scale], pixels: f64) -> Result<Self> {
        let (scene, size) = (frames.scene.without_movers(), frames.scene.size);
        let solid = scene
            .rings
            .iter()
            .flat_map(|ring| edges(ring))
            .filter(|((_, boundary), _)| *boundary >= SIDES);
        let edges: Vec<_> = solid.map(|((a, _), (b, _))| [a.to_array(), b.to_array()]).collect();
        let pixels = pixels * (size.max_element() / size.min_element()).sqrt().min(2.0);
        let film = |&(label, palette, range): &Scale| {
            let film = Film::new(&Setting {
                size: size.into(),
                pixels,
                label,
                range,
                palette,
                edges: &edges,
            })?;
            let points: Vec<[f64; 2]> =
                film.places().into_iter().map(|at| (DVec2::from(at) * size).into()).collect();
            Ok((film, (frames.at(gpu, &points)?, label)))
        };
        let (films, probes) = scales.iter().map(film).collect::<Result<_>>()?;
        let remark = match frames.maker {
            Maker::Solver => String::new(),
            Maker::Network(None) => ", by a network of unknown error".into(),
            Maker::Network(Some(error)) => {
                format!(", by network, typical error {:.2}%", 100.0 * error)
            }
        };
        Ok(Self { films, probes, stacked: size.x > 1.3 * size.y, times: frames.times(), remark })
    }

    fn pictures(&mut self, frames: &[usize]) -> Result<Vec<RgbImage>> {
        let read = |(probe, name): &mut (Probe, &str)| {
            frames.iter().map(|&frame| probe.read(frame, name)).collect::<Result<Vec<_>>>()
        };
        let values = self.probes.par_iter_mut().map(read).collect::<Result<Vec<_>>>()?;
        let titles = Vec::from_iter(frames.iter().map(|&frame| self.title(frame)));
        let (films, stacked) = (&self.films, self.stacked);
        let paint = |(index, title): (usize, &String)| {
            picture(films, stacked, title, values.iter().map(|it| &it[index][..]))
        };
        titles.par_iter().enumerate().map(paint).collect()
    }

    fn title(&self, frame: usize) -> String {
        let (time, interval) = (self.times[frame], self.times[1]);
        let digits = (1.0 - interval.log10().floor()).max(0.0) as usize;
        if (1e-5..1e6).contains(&interval) {
            format!("t = {time:.digits$}{}", self.remark)
        } else {
            format!("t = {time:.3e}{}", self.remark)
        }
    }
}

fn picture<'a>(
    films: &[Film],
    stacked: bool,
    title: &str,
    values: impl Iterator<Item = &'a [f32]>,
) -> Result<RgbImage> {
    let mut whole = RgbImage::default();
    for ((film, values), index) in films.iter().zip(values).zip(0..) {
        let panel = film.picture(if index == 0 { title } else { "" }, values)?;
        let step = if stacked { [0, panel.height()] } else { [panel.width(), 0] };
        if index == 0 {
            let more = films.len() as u32 - 1;
            whole = RgbImage::new(panel.width() + more * step[0], panel.height() + more * step[1]);
        }
        imageops::replace(&mut whole, &panel, (index * step[0]).into(), (index * step[1]).into());
    }
    Ok(whole)
}
