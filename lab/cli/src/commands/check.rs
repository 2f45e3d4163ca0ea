//! `fp64-lab check`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use fp64_lab_check::Range;
use fp64_lab_engine::check::Checker;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;
use fp64_lab_report::check as report;
use fp64_lab_results::{Difference, MissingRunner, Verdict};
use fp64_lab_source::Language;
use serde::Serialize;

use super::Status;
use crate::other_translator::OtherTranslator;
use crate::output;
use crate::shader_file::Reading;

/// Run every function and entry point on each runner, and find what the language forbids
#[derive(clap::Args)]
#[command(after_help = "Exits 1 on a difference, or with --generate on one whose cause is new.

Examples:
  fp64-lab check shader.wgsl --runner hlsl-glslang --runner glsl-glslang
  fp64-lab check shader.wgsl --function two_sum --range a=1e6..1e7
  fp64-lab check --generate 20 --seed 7 --runner spirv-opt")]
pub struct Args {
    /// The WGSL or GLSL files, or a TypeScript, JavaScript or Rust file with --export
    #[arg(id = "file", value_name = "FILE", required_unless_present = "generate")]
    files: Vec<PathBuf>,
    /// Check this many generated programs instead, and group their differences by cause
    #[arg(long, value_name = "N", conflicts_with_all = ["file", "function", "ranges"])]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    generate: Option<u32>,
    /// With --generate, the folder in which to save each new cause's reduced shader
    #[arg(long, value_name = "DIR", requires = "generate")]
    out: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    translator: OtherTranslator,
}

/// What to run of a shader, and on which values.
#[derive(clap::Args)]
pub struct Inputs {
    /// Only this function or entry point
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// Bounds on a parameter, attribute or uniform; may be repeated
    #[arg(long = "range", value_name = "NAME=LO..HI")]
    pub ranges: Vec<Range>,
    /// What the inputs, or the generated programs, are made from
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u32,
}

#[derive(Serialize)]
struct Answer<'a, Found> {
    #[serde(flatten)]
    found: &'a Found,
    missing_runners: &'a [MissingRunner],
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let Inputs { function, ranges, seed } = &self.inputs;
        let texts = self.files.iter().map(|file| self.reading.read(file));
        let texts = texts.collect::<Result<Vec<_>>>()?;
        let other = self.translator.lab(lab, selection)?;
        let lab = other.as_ref().unwrap_or(lab);
        let found = lab.runners(selection)?;
        let (runners, missing_runners) = (&found.all(), &found.missing);
        let checker = Checker { lab, runners, seed: u64::from(*seed), ranges };

        if let Some(count) = self.generate {
            // A saved shader must show its difference to a plain `check`, so inputs keep their seed.
            let checker = Checker { seed: 0, ..checker };
            let found = &checker.generate(count, *seed, self.out.as_deref())?;
            output::answer(&Answer { found, missing_runners }, || {
                report::generated(found, missing_runners)
            })?;
            if found.verdicts.are_all_skipped() {
                bail!("nothing was checked: these runners can run none of the programs");
            }
            return Ok(Status::findings_if(found.causes.iter().any(|cause| cause.is_new)));
        }
        let shaders = self.files.iter().zip(&texts);
        let shaders = shaders.map(|(file, text)| checker.units(file, text, function.as_deref()));
        let found = &checker.check(&shaders.collect::<Result<Vec<_>>>()?)?;
        let text = || report::text(found, missing_runners, |difference| self.arguments(difference));
        output::answer(&Answer { found, missing_runners }, text)?;
        if found.checked.iter().all(|row| row.verdict == Verdict::Skipped) {
            bail!("nothing was checked: no function gave a result that could be compared");
        }
        Ok(Status::findings_if(!found.differences.is_empty()))
    }

    /// What names a difference's function, and its inputs, to `reduce`.
    fn arguments(&self, difference: &Difference) -> Vec<String> {
        let file = if let [only] = &self.files[..] { only } else { &difference.file };
        let Inputs { ranges, seed, .. } = &self.inputs;
        let ranges = ranges
            .iter()
            .map(|Range { name, ends: [low, high] }| format!("--range={name}={low}..{high}"));
        let function = (!difference.function.is_empty())
            .then(|| format!("--function={}", difference.function));
        let seed = (*seed != 0).then(|| format!("--seed={seed}"));
        let arguments = self.reading.of(file).arguments().into_iter();
        let is_glsl = self.reading.read(file).is_ok_and(|text| text.language == Language::Glsl);
        let out = if is_glsl { "--out=reduced.glsl" } else { "--out=reduced.wgsl" };
        let last = [format!("--runner={}", difference.runner), out.to_owned()];
        arguments
            .chain(function)
            .chain(ranges)
            .chain(seed)
            .chain(self.translator.arguments())
            .chain(last)
            .collect()
    }
}
