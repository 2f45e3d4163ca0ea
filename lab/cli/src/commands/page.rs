//! `fp64-lab page`.

use std::path::PathBuf;

use anyhow::Result;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::page::{self, Page};
use fp64_lab_engine::selection::Selection;
use fp64_lab_results::write_atomically;
use indicatif::DecimalBytes;
use serde_json::json;

use super::Status;
use crate::output;

/// Write the probes and the benchmark as one HTML file, for a phone or any browser
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab page
  fp64-lab page --flavor fenced --probe directed --runner chromium-webgl2 -o webgl2.html

The page saves raw results, which merge, diff, report and accept take.")]
pub struct Args {
    /// The file to write
    #[arg(short, long, value_name = "FILE", default_value = "fp64-lab-page.html")]
    output: PathBuf,
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let Page { html, kernels, over_budget } = page::write(lab, selection)?;
        write_atomically(&self.output, html.as_bytes())?;
        let json = json!({
            "file": self.output,
            "bytes": html.len(),
            "kernels": kernels,
            "over_budget": over_budget,
        });
        let text = || {
            let (file, size) = (self.output.display(), DecimalBytes(html.len() as u64));
            let skipped = match over_budget {
                0 => String::new(),
                _ => format!(", of which it skips {over_budget} that are over budget"),
            };
            format!("wrote {file} ({size}): {kernels} kernels{skipped}\n")
        };
        output::answer(&json, text)?;
        Ok(Status::AsExpected)
    }
}
