//! Every kernel variant that the product compiles is portable.

use crate::support::*;
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use std::path::Path;
use vekua::{FitOptions, Method, Quantity, Samples};

/// Runs every method in every dimension, so that the device has compiled all their kernels.
fn exercise() {
    crate::neural::exercise();
    vekua::bench::Peak::of(gpu()).unwrap();
    // The fields below are one patch each.
    Known::scattered(ridges, 400, 2, 0.0).fit();
    for gpu in &tunings() {
        crate::simulate::exercise(gpu);
        for dims in 1..=4 {
            let points = widen(&uniform(&mut seeded(0), 150 * dims));
            let values: Vec<f64> = points.chunks(dims).map(ridges).collect();
            let samples = Samples::new(&points, dims, &values).unwrap();
            let plane =
                Samples::new(&points, dims, &Vec::from_iter(points.iter().step_by(dims).copied()))
                    .unwrap();
            let methods = [Method::Auto, Method::Paper, Method::Siren, Method::Grid];
            for (method, samples) in
                methods.map(|it| (it, &samples)).into_iter().chain([(Method::Auto, &plane)])
            {
                let options = FitOptions {
                    method,
                    steps: (method != Method::Auto).then_some(11),
                    ..FitOptions::default()
                };
                let model = vekua::fit(gpu, samples, &options).unwrap().model;
                for quantity in [Quantity::Value, Quantity::Laplacian, Quantity::Std] {
                    if model.column_names(&[quantity]).is_ok() {
                        model.evaluate_with(gpu, &points, &[quantity]).unwrap();
                    }
                }
            }
        }
    }
}

fn translate(wgsl: &str) -> Result<(), Box<dyn std::error::Error>> {
    let module = naga::front::wgsl::parse_str(wgsl)?;
    let mut capabilities = Capabilities::default();
    capabilities.set(Capabilities::SUBGROUP, wgsl.contains("subgroupShuffle"));
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module)?;

    let words = spv::write_vec(
        &module,
        &info,
        &spv::Options { lang_version: (1, 3), ..Default::default() },
        None,
    )?;
    assert_eq!(words[0], 0x0723_0203);

    let options = msl::Options { lang_version: (2, 2), ..Default::default() };
    let (_, metal) = msl::write_string(&module, &info, &options, &Default::default())?;
    metal.entry_point_names.into_iter().collect::<Result<Vec<_>, _>>()?;

    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    let direct = hlsl::Writer::new(String::new(), &options, &Default::default())
        .write(&module, &info, None)?;
    direct.entry_point_names.into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(())
}

fn files(folder: &Path) -> Vec<std::path::PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
fn every_variant_validates_and_translates_to_spirv_msl_and_hlsl() {
    exercise();
    let compiled = gpu().compiled_sources();
    for (variant, wgsl) in &compiled {
        translate(wgsl).unwrap_or_else(|error| panic!("{variant}: {error}"));
    }

    // A file that `exercise` misses would escape the check above.
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    let mut missed = Vec::new();
    for file in files(&root) {
        let name = file
            .strip_prefix(&root)
            .unwrap()
            .with_extension("")
            .to_string_lossy()
            .replace('\\', "/");
        let optional = (name.ends_with("subgroup") || name.ends_with("lanes"))
            && gpu().tuning().sharing != vekua::gpu::Sharing::Subgroup;
        let used = compiled.iter().any(|(variant, _)| variant.split(' ').any(|part| part == name));
        if !(used || optional || name.starts_with("lib/")) {
            missed.push(name);
        }
    }
    assert!(missed.is_empty(), "`exercise` does not compile {missed:?}");
}
