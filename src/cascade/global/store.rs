//! Waves as tensors. `docs/model-format.md` describes them.

use super::{Key, MOST_PARAMETERS, Role, Wave, Waves};
use crate::data::Archive;
use crate::error::{Result, refuse};

impl Waves {
    pub(crate) fn store(&self, archive: &mut Archive, prefix: &str) {
        let (mut keys, mut coefficients, mut radial) = (Vec::new(), Vec::new(), Vec::new());
        for (index, wave) in (0u32..).zip(&self.waves) {
            keys.extend(
                wave.terms.iter().flat_map(|(key, _)| [index, key.role as u32, key.powers]),
            );
            coefficients.extend(wave.terms.iter().map(|term| term.1 as f32));
            radial.extend(wave.radial.unwrap_or_default().map(|it| it as f32));
        }
        archive.put(&format!("{prefix}.unseen"), 1, vec![self.unseen]);
        archive.put(&format!("{prefix}.keys"), 3, keys);
        archive.put(&format!("{prefix}.radial"), 2, radial);
        archive.put(
            &format!("{prefix}.root"),
            self.root.len() / coefficients.len(),
            self.root.clone(),
        );
        archive.put(&format!("{prefix}.coefficients"), 1, coefficients);
    }

    /// `None` if the archive has no waves under this prefix.
    pub(crate) fn restore(
        archive: &mut Archive,
        prefix: &str,
        dims: usize,
    ) -> Result<Option<Self>> {
        let name = |part| format!("{prefix}.{part}");
        let Some(width) = archive.width(&name("root")) else { return Ok(None) };
        let coefficients = archive.take::<f32>(&name("coefficients"), None, 1)?;
        let count = coefficients.len();
        let root = archive.take(&name("root"), Some(count), if width == 1 { 1 } else { count })?;
        let empty = |radial: &[f32]| Wave {
            terms: Vec::new(),
            radial: (radial[1] != 0.0).then(|| [radial[0].into(), radial[1].into()]),
        };
        let mut waves: Vec<Wave> =
            archive.take(&name("radial"), None, 2)?.chunks(2).map(empty).collect();
        if !(1..=MOST_PARAMETERS).contains(&count) || waves.len() > count {
            refuse!("it has {} waves with {count} terms", waves.len());
        }
        for (key, value) in
            archive.take::<u32>(&name("keys"), Some(count), 3)?.chunks(3).zip(coefficients)
        {
            let (Some(wave), Some(&role)) =
                (waves.get_mut(key[0] as usize), Role::ALL.get(key[1] as usize))
            else {
                refuse!("a term belongs to no wave");
            };
            wave.terms.push((Key { role, powers: key[2] }, value.into()));
        }
        Ok(Some(Self {
            dims,
            waves,
            root,
            unseen: archive.take::<f32>(&name("unseen"), Some(1), 1)?[0].max(0.0),
        }))
    }
}
