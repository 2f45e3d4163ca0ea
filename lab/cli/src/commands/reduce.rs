//! `fp64-lab reduce`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use fp64_lab_engine::check::Checker;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;
use fp64_lab_report::check::bug_report;

use super::Status;
use super::check::Inputs;
use crate::other_translator::OtherTranslator;
use crate::output;
use crate::shader_file::Reading;

/// Shrink a shader on which a runner goes wrong, and print a bug report
#[derive(clap::Args)]
#[command(
    after_help = "--runner names the runner that goes wrong. All the others run once at the end, to say which tool is at fault.

Examples:
  fp64-lab reduce faulty.wgsl --runner hlsl-glslang -o reduced.wgsl"
)]
pub struct Args {
    /// The WGSL or GLSL file, or a TypeScript, JavaScript or Rust file with --export
    file: PathBuf,
    /// Where to write the reduced shader
    #[arg(long, short, value_name = "OUT")]
    out: PathBuf,
    /// Run no other runner, and so say less about which tool is at fault
    #[arg(long)]
    alone: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    translator: OtherTranslator,
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        if selection.runners.is_empty() {
            bail!("name the runner that goes wrong with --runner; `fp64-lab check` shows which do");
        }
        let text = self.reading.read(&self.file)?;
        let is_out =
            |file: &&std::path::Path| same_file::is_same_file(file, &self.out).unwrap_or(false);
        if let Some(file) = text.source.files().into_iter().find(is_out) {
            bail!(
                "{} is a part of the shader; write the reduced one somewhere else",
                file.display()
            );
        }
        let other = self.translator.lab(lab, selection)?;
        let lab = other.as_ref().unwrap_or(lab);
        let named = lab.runners(selection)?;
        let mut others =
            if self.alone { Vec::new() } else { lab.runners(&Selection::default())?.present };
        others.retain(|other| named.present.iter().all(|own| own.target() != other.target()));
        let suspects = named.all();
        let runners =
            Vec::from_iter(suspects.iter().copied().chain(others.iter().map(Box::as_ref)));
        let Inputs { function, ranges, seed } = &self.inputs;
        let checker = Checker { lab, runners: &runners, seed: u64::from(*seed), ranges };
        let reduction = checker.reduce(&text, function.as_deref(), &suspects, &self.out)?;
        fp64_lab_results::write_atomically(&self.out, reduction.shader.as_bytes())?;
        let [before, after] = reduction.tokens;
        output::note(format!("wrote {}: {after} tokens, from {before}", self.out.display()));
        output::answer(&reduction, || bug_report(&reduction))?;
        Ok(Status::AsExpected)
    }
}
