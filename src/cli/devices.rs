//! `vekua devices`

use super::Terminal;
use clap::Args;
use serde_json::json;
use vekua::{Gpu, Result};

/// List the adapters, the best first
#[derive(Args)]
#[command(after_help = "Example:\n  vekua devices --json")]
pub struct Devices {}

impl Devices {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let chosen = Gpu::open(terminal.adapter.as_deref())?.adapter().to_string();
        let adapters = vekua::adapters();
        let in_use = adapters.iter().position(|adapter| adapter.to_string() == chosen);
        let mut text = String::new();
        for (index, adapter) in adapters.iter().enumerate() {
            let mark = if Some(index) == in_use { '*' } else { ' ' };
            text += &format!("{mark} {adapter}  {}\n", adapter.driver);
        }
        terminal.result(&text, &json!({ "adapters": adapters, "chosen": in_use }));
        Ok(())
    }
}
