//! The keys of a scene file.

use super::entry::{Entry, Section};
use super::{Condition, Formula, MAX_CELLS, MAX_CELLS_ALONG, Physics, SIDE_NAMES, Scene, obstacle};
use crate::error::{Error, Result, refuse};
use crate::stepper::geometry::SIDES;
use glam::DVec2;
use image::GrayImage;
use toml::Value;

const MAX_OBSTACLES: usize = 1000;
const MAX_PROBES: usize = 1000;
const MAX_FRAMES: usize = 10_000;
const MAX_PIXELS_ALONG: usize = 4096;
const MAX_ASPECT: f64 = 1000.0;

pub(super) fn read(text: &str, images: &dyn Fn(&str) -> Result<GrayImage>) -> Result<Scene> {
    let document = Value::Table(toml::from_str(text).map_err(|error| misspelt(text, &error))?);
    let top = Entry { key: String::new(), value: &document }.section(&[
        "equation",
        "size",
        "end_time",
        "tolerance",
        "cells",
        "time_step",
        "material",
        "initial",
        "source",
        "boundary",
        "obstacle",
        "output",
    ])?;
    let physics = physics(&top)?;
    let size = DVec2::from(top.need("size")?.pair(Entry::positive)?);
    if size.max_element() > MAX_ASPECT * size.min_element() {
        refuse!("size: the limit is {MAX_ASPECT} times as long as wide; shorten the domain");
    }
    let sides = top.section("boundary", &SIDE_NAMES)?;
    let mut boundaries = SIDE_NAMES.map(|side| sides.get(side)).to_vec();
    let (mut solids, mut movers) = (Vec::new(), Vec::new());
    for entry in top.read("obstacle", obstacles)?.unwrap_or_default() {
        let (solid, mover, boundary) = obstacle::read(&entry, solids.len(), size, images)?;
        movers.extend(mover);
        solids.push(solid);
        boundaries.push(boundary);
    }
    let condition = |(index, entry): (usize, &Option<Entry>)| match entry {
        Some(entry) => condition(entry, physics, index < SIDES),
        None => Ok(Condition::Given(Vec::new())),
    };
    let output = top.section("output", &["probes", "frames", "pixels", "vti"])?;
    let probes = |list: &Entry| list.list(MAX_PROBES)?.iter().map(Entry::point).collect();
    let tolerance = |entry: &Entry| entry.number_within(1e-6..=0.5, "a fraction from 1e-6 to 0.5");
    let scene = Scene {
        physics,
        size,
        end_time: top.need("end_time")?.positive()?,
        tolerance: top.read("tolerance", tolerance)?.unwrap_or(0.01),
        cells: top.read("cells", cells)?,
        time_step: top.read("time_step", Entry::positive)?,
        initial: initial(&top, physics)?,
        source: source(&top, physics)?,
        conditions: boundaries.iter().enumerate().map(condition).collect::<Result<_>>()?,
        probes: output.read("probes", probes)?.unwrap_or_default(),
        frames: output.read("frames", |it| it.count(MAX_FRAMES))?.unwrap_or(100),
        pixels: output.read("pixels", |it| it.pair(|side| side.count(MAX_PIXELS_ALONG)))?,
        vti: output.read("vti", Entry::flag)?.unwrap_or(false),
        rings: Vec::new(),
        solids: solids.into(),
        movers,
    };
    Ok(scene.at(0.0))
}

fn misspelt(text: &str, error: &toml::de::Error) -> Error {
    let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
    let line = before.matches('\n').count();
    let quoted: String =
        text.lines().nth(line).unwrap_or_default().trim().chars().take(60).collect();
    Error::Input(format!("line {}, {quoted:?}, is not TOML: {}", line + 1, error.message()))
}

fn physics(top: &Section) -> Result<Physics> {
    let equation = top.need("equation")?;
    match equation.text()?.to_lowercase().as_str() {
        "wave" => {
            let material = top.section("material", &["speed", "damping"])?;
            let damping = material.read("damping", Entry::not_negative)?.unwrap_or(0.0);
            Ok(Physics::Wave { speed: material.need("speed")?.positive()?, damping })
        }
        "heat" => {
            let material = top.section("material", &["diffusivity"])?;
            Ok(Physics::Heat { diffusivity: material.need("diffusivity")?.positive()? })
        }
        "flow" => {
            let material = top.section("material", &["viscosity", "density"])?;
            let density = material.read("density", Entry::positive)?.unwrap_or(1.0);
            Ok(Physics::Flow { viscosity: material.need("viscosity")?.positive()?, density })
        }
        other => equation.fail(format!("there is no {other:?}; choose from wave, heat, flow")),
    }
}

