//! `fp64-lab harden`.

use std::path::PathBuf;

use anyhow::Result;
use fp64_lab_audit::Verdict;
use fp64_lab_audit::harden::{Destination, Request, harden_file};
use fp64_lab_call::FenceHome;
use fp64_lab_engine::lab::Lab;
use fp64_lab_report::harden as report;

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
  fp64-lab harden layer.glsl.ts --export vs --in-place --fence-in uniform
  fp64-lab harden fp64.wgsl --in-place --fence-word 'bitcast<u32>(uniforms.ONE) ^ 0x3f800000u'"
)]
pub struct Args {
    /// The WGSL or GLSL file, or a script or Rust file with --export
    file: PathBuf,
    /// Only this function, and what it calls
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Where to write the result [default: standard output]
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
        let destination = match &self.out {
            Some(out) => Destination::File(out),
            None if self.in_place => Destination::InPlace,
            None => Destination::Memory,
        };
        let file = self.reading.of(&self.file);
        let shader = &file.read(output::note)?;
        let compile = &|text: &str, stage| lab.tools.compilers.compile_lifted(text, stage);
        let (function, fence_word) = (self.function.as_deref(), self.fence_word.as_deref());
        let request = Request { shader, function, fence_word, fence_in: self.fence_in, compile };
        let hardened = harden_file(&file, request, destination)?;

        let is_printed = destination == Destination::Memory;
        let summary = || report::summary(&hardened, fence_word);
        if is_printed && output::format() == Format::Text {
            output::print(&hardened.text)?;
            summary().lines().for_each(output::note);
        } else {
            output::answer(&report::json(&hardened, is_printed), summary)?;
        }
        Ok(if hardened.verdict() == Verdict::Proved {
            Status::AsExpected
        } else {
            Status::Findings
        })
    }
}
