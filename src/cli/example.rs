//! `vekua example`

use super::terminal::Terminal;
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};
use serde_json::json;
use std::path::PathBuf;
use vekua::{Error, Result, formats};

/// A bundled sample or scene.
struct Bundled {
    name: &'static str,
    about: &'static str,
    /// Their names and contents. The first is the one that a command takes.
    files: &'static [(&'static str, &'static [u8])],
    /// What else the command needs.
    flags: &'static str,
}

macro_rules! scene {
    ($name:literal, $about:literal, $flags:literal $(, $image:literal)?) => {
        Bundled {
            name: $name,
            about: $about,
            files: &[
                (concat!($name, ".toml"), include_bytes!(concat!("../../assets/scenes/", $name, ".toml"))),
                $(($image, include_bytes!(concat!("../../assets/scenes/", $image))))?
            ],
            flags: $flags,
        }
    };
}

const BUNDLED: [Bundled; 10] = [
    Bundled {
        name: "terrain",
        about: "10,000 real elevations, to fit",
        files: &[("terrain.csv", include_bytes!("../../assets/terrain.csv"))],
        flags: ".safetensors --plot terrain.png",
    },
    scene!("double-slit", "A plane wave passes two slits", ""),
    scene!("doppler", "A moving source of waves", ""),
    scene!("reflection", "A round mirror gathers a pulse", ""),
    scene!("ripple-tank", "A bobbing float crosses a tank", " --solver network"),
    scene!("heat-sink", "Heat in a shape that is drawn as an image", "", "heat-sink.png"),
    scene!("cavity", "Flow under a moving lid", ""),
    scene!("cylinder", "Vortex shedding: the DFG benchmark", ""),
    scene!("wing", "Flow round a shape that is drawn as an image", "", "wing.png"),
    scene!("stirring", "A paddle stirs a tank", " --solver network"),
];

/// Write a bundled sample or scene to start from
#[derive(Args)]
#[command(after_help = "Example:\n  vekua example double-slit")]
pub struct Example {
    /// Which one
    #[arg(ignore_case = true, value_parser = names())]
    name: String,
    /// The folder to write it to
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(BUNDLED.map(|it| PossibleValue::new(it.name).help(it.about)))
}

impl Example {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let chosen = BUNDLED.iter().find(|it| it.name.eq_ignore_ascii_case(&self.name));
        let Some(Bundled { name, files, flags, .. }) = chosen else {
            return Err(Error::Internal(format!("{} is listed but not bundled", self.name)));
        };
        let folder = self.output.unwrap_or_default();
        let paths = Vec::from_iter(files.iter().map(|(file, _)| folder.join(file)));
        if let Some(taken) = paths.iter().find(|path| path.exists()) {
            let taken = taken.display();
            return Err(Error::Input(format!(
                "{taken} exists; remove it, or choose a folder with -o"
            )));
        }
        formats::create_folder(&folder)?;
        for (path, (_, bytes)) in paths.iter().zip(*files) {
            formats::write_bytes(path, bytes)?;
        }
        let paths = Vec::from_iter(paths.iter().map(|path| path.display().to_string()));
        let verb = if paths[0].ends_with(".csv") { "fit" } else { "simulate" };
        let command = format!("vekua {verb} {} -o {name}{flags}", paths[0]);
        let text = format!("wrote {}\ntry: {command}", paths.join(" and "));
        terminal.result(&text, &json!({ "files": paths, "command": command }));
        Ok(())
    }
}
