//! `fp64-lab harden`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use fp64_lab_audit::harden::Destination;
use fp64_lab_call::FenceHome;
use fp64_lab_engine::harden::{self, Options};
use fp64_lab_engine::lab::Lab;
use fp64_lab_source::Range;

use super::Status;
use crate::options::Format;
use crate::output;
use crate::shader_file::Reading;

/// Rewrite a shader with the fences that `audit` needs to prove it
#[derive(clap::Args)]
#[command(
    after_help = "Exits 1 if something could not be made safe. The rest is hardened all the same.

Examples:
  fp64-lab harden shader.wgsl -o hardened.wgsl
  fp64-lab harden layer.vert --only-harmful -o hardened.vert
  fp64-lab harden layer.glsl.ts --export vs --in-place --fence-in uniform
  fp64-lab harden fp64.wgsl --in-place --fence-word 'bitcast<u32>(uniforms.ONE) ^ 0x3f800000u'"
)]
pub struct Args {
    /// The WGSL or GLSL file, a capture's folder, or a script or Rust file with --export
    file: PathBuf,
    /// Only this function, and what it calls
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Fence only the statements in which `audit` finds harm. It costs less, and is no proof
    #[arg(long)]
    only_harmful: bool,
    /// Bounds on a parameter, attribute or uniform, for the search for harm; may be repeated
    #[arg(long = "range", value_name = "NAME=LO..HI", requires = "only_harmful")]
    ranges: Vec<Range>,
    /// Show every finding that is left, and every assumption
    #[arg(long)]
    all: bool,
    /// Where to write the result, which for a capture is a folder [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,
    /// Edit the file, its string, and each file that it imports and that needs a fence
    #[arg(long, conflicts_with = "out")]
    in_place: bool,
    /// A u32 that is zero at run time, read from a resource that is bound already
    #[arg(long, value_name = "EXPR")]
    fence_word: Option<String>,
    /// Keep the fence words in a `texture` or a `uniform` [default: a texture, unless the file has a
    /// uniform that holds]
    #[arg(long, value_name = "KIND", conflicts_with = "fence_word")]
    fence_in: Option<FenceHome>,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let (function, fence_word) = (self.function.as_deref(), self.fence_word.as_deref());
        let only_harmful = self.only_harmful.then_some(&self.ranges[..]);
        let options = Options { function, fence_word, fence_in: self.fence_in, only_harmful };
        let file = self.reading.of(&self.file);
        if self.file.is_dir() {
            let out =
                self.out.as_ref().context("a capture is hardened into another: give -o DIR")?;
            let capture = harden::of_capture(lab, &file, options, out)?;
            output::answer(&capture.json(), || capture.summary(fence_word, self.all))?;
            return Ok(Status::findings_if(!capture.is_done()));
        }
        let destination = match &self.out {
            Some(out) => Destination::File(out),
            None if self.in_place => Destination::InPlace,
            None => Destination::Memory,
        };
        let repaired = harden::of_file(lab, &file, options, destination)?;

        let is_printed = destination == Destination::Memory;
        let summary = || repaired.summary(fence_word, self.all);
        if is_printed && output::format() == Format::Text {
            output::print(&repaired.hardened.text)?;
            summary().lines().for_each(output::note);
        } else {
            output::answer(&repaired.json(is_printed), summary)?;
        }
        Ok(Status::findings_if(!repaired.is_done()))
    }
}
