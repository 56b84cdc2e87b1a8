//! A model as a safetensors file. `docs/model-format.md` describes it.

use super::{Description, Field, Model};
use crate::data::{Archive, MAX_DIMS, MAX_OUTPUTS};
use crate::error::{Error, Result, refuse};
use crate::formats;
use std::path::Path;

const DESCRIPTION: &str = "model";
const PREVIEW: &str = "preview";

impl Model {
    /// Writes the model as one safetensors file, which appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut archive = Archive::default();
        let description = serde_json::to_string(&self.description)
            .map_err(|cause| Error::Internal(cause.to_string()))?;
        archive.metadata.insert(DESCRIPTION.into(), description);
        archive.put(
            PREVIEW,
            self.description.bounds.dims() + self.fields.len(),
            self.preview.clone(),
        );
        for (output, field) in self.fields.iter().enumerate() {
            field.store(&mut archive, &prefix(output));
        }
        formats::write_archive(path.as_ref(), &archive)
    }

    /// Reads a model that this or an earlier release saved.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::restore(formats::read_archive(path)?).map_err(|cause| {
            Error::Input(format!("{} is damaged: {cause}. Fit it again", path.display()))
        })
    }

    fn restore(mut archive: Archive) -> Result<Self> {
        let text = archive.metadata.get(DESCRIPTION).map_or("", String::as_str);
        let description: Description = match serde_json::from_str(text) {
            Ok(description) => description,
            Err(cause) => refuse!("its description cannot be read ({cause})"),
        };
        let (dims, outputs) = (description.coordinates.len(), description.values.len());
        if !(1..=MAX_DIMS).contains(&dims)
            || !(1..=MAX_OUTPUTS).contains(&outputs)
            || description.bounds.bounds.len() != dims
            || !description.bounds.is_sound()
        {
            refuse!("its coordinates, bounds and values do not agree");
        }
        let dims = description.bounds.dims();
        let preview = archive.take(PREVIEW, None, dims + outputs)?;
        let field =
            |output| Field::restore(&mut archive, &prefix(output), description.method, dims);
        let fields = (0..outputs).map(field).collect::<Result<_>>()?;
        Ok(Self { description, fields, preview })
    }
}

fn prefix(output: usize) -> String {
    format!("field{output}")
}
