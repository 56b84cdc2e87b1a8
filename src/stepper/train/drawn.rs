//! Random scenes, to train on and to try.

use crate::stepper::scene::Pde;
use glam::DVec2;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use std::f64::consts::{PI, TAU};

/// So many stay within 0.12% of a disc's radius.
const COARSE_EDGES: u32 = 64;

/// What the draws of a scene are fitted to. Lengths are in cells, and speeds about 1.
pub struct Drawing<'a> {
    pub random: &'a mut ChaCha8Rng,
    pub size: DVec2,
    /// Whether discs have fewer edges than a scene's circles, which makes them quicker to survey.
    pub coarse: bool,
    /// The centre and the reach of each obstacle so far.
    discs: Vec<(DVec2, f64)>,
}

impl<'a> Drawing<'a> {
    /// For these cells, stretched by up to this factor.
    pub fn new(random: &'a mut ChaCha8Rng, cells: [usize; 2], stretch: f64) -> Self {
        let stretch = stretch.powf(random.random_range(-1.0..=1.0));
        let size = DVec2::new(cells[0] as f64 * stretch, cells[1] as f64 / stretch);
        Self { random, size, coarse: false, discs: Vec::new() }
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.random.random::<f64>()
    }

    /// Evenly in the logarithm.
    pub fn scale(&mut self, low: f64, high: f64) -> f64 {
        self.between(low.ln(), high.ln()).exp()
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.random.random_bool(probability)
    }

    pub fn sign(&mut self) -> f64 {
        if self.chance(0.5) { 1.0 } else { -1.0 }
    }

    /// A point at least this far from the sides, or as far outside them if negative.
    pub fn point(&mut self, margin: f64) -> DVec2 {
        margin + (self.size - 2.0 * margin) * DVec2::new(self.random.random(), self.random.random())
    }

    /// How far a point is from every obstacle's reach and from the sides.
    pub fn clearance(&self, point: DVec2) -> f64 {
        let sides = point.min(self.size - point).min_element();
        self.discs
            .iter()
            .map(|(centre, reach)| point.distance(*centre) - reach)
            .fold(sides, f64::min)
    }

    /// The keys that every scene starts with.
    pub fn heading(&self, equation: Pde, cells: [usize; 2], end_time: f64) -> String {
        let (name, size) = (equation.name(), self.size);
        format!("equation = '{name}'\nsize = {size}\ncells = {cells:?}\nend_time = {end_time}\n")
    }

    /// The table of a disc, a turned rectangle or a star, no thinner than `least`.
    pub fn obstacle(&mut self, centre: DVec2, reach: f64, least: f64) -> String {
        self.discs.push((centre, reach));
        let polygon = |count: u32, turn: f64, radius: &mut dyn FnMut() -> f64| {
            let direction =
                |index| DVec2::from_angle(turn + TAU * f64::from(index) / f64::from(count));
            let vertices =
                (0..count).map(|index| (centre + radius() * direction(index)).to_string());
            format!("polygon = [{}]", Vec::from_iter(vertices).join(", "))
        };
        let shape = match self.random.random_range(0..3) {
            0 if self.coarse => polygon(COARSE_EDGES, 0.0, &mut || reach),
            0 => format!("circle = {{ center = {centre}, radius = {reach} }}"),
            1 => {
                let half = DVec2::new(0.8 * reach, self.between(least / 2.0, 0.6 * reach));
                let angle = if self.chance(0.3) { 0.0 } else { self.between(0.0, PI) };
                let (min, max) = (centre - half, centre + half);
                format!("rectangle = {{ min = {min}, max = {max} }}\nangle = {angle}")
            }
            _ => {
                let (count, turn) = (self.random.random_range(4..9), self.between(0.0, TAU));
                polygon(count, turn, &mut || reach * self.between(0.6, 1.0))
            }
        };
        format!("[[obstacle]]\n{shape}\n")
    }

    /// A signal that starts smoothly, and then swings at this frequency.
    pub fn signal(&mut self, frequency: f64) -> String {
        let amplitude = self.sign() * self.between(0.4, 1.0);
        format!("({amplitude})*sin({frequency}*t)*tanh({}*t)^2", frequency / 3.0)
    }

    /// The sides of waves or heat: walls, given values and insulated ones.
    pub fn sides(&mut self, frequencies: [f64; 2]) -> String {
        let DVec2 { x, y } = self.size;
        let side = |(name, along, length): (&str, &str, f64)| {
            let (waves, frequency) =
                (self.random.random_range(1..3), self.scale(frequencies[0], frequencies[1]));
            let shape = format!("sin({}*{along})", f64::from(waves) * PI / length);
            match self.random.random_range(0..4) {
                0 => format!("boundary.{name} = 'insulated'\n"),
                1 => format!("boundary.{name}.value = '{shape}*{}'\n", self.signal(frequency)),
                _ => String::new(),
            }
        };
        [("left", "y", y), ("right", "y", y), ("bottom", "x", x), ("top", "x", x)]
            .map(side)
            .concat()
    }

    /// The sides of a channel, a free stream or a cavity. `turns` quarter turns set its direction.
    pub fn flow_sides(&mut self, turns: usize) -> String {
        let name = |side: usize| ["left", "bottom", "right", "top"][(side + turns) % 4];
        let forward = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y][turns % 4];
        let velocity = |side: usize, speed: &str| {
            let DVec2 { x, y } = forward;
            format!("boundary.{}.velocity = ['({x})*{speed}', '({y})*{speed}']\n", name(side))
        };
        let share = |across: bool| match turns.is_multiple_of(2) == across {
            true => format!("(y/{})", self.size.y),
            false => format!("(x/{})", self.size.x),
        };
        let (across, along) = (share(true), share(false));
        let swing = if self.chance(0.3) { self.between(0.1, 0.3) } else { 0.0 };
        let swing = format!("(1+{swing}*sin({}*t))", self.scale(0.05, 0.2));
        let beside =
            |kind: &str| [1, 3].map(|it| format!("boundary.{} = '{kind}'\n", name(it))).concat();
        let outlet = format!("boundary.{} = 'open'\n", name(2));
        match self.random.random_range(0..8) {
            0..4 => velocity(0, &format!("{swing}*4*{across}*(1-{across})")) + &outlet,
            4 | 5 => velocity(0, &swing) + &outlet + &beside("slip"),
            6 => velocity(0, &swing) + &outlet + &beside("open"),
            _ => velocity(3, &format!("{swing}*(1-(2*{along}-1)^4)^2")),
        }
    }
}
