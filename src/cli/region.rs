//! The options that say which part of a model's space to look at.

use clap::Args;
use vekua::data::{Axis, Coordinate, Grid};
use vekua::formats::parse_position;
use vekua::{Error, Model, Result};

#[derive(Args)]
pub struct Region {
    /// LOW:HIGH for each coordinate that is not sliced [default: the samples' bounds]
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true, value_name = "0:1,0:2")]
    pub bounds: Vec<String>,
    /// Hold a coordinate fixed
    #[arg(long, value_delimiter = ',', value_name = "t=2.5")]
    pub slice: Vec<String>,
    /// Leave blank what lies farther than this, in space, from every sample
    #[arg(long, value_name = "DISTANCE")]
    pub blank_beyond: Option<f64>,
}

impl Region {
    /// Each coordinate's sliced position, if it has one.
    pub fn slices(&self, model: &Model) -> Result<Vec<Option<f64>>> {
        let mut fixed = vec![None; model.coordinates().len()];
        for slice in &self.slice {
            let (name, position) = slice.split_once('=').ok_or_else(|| {
                Error::Input(format!("--slice {slice} needs a name and a position, like t=2.5"))
            })?;
            let axis = find_axis(model.coordinates(), name)?;
            fixed[axis] = Some(parse_position(position, &model.coordinates()[axis])?);
        }
        Ok(fixed)
    }

    /// An axis of two nodes for each free coordinate, and of one for each that is sliced.
    pub fn extent(&self, model: &Model) -> Result<Vec<Axis>> {
        let slices = self.slices(model)?.into_iter().zip(model.extent());
        let mut axes: Vec<Axis> = slices.map(|(at, whole)| at.map_or(whole, Axis::fixed)).collect();
        let free: Vec<usize> = (0..axes.len()).filter(|&axis| axes[axis].nodes > 1).collect();
        if !self.bounds.is_empty() && self.bounds.len() != free.len() {
            let (given, names) = (self.bounds.len(), names(model, &free));
            return Err(Error::Input(format!(
                "--bounds has {given} ranges; give one each for {names}"
            )));
        }
        for (range, axis) in self.bounds.iter().zip(free) {
            // Times hold colons too, so every colon is tried.
            let position = |text| parse_position(text, &model.coordinates()[axis]).ok();
            let split = |(at, _)| Some([position(&range[..at])?, position(&range[at + 1..])?]);
            let unreadable = || Error::Input(format!("--bounds {range} is not a range like 0:1"));
            [axes[axis].low, axes[axis].high] =
                range.match_indices(':').find_map(split).ok_or_else(unreadable)?;
        }
        Ok(axes)
    }

    /// The grid of `counts` nodes, written like `200x100`.
    pub fn counted(&self, model: &Model, counts: &str) -> Result<Grid> {
        let mut axes = self.extent(model)?;
        let free: Vec<usize> = (0..axes.len()).filter(|&axis| axes[axis].nodes > 1).collect();
        let count = |text: &str| {
            let count =
                text.trim().parse::<f64>().ok().filter(|it| it.fract() == 0.0 && *it >= 1.0);
            count.ok_or_else(|| Error::Input(format!("--grid {counts} needs counts like 200x100")))
        };
        let nodes = counts.split(['x', 'X', '×']).map(count).collect::<Result<Vec<f64>>>()?;
        if nodes.len() != free.len() {
            return Err(Error::Input(format!(
                "--grid {counts} needs one count each for {}; or hold a coordinate fixed with --slice",
                names(model, &free)
            )));
        }
        free.iter().zip(nodes).for_each(|(&axis, nodes)| axes[axis].nodes = nodes as usize);
        Grid::new(axes)
    }

    /// The grid of square cells that starts at the lower bounds and stays within the upper ones.
    pub fn spaced(&self, model: &Model, spacing: f64) -> Result<Grid> {
        if !(spacing > 0.0 && spacing.is_finite()) {
            return Err(Error::Input(format!("--spacing must be above zero, not {spacing}")));
        }
        let space = |&Axis { low, high, .. }: &Axis| {
            // A bound that lies on a node, to within rounding, is kept.
            let cells = ((high - low) / spacing + 1e-6).floor();
            Axis { low, high: low + cells * spacing, nodes: (cells as usize).saturating_add(1) }
        };
        Grid::new(Grid::new(self.extent(model)?)?.axes().iter().map(space).collect())
    }
}

/// The coordinate of that name, in any letter case, or of that number from 1.
pub fn find_axis(all: &[Coordinate], name: &str) -> Result<usize> {
    let name = name.trim();
    let exact = all.iter().position(|it| it.name == name);
    let loose = || all.iter().position(|it| it.name.to_lowercase() == name.to_lowercase());
    let numbered = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&axis| axis < all.len());
    exact.or_else(loose).or_else(numbered).ok_or_else(|| {
        let known: Vec<&str> = all.iter().map(|it| it.name.as_str()).collect();
        Error::Input(format!("there is no coordinate \"{name}\"; choose from {}", known.join(", ")))
    })
}

fn names(model: &Model, axes: &[usize]) -> String {
    let names: Vec<&str> = axes.iter().map(|&axis| &*model.coordinates()[axis].name).collect();
    if names.is_empty() { "no coordinate".into() } else { names.join(", ") }
}