fn cells(entry: &Entry) -> Result<[usize; 2]> {
    match entry.pair(|along| along.count(MAX_CELLS_ALONG))? {
        [x, y] if x * y <= MAX_CELLS => Ok([x, y]),
        [x, y] => entry.fail(format!(
            "{x} x {y} is past the limit of {MAX_CELLS} cells, which WebGPU's 128 MiB a buffer \
             sets; a cell holds 16 unknowns, so try fewer, or leave the key out"
        )),
    }
}

/// A single `[obstacle]` means what `[[obstacle]]` does.
fn obstacles<'a>(entry: &Entry<'a>) -> Result<Vec<Entry<'a>>> {
    if entry.value.is_table() { Ok(vec![entry.clone()]) } else { entry.list(MAX_OBSTACLES) }
}

fn initial(top: &Section, physics: Physics) -> Result<Vec<Formula>> {
    let names = if physics.is_flow() { &[] } else { physics.quantities() };
    let section = top.section("initial", names).map_err(|error| match physics.is_flow() {
        true => Error::Input("initial: flow starts from Stokes flow; remove this section".into()),
        false => error,
    })?;
    let formula = |name: &&str| {
        let zero = || Formula { key: format!("initial.{name}"), expression: 0.0.into() };
        Ok(section.read(name, Entry::formula)?.unwrap_or_else(zero))
    };
    names.iter().map(formula).collect()
}

fn source(top: &Section, physics: Physics) -> Result<Vec<Formula>> {
    let name = if physics.is_flow() { "force" } else { "u" };
    let section = top.section("source", &[name])?;
    Ok(section.read(name, |entry| data(entry, physics))?.unwrap_or_default())
}

/// A value, or a vector for flow; nothing if it is zero.
fn data(entry: &Entry, physics: Physics) -> Result<Vec<Formula>> {
    let parts =
        if physics.is_flow() { entry.pair(Entry::formula)?.into() } else { vec![entry.formula()?] };
    Ok(if parts.iter().all(Formula::is_zero) { Vec::new() } else { parts })
}

fn condition(entry: &Entry, physics: Physics, on_side: bool) -> Result<Condition> {
    let (keys, choice): (&[_], _) = match physics {
        Physics::Wave { .. } => (&["value"], r#""wall", "insulated", "open" or { value = .. }"#),
        Physics::Heat { .. } => (
            &["value", "gradient", "cooling", "ambient"],
            r#""wall", "insulated", { value = .. }, { gradient = .. } or { cooling = .., ambient = .. }"#,
        ),
        Physics::Flow { .. } => {
            (&["velocity"], r#""wall", "open", { velocity = [.., ..] } or, on a side, "slip""#)
        }
    };
    let unknown =
        || entry.fail(format!("for {} a boundary is {choice}; choose one", physics.name()));
    if let Value::String(word) = entry.value {
        return match (word.to_lowercase().as_str(), physics) {
            ("wall", _) => Ok(Condition::Given(Vec::new())),
            ("insulated", Physics::Wave { .. } | Physics::Heat { .. }) => {
                Ok(Condition::Gradient(Vec::new()))
            }
            ("open", Physics::Wave { .. } | Physics::Flow { .. }) => Ok(Condition::Open),
            ("slip", Physics::Flow { .. }) if on_side => Ok(Condition::Slip),
            _ => unknown(),
        };
    } else if !entry.value.is_table() {
        return unknown();
    }
    let section = entry.section(keys)?;
    let read = |name| section.read(name, |entry| data(entry, physics));
    let rate = section.read("cooling", Entry::not_negative)?;
    match (read(keys[0])?, read("gradient")?, rate, read("ambient")?) {
        (Some(data), None, None, None) => Ok(Condition::Given(data)),
        (None, Some(data), None, None) => Ok(Condition::Gradient(data)),
        (None, None, Some(rate), ambient) => {
            Ok(Condition::Cooling(rate, ambient.unwrap_or_default()))
        }
        _ => unknown(),
    }
}
