//! The files of a simulation.

mod fields;
mod partial;
mod pictures;
mod tables;

pub use partial::Recorder;

use super::simulation::Simulation;
use crate::error::{Error, Result};
use crate::formats;
use crate::gpu::Gpu;
use std::path::Path;

impl Simulation {
    /// Writes the files that `vekua simulate` does into a folder, which is created if need be.
    pub fn save(&self, gpu: &Gpu, folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        formats::create_folder(folder)?;
        let frames = self.frames();
        let numbers = || {
            rayon::join(|| fields::write(gpu, frames, folder), || tables::write(gpu, self, folder))
        };
        let (pictures, (fields, tables)) =
            rayon::join(|| pictures::write(gpu, frames, folder), numbers);
        pictures.and(fields).and(tables)?;
        let summary = serde_json::to_string_pretty(&self.summary)
            .map_err(|error| Error::Internal(error.to_string()))?;
        formats::write_text(&folder.join("summary.json"), &(summary + "\n"))?;
        partial::clear(folder);
        Ok(())
    }
}

/// Whether a name is a stem, an underscore, a frame's number and this extension.
fn is_frame_file(name: &str, stems: &[&str], extension: &str) -> bool {
    let parts = name.strip_suffix(extension).and_then(|rest| rest.rsplit_once('_'));
    parts.is_some_and(|(stem, number)| {
        stems.contains(&stem) && number.len() >= 4 && number.parse::<u32>().is_ok()
    })
}
