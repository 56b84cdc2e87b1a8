//! A trained network, and its file. `docs/model-format.md` describes that.

use super::layers::Layers;
use super::spline::Basis;
use crate::data::Archive;
use crate::error::{Error, Result, refuse};
use crate::formats;
use crate::ops::Convolution;
use crate::stepper::scene::Pde;
use serde::{Deserialize, Serialize};
use std::path::Path;

const DESCRIPTION: &str = "network";
pub const MAX_WIDTH: usize = 128;
pub const MAX_PASSES: usize = 32;

/// What a network is, and how it came about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NetworkCard {
    /// What it steps.
    pub equation: Pde,
    /// What its coefficients multiply.
    pub basis: Basis,
    /// The channels of its hidden layers.
    pub width: usize,
    /// How often it is applied for each stage of a step.
    pub passes: usize,
    /// The command that trains it.
    pub command: String,
    /// How long that took.
    pub seconds: f64,
    /// Its median relative L2 error against the Galerkin solver, on scenes that it never saw.
    pub typical_error: Option<f64>,
}

/// A trained network for one equation.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    pub(crate) card: NetworkCard,
    pub(crate) parameters: Vec<f32>,
}

impl Weights {
    /// Those that come with vekua.
    pub fn shipped(equation: Pde) -> Result<Self> {
        let bytes: &[u8] = match equation {
            Pde::Wave => include_bytes!("../../../assets/networks/wave.safetensors"),
            Pde::Heat => include_bytes!("../../../assets/networks/heat.safetensors"),
            Pde::Flow => include_bytes!("../../../assets/networks/flow.safetensors"),
        };
        Self::from_bytes(bytes)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::restore(&mut formats::parse_archive(bytes)?)
    }

    /// Reads weights that this or an earlier release saved.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::restore(&mut formats::read_archive(path)?).map_err(|cause| {
            let path = path.display();
            Error::Input(format!("{path} holds no network: {cause}. `vekua train` writes one"))
        })
    }

    /// Writes them as one safetensors file, which appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        formats::write_archive(path.as_ref(), &self.store()?)
    }

    /// What they are, and how they came about.
    pub fn card(&self) -> &NetworkCard {
        &self.card
    }

    pub(crate) fn layers(&self) -> Layers {
        Layers::new(self.card.width)
    }

    pub(crate) fn store(&self) -> Result<Archive> {
        let mut archive = Archive::default();
        let card =
            serde_json::to_string(&self.card).map_err(|it| Error::Internal(it.to_string()))?;
        archive.metadata.insert(DESCRIPTION.into(), card);
        for (name, layer) in self.layers().named() {
            archive.put(
                name,
                layer.outputs,
                in_file_order(layer).map(|at| self.parameters[at]).collect(),
            );
        }
        Ok(archive)
    }

    pub(crate) fn restore(archive: &mut Archive) -> Result<Self> {
        let text = archive.metadata.get(DESCRIPTION).map_or("", String::as_str);
        let card: NetworkCard = match serde_json::from_str(text) {
            Ok(card) => card,
            Err(cause) => refuse!("its description cannot be read ({cause})"),
        };
        check_shape(card.width, card.passes)?;
        let layers = Layers::new(card.width);
        let mut parameters = vec![0.0; layers.length()];
        for (name, layer) in layers.named() {
            let stored = archive.take(name, Some(layer.length() / layer.outputs), layer.outputs)?;
            in_file_order(layer).zip(stored).for_each(|(at, weight)| parameters[at] = weight);
        }
        Ok(Self { card, parameters })
    }
}

pub(crate) fn check_shape(width: usize, passes: usize) -> Result<()> {
    if !width.is_multiple_of(4) || !(4..=MAX_WIDTH).contains(&width) {
        refuse!("the width is {width}; it must be a multiple of 4, up to {MAX_WIDTH}");
    } else if !(1..=MAX_PASSES).contains(&passes) {
        refuse!("the passes are {passes}; they must be from 1 to {MAX_PASSES}");
    }
    Ok(())
}

/// Where a layer's weights lie, by tap, input and output.
fn in_file_order(layer: Convolution) -> impl Iterator<Item = usize> {
    (0..layer.length()).map(move |at| {
        let (row, output) = (at / layer.outputs, at % layer.outputs);
        layer.weight(row / layer.inputs, row % layer.inputs, output)
    })
}
