//! Models that earlier releases stored, and models that were damaged behind a valid checksum.

use crate::support::*;
use rand::RngExt;
use std::path::PathBuf;
use vekua::data::Values;
use vekua::formats::{read_archive, write_archive};
use vekua::{Model, Quantity};

/// Each is a fit of a wave, a crease and a step, with its value at (0.3, -0.4).
const VERSION_1: [(&str, f64); 3] = [("auto", -0.405039), ("paper", 2.241519), ("siren", 1.126221)];

fn path(method: &str) -> PathBuf {
    format!("{}/tests/models/version-1-{method}.safetensors", env!("CARGO_MANIFEST_DIR")).into()
}

#[test]
fn version_1_opens_whole_and_gives_the_values_that_it_gave() {
    let folder = tempfile::tempdir().unwrap();
    for (method, value) in VERSION_1 {
        let (model, copy) = (Model::load(path(method)).unwrap(), folder.path().join("copy"));
        assert_close(&model.evaluate(gpu(), &[0.3, -0.4]).unwrap(), &[value], 2e-4, method);
        model.save(&copy).unwrap();
        assert_eq!(read_archive(&copy).unwrap(), read_archive(&path(method)).unwrap());
    }
}

#[test]
fn any_change_to_a_tensor_is_refused_or_evaluates_without_a_panic() {
    let (folder, whole) = (tempfile::tempdir().unwrap(), read_archive(&path("auto")).unwrap());
    let (mut random, mut refused) = (seeded(0), 0);
    for round in 0..300 {
        let mut archive = whole.clone();
        let tensor = archive.tensors.values_mut().nth(round % whole.tensors.len()).unwrap();
        let at = random.random_range(0..tensor.shape.iter().product());
        let wild = [0.0, -1.0, 1e30, 1e-30, 7.0, 4e9][random.random_range(0..6)];
        match &mut tensor.values {
            _ if round % 7 == 0 => tensor.shape.reverse(),
            Values::F32(values) => values[at] = wild as f32,
            Values::F64(values) => values[at] = wild,
            Values::U32(values) => values[at] = wild as u32,
        }
        let damaged = folder.path().join("damaged");
        write_archive(&damaged, &archive).unwrap();
        match Model::load(&damaged) {
            Ok(model) => {
                let found = model.evaluate_with(
                    gpu(),
                    &[0.3, -0.4, 9.0, 1.0],
                    &[Quantity::Derivative(0), Quantity::Std],
                );
                assert_eq!(found.unwrap().len(), 4);
            }
            Err(error) => refused += usize::from(error.to_string().contains("damaged")),
        }
    }
    assert!(refused > 30);
}
