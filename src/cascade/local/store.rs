//! Patches as tensors. `docs/model-format.md` describes them.

use super::batch::NOBODY;
use super::cells::Cells;
use super::evidence::WHOLE;
use super::{Patches, Setting, Solved};
use crate::cascade::site::Site;
use crate::cascade::tree::Region;
use crate::data::Archive;
use crate::error::{Result, refuse};
use glam::DMat4;

const MOST_LAYERS: usize = 64;

impl Patches {
    pub(crate) fn store(&self, archive: &mut Archive, prefix: &str) {
        let (dims, name) = (self.dims, |part| format!("{prefix}.{part}"));
        let (root, overlap, leaves_under) = self.cells.parts();
        let lengths = [self.spacing, overlap, 0.0, 0.0];
        archive.put(
            &name("frame"),
            4,
            [&self.frame.to_cols_array()[..], &root.centre, &root.half, &lengths].concat(),
        );
        archive.put(&name("cells"), 1, leaves_under.to_vec());
        archive.put(
            &name("places"),
            dims,
            self.atoms.iter().flat_map(|it| &it.at[..dims]).copied().collect(),
        );
        archive.put(&name("weights"), 1, self.atoms.iter().map(|it| it.weight).collect());
        archive.put(&name("members"), self.size, self.members.clone());
        archive.put(&name("coefficients"), self.size, self.coefficients.clone());
        let mut rows = Vec::with_capacity(self.solved.len() * (dims * dims + 6));
        for Solved { setting, level, amplitude } in &self.solved {
            rows.extend(setting.metric[..dims].iter().flat_map(|column| &column[..dims]));
            rows.extend(setting.variogram.iter().chain([level, amplitude]));
        }
        archive.put::<f32>(&name("settings"), dims * dims + 6, rows);
    }

    /// `None` if the archive has no patches under this prefix.
    pub(crate) fn restore(
        archive: &mut Archive,
        prefix: &str,
        dims: usize,
    ) -> Result<Option<Self>> {
        let name = |part| format!("{prefix}.{part}");
        let Some(size) = archive.width(&name("members")) else { return Ok(None) };
        let numbers = archive.take::<f64>(&name("frame"), Some(7), 4)?;
        let rows = numbers.as_chunks::<4>().0;
        let (root, [spacing, overlap, ..]) = (Region { centre: rows[4], half: rows[5] }, rows[6]);
        let cells = Cells::restore(root, overlap, archive.take(&name("cells"), None, 1)?)?;

        let weights = archive.take::<f32>(&name("weights"), None, 1)?;
        let places = archive.take::<f64>(&name("places"), Some(weights.len()), dims)?;
        let atom = |(place, weight): (&[f64], f32)| Site {
            at: std::array::from_fn(|axis| place.get(axis).copied().unwrap_or(0.0)),
            value: 0.0,
            weight,
        };
        let atoms: Vec<Site> = places.chunks(dims).zip(weights).map(atom).collect();

        let members = archive.take::<u32>(&name("members"), Some(cells.count()), size)?;
        let settings = archive.take::<f32>(&name("settings"), None, dims * dims + 6)?;
        let solved: Vec<Solved> =
            settings.chunks(dims * dims + 6).map(|row| solved(row, dims)).collect();
        let coefficients = archive.take(&name("coefficients"), Some(solved.len()), size)?;
        let layers = solved.len() / cells.count();
        let known = |member: &u32| (*member as usize) < atoms.len();
        if !(4..=WHOLE).contains(&size)
            || !size.is_multiple_of(4)
            || !(1..=MOST_LAYERS).contains(&layers)
            || layers * cells.count() != solved.len()
            || !members
                .chunks(size)
                .all(|row| known(&row[0]) && row.iter().all(|it| known(it) || *it == NOBODY))
        {
            refuse!("its patches do not agree with their cells and members");
        }
        let frame = DMat4::from_cols_slice(&numbers[..16]);
        Ok(Some(Self {
            dims,
            frame,
            spacing,
            atoms,
            cells,
            size,
            layers,
            members,
            solved,
            coefficients,
        }))
    }
}

fn solved(row: &[f32], dims: usize) -> Solved {
    let (metric, rest) = row.split_at(dims * dims);
    let mut setting = Setting::NEUTRAL;
    for (column, given) in setting.metric.iter_mut().zip(metric.chunks(dims)) {
        column[..dims].copy_from_slice(given);
    }
    setting.variogram.copy_from_slice(&rest[..4]);
    Solved { setting, level: rest[4], amplitude: rest[5] }
}
