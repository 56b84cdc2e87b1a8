//! Laying out a panel: its title, axes and colour bar around the area of the data.

use super::canvas::{Anchor, Area, Canvas, INK};
use super::scale::{Scale, Ticks};
use crate::error::Result;
use std::collections::HashSet;

// Lengths, in units of the text's height.
const TICK: f64 = 0.3;
const TICK_TEXT_GAP: f64 = 0.55;
const CAPTION: f64 = 1.9;
const BAR_GAP: f64 = 1.0;
const BAR_WIDTH: f64 = 1.0;
const ABOVE: f64 = 2.4;
const BELOW: f64 = 3.4;
const TITLE_SIZE: f64 = 1.15;

/// The axes of a panel, placed on its canvas.
pub(super) struct Frame {
    pub area: Area,
    pub x: Ticks,
    pub y: Ticks,
    /// The colour bar's place and ticks.
    pub bar: Option<(Area, Ticks)>,
}

impl Frame {
    /// Gives the data all the room that the texts leave, at a width to height of `aspect` if given.
    pub fn new(
        canvas: &Canvas,
        [x, y]: [&Scale; 2],
        colours: Option<&Scale>,
        aspect: Option<f64>,
    ) -> Self {
        let em = canvas.em;
        let full_height = canvas.height - (ABOVE + BELOW) * em;
        let upright =
            |scale: &Scale, height: f64| scale.ticks((height / (2.0 * em)).clamp(2.5, 9.0));
        let side = |ticks: &Ticks| widest(canvas, ticks) + (TICK_TEXT_GAP + CAPTION) * em;
        let place = |height: f64| {
            let left = side(&upright(y, height));
            let right = match colours {
                Some(colours) => side(&upright(colours, height)) + (BAR_GAP + BAR_WIDTH) * em,
                None => em.max(widest(canvas, &x.ticks(5.0)) / 2.0 + 0.3 * em),
            };
            let room = (canvas.width - left - right).max(2.0 * em);
            let width = aspect.map_or(room, |aspect| room.min(aspect * full_height));
            let height = aspect.map_or(full_height, |aspect| width / aspect);
            Area {
                left: (left + (room - width) / 2.0).round(),
                top: (ABOVE * em + (full_height - height) / 2.0).round(),
                width: width.round(),
                height: height.round(),
            }
        };
        // The margins depend on the ticks' texts, and those on the height that the margins leave.
        let height = place(full_height).height;
        let area = place(height);
        let bar = Area { left: area.right() + BAR_GAP * em, width: BAR_WIDTH * em, ..area };
        Self {
            area,
            x: level_ticks(canvas, x, area.width),
            y: upright(y, height),
            bar: colours.map(|colours| (bar, upright(colours, height))),
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, title: &str) -> Result<()> {
        let (area, em) = (self.area, canvas.em);
        let middle = area.at([0.5, 0.5])[0];
        let room = 2.0 * middle.min(canvas.width - middle) - em;
        canvas.caption(title, [middle, area.top - 1.1 * em], Anchor::Middle, TITLE_SIZE, room)?;
        canvas.caption(
            &self.x.caption,
            [middle, area.bottom() + 2.4 * em],
            Anchor::Middle,
            1.0,
            room,
        )?;
        for (fraction, text) in &self.x.marks {
            let [x, y] = area.at([*fraction, 0.0]);
            canvas.rule([x, y], [x, y + tick_length(text) * em], INK);
            canvas.text(text, [x, y + em], Anchor::Middle, 1.0)?;
        }
        draw_upright_axis(canvas, area, &self.y, Anchor::End)?;
        self.bar
            .iter()
            .try_for_each(|(bar, ticks)| draw_upright_axis(canvas, *bar, ticks, Anchor::Start))
    }

    /// The pixels of the points inside the frame, keeping one in each square of `cell` pixels.
    pub fn thin<T>(
        &self,
        points: impl Iterator<Item = ([f64; 2], T)>,
        cell: f64,
    ) -> Vec<([f64; 2], T)> {
        let mut taken = HashSet::new();
        points
            .filter(|(point, _)| {
                point.iter().all(|fraction| (-1e-9..=1.0 + 1e-9).contains(fraction))
            })
            .map(|(point, rest)| (self.area.at(point), rest))
            .filter(|(pixel, _)| taken.insert(pixel.map(|position| (position / cell) as u16)))
            .collect()
    }
}

/// Outlines `area` and labels its left side, where texts end, or its right, where they start.
fn draw_upright_axis(canvas: &mut Canvas, area: Area, ticks: &Ticks, anchor: Anchor) -> Result<()> {
    let em = canvas.em;
    let (edge, outward) =
        if anchor == Anchor::End { (area.left - 1.0, -em) } else { (area.right(), em) };
    canvas.outline(area, INK);
    for (fraction, text) in &ticks.marks {
        let y = area.at([0.0, *fraction])[1];
        canvas.rule([edge, y], [edge + tick_length(text) * outward, y], INK);
        canvas.text(text, [edge + TICK_TEXT_GAP * outward, y], anchor, 1.0)?;
    }
    let x = edge + (TICK_TEXT_GAP + widest(canvas, ticks) / em + CAPTION / 2.0) * outward;
    let room = canvas.height - 2.0 * em;
    canvas.caption(&ticks.caption, [x, area.at([0.5, 0.5])[1]], Anchor::Upward, 1.0, room)
}

/// As many ticks as can stand side by side.
fn level_ticks(canvas: &Canvas, scale: &Scale, width: f64) -> Ticks {
    let roomy = |ticks: &Ticks| {
        let labelled: Vec<_> = ticks.marks.iter().filter(|(_, text)| !text.is_empty()).collect();
        let needed = widest(canvas, ticks) + canvas.em;
        labelled.windows(2).all(|pair| (pair[1].0 - pair[0].0) * width >= needed)
    };
    (2..10)
        .rev()
        .map(|parts| scale.ticks(parts.into()))
        .find(roomy)
        .unwrap_or_else(|| scale.ticks(1.0))
}

fn widest(canvas: &Canvas, ticks: &Ticks) -> f64 {
    ticks.marks.iter().map(|(_, text)| canvas.measure(text, 1.0)).fold(0.0, f64::max)
}

fn tick_length(text: &str) -> f64 {
    if text.is_empty() { TICK / 2.0 } else { TICK }
}
