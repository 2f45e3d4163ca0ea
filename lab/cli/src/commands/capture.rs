//! `fp64-lab capture`.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::value_parser;
use fp64_lab_capture::{Capture, CaptureError};
use fp64_lab_recorder::{Driver, Host, Options, blocked_hosts, find_chromium, record};
use fp64_lab_source::{command_line, plain};
use serde_json::json;

use super::Status;
use crate::output;

/// The longest side of a window, which is the largest texture that SwiftShader has.
const MAX_SIDE: u32 = 8192;
const MAX_WAIT: Duration = Duration::from_secs(3600);

/// Record a page's shaders, with the uniforms and vertices of their draws
#[derive(clap::Args)]
#[command(
    after_help = "The page runs in headless Chromium, and reaches only its own host or folder.

Examples:
  fp64-lab capture http://localhost:5173/ -o map.capture
  fp64-lab capture map.html -o map.capture --allow unpkg.com --run 'map.setZoom(20)'"
)]
pub struct Args {
    /// An http or https address, or an HTML file
    #[arg(value_name = "URL_OR_FILE")]
    page: String,
    /// The folder to write. A capture that is already there is replaced
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Let the page reach a host: example.com, *.example.com or localhost:8080. May be repeated
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    allow: Vec<Host>,
    /// Take the page to be ready once this JavaScript is true
    #[arg(long, value_name = "EXPRESSION", allow_hyphen_values = true)]
    wait_for: Option<String>,
    /// Run this JavaScript once the page is ready, as to move the camera. It may use `await`
    #[arg(long, value_name = "SCRIPT", allow_hyphen_values = true)]
    run: Option<String>,
    /// Wait this long at the end, and not until the page goes quiet
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    wait: Option<Duration>,
    /// Give up on a page that is not ready after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "60")]
    timeout: Duration,
    /// Record the page even if it throws
    #[arg(long)]
    ignore_errors: bool,
    /// Tell the page that the GPU has this name, such as Apple or AMD. Engines choose shaders by it
    #[arg(long, value_name = "NAME")]
    gpu: Option<String>,
    /// Draw every pixel, which is slow. Otherwise that is done only if the page reads them back
    #[arg(long)]
    rasterize: bool,
    /// Draw with this machine's own driver, and not with Chromium's SwiftShader
    #[arg(long)]
    system_driver: bool,
    /// The window's size in pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size, default_value = "800x600")]
    window: [u32; 2],
    /// The most draws to keep of each program
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1024), default_value_t = 8)]
    draws: u32,
    /// The most vertices to keep of each draw
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=4096), default_value_t = 64)]
    vertices: u32,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| *time <= MAX_WAIT)
        .ok_or_else(|| format!("give a number of seconds up to {}", MAX_WAIT.as_secs()))
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    text.split_once('x')
        .and_then(|(width, height)| Some([side(width)?, side(height)?]))
        .ok_or_else(|| format!("write it as 1280x720, with no side past {MAX_SIDE}"))
}

impl Args {
    pub fn run(&self) -> Result<Status> {
        // A folder that will be refused is refused before the wait.
        Capture::replaceable(&self.out)?;
        let chromium = find_chromium().context("`capture` needs Chromium")?;
        let capture = record(&chromium, &self.options())?;
        let bytes = match capture.write(&self.out) {
            Err(large @ CaptureError::TooLarge(_)) => bail!("{large}. Lower --draws or --vertices"),
            written => written?,
        };
        let gaps = gaps(&capture);
        let vertices: usize = capture.draws.iter().map(|draw| draw.vertices.len()).sum();
        let answer = json!({
            "folder": self.out.to_string_lossy(),
            "page": capture.page,
            "bytes": bytes,
            "shaders": Vec::from_iter(capture.shaders.keys()),
            "programs": capture.programs.len(),
            "draws": capture.draws.len(),
            "vertices": vertices,
            "missing": gaps,
            "blocked": capture.blocked,
        });
        output::answer(&answer, || {
            let folder = self.out.to_string_lossy();
            let mut text = format!(
                "Recorded {} in {} ({} kB): {}, and {} with {}.\n",
                plain(&capture.page),
                plain(&folder),
                bytes.div_ceil(1000),
                counted(capture.shaders.len(), "shader", "shaders"),
                counted(capture.draws.len(), "draw", "draws"),
                counted(vertices, "vertex", "vertices"),
            );
            for line in gaps.iter().chain(&blocked_hosts(&capture.blocked)) {
                _ = writeln!(text, "{}", plain(line));
            }
            text + &format!("Next: {}\n", command_line(["check", &folder]))
        })?;
        Ok(Status::AsExpected)
    }

    fn options(&self) -> Options {
        Options {
            page: self.page.clone(),
            allow: self.allow.clone(),
            wait_for: self.wait_for.clone(),
            run: self.run.clone(),
            wait: self.wait,
            timeout: self.timeout,
            ignore_errors: self.ignore_errors,
            rasterize: self.rasterize,
            driver: if self.system_driver { Driver::System } else { Driver::SwiftShader },
            gpu: self.gpu.clone(),
            window: self.window,
            draws: self.draws,
            vertices: self.vertices,
        }
    }
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// All that a capture says it lacks, as sentences.
fn gaps(capture: &Capture) -> Vec<String> {
    let of_draws = capture.draws.iter().flat_map(|draw| {
        draw.missing.iter().map(|what| format!("A draw of `{}` lacks {what}", draw.program))
    });
    let all = capture.missing.iter().cloned().chain(BTreeSet::from_iter(of_draws));
    all.map(|sentence| sentence + ".").collect()
}
