//! `fp64-lab page`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::page::{self, Page};
use fp64_lab_engine::selection::Selection;
use fp64_lab_results::join::some_of;
use fp64_lab_results::{VISIBLE_PIXELS, write_atomically};
use fp64_lab_source::{Range, plain};
use indicatif::DecimalBytes;
use serde_json::json;

use super::{Status, replay};
use crate::output;
use crate::shader_file::Reading;

/// Write the probes, a shader's functions or a capture's draws as one HTML file for a phone
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab page
  fp64-lab page --flavor fenced --probe directed --runner chromium-webgl2 -o webgl2.html
  fp64-lab page globe.wgsl --function relative_to_eye --range eye.high=6.3e6..6.4e6
  fp64-lab page captures/map

The page saves raw results, which merge, diff, report and accept take.")]
pub struct Args {
    /// A WGSL or GLSL file, a script with --export, or a capture's folder [default: the flavors]
    file: Option<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "FILE", default_value = "fp64-lab-page.html")]
    output: PathBuf,
    /// Only this function
    #[arg(long, value_name = "NAME", requires = "file")]
    function: Option<String>,
    /// Bounds on a parameter, attribute or uniform; may be repeated
    #[arg(long = "range", value_name = "NAME=LO..HI", requires = "file")]
    ranges: Vec<Range>,
    /// For a capture, the most pixels that a vertex may move [default: 0.5]
    #[arg(long, value_name = "N", requires = "file", value_parser = replay::threshold)]
    pixels: Option<f64>,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let Page { html, kernels, over_budget, asks } = self.page(lab, selection)?;
        write_atomically(&self.output, html.as_bytes())?;
        let json = json!({
            "file": self.output,
            "bytes": html.len(),
            "kernels": kernels,
            "over_budget": over_budget,
            "runs": asks,
        });
        let text = || {
            let (file, size) = (self.output.display(), DecimalBytes(html.len() as u64));
            let runs = match &asks[..] {
                [] => format!("{kernels} kernels"),
                names => format!("it runs {}", some_of(names)),
            };
            let skipped = match over_budget {
                0 => String::new(),
                _ => format!(", of which it skips {over_budget} that are over budget"),
            };
            plain(&format!("wrote {file} ({size}): {runs}{skipped}")) + "\n"
        };
        output::answer(&json, text)?;
        Ok(Status::AsExpected)
    }

    fn page(&self, lab: &Lab, selection: &Selection) -> Result<Page> {
        let Some(path) = &self.file else { return page::write(lab, selection) };
        let [read, written] = [path, &self.output].map(|path| path.canonicalize().ok());
        let is_read = |written: PathBuf| {
            let is_page = written.extension().is_some_and(|extension| extension == "html");
            read.is_some_and(|read| written == read || (written.starts_with(read) && !is_page))
        };
        ensure!(!written.is_some_and(is_read), "the page would replace {}", self.output.display());
        let file = self.reading.of(path);
        if !path.is_dir() {
            ensure!(self.pixels.is_none(), "--pixels is for a capture, and this is a file");
            return page::write_shader(
                lab,
                selection,
                &file,
                self.function.as_deref(),
                &self.ranges,
            );
        }
        ensure!(
            self.function.is_none() && self.ranges.is_empty(),
            "a capture's draws have their own values; for --function or --range, name one of its shaders"
        );
        page::write_capture(lab, selection, &file, self.pixels.unwrap_or(VISIBLE_PIXELS))
    }
}
