//! `fp64-lab check`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use fp64_lab_capture::is_capture;
use fp64_lab_check::Range;
use fp64_lab_engine::check::Checker;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;
use fp64_lab_report::check as report;
use fp64_lab_results::{Difference, MissingRunner, VISIBLE_PIXELS, Verdicts};
use fp64_lab_source::{Language, Stage};
use serde::Serialize;

use super::{Status, replay};
use crate::other_translator::OtherTranslator;
use crate::output;
use crate::shader_file::Reading;

/// Run every function and entry point on each runner, or replay a capture's draws
#[derive(clap::Args)]
#[command(after_help = "Exits 1 on a difference, or with --generate on one whose cause is new.
For a capture, a difference is a vertex that leaves its place on the screen.

Examples:
  fp64-lab check shader.wgsl --runner hlsl-glslang --runner glsl-glslang
  fp64-lab check shader.wgsl --function two_sum --range a=1e6..1e7
  fp64-lab check --generate 20 --seed 7 --runner spirv-opt")]
pub struct Args {
    /// The WGSL or GLSL files, or a TypeScript, JavaScript or Rust file with --export; or a capture's folder
    #[arg(id = "file", value_name = "FILE", required_unless_present = "generate")]
    files: Vec<PathBuf>,
    /// Check this many generated programs instead, and group their differences by cause
    #[arg(long, value_name = "N", conflicts_with_all = ["file", "function", "ranges"])]
    #[arg(conflicts_with_all = ["defines", "export", "include", "stage"])]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    generate: Option<u32>,
    /// With --generate, the folder in which to save each new cause's reduced shader; for a capture, replay.html
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// For a capture, the most pixels that a vertex may move [default: 0.5]
    #[arg(long, value_name = "N", conflicts_with = "generate", value_parser = replay::threshold)]
    pixels: Option<f64>,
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

/// Among this many generated programs, a runner that works can run some.
const ENOUGH_PROGRAMS: u32 = 20;

#[derive(Serialize)]
pub(super) struct Answer<'a, Found> {
    #[serde(flatten)]
    pub found: &'a Found,
    pub missing_runners: &'a [MissingRunner],
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        if let Some(folder) = self.files.iter().find(|file| is_capture(file)) {
            return self.replay(lab, selection, folder);
        } else if self.pixels.is_some() {
            bail!("--pixels is for a capture, which `fp64-lab capture` makes");
        } else if self.out.is_some() && self.generate.is_none() {
            bail!("--out is for --generate or a capture");
        }
        let Inputs { function, ranges, seed } = &self.inputs;
        let texts = self.files.iter().map(|file| self.reading.read(file));
        let texts = texts.collect::<Result<Vec<_>>>()?;
        let other = self.translator.lab(lab, selection)?;
        let lab = other.as_ref().unwrap_or(lab);
        let found = lab.runners(selection)?;
        let (runners, missing_runners) = (&found.all(), &found.missing);
        let checker = Checker { lab, runners, seed: u64::from(*seed), ranges };

        let is_named = !selection.runners.is_empty();
        if let Some(count) = self.generate {
            // A saved shader must show its difference to a plain `check`, so inputs keep their seed.
            let checker = Checker { seed: 0, ..checker };
            let found = &checker.generate(count, *seed, self.out.as_deref())?;
            let evidence =
                checker.require_evidence(&found.verdicts, is_named || count >= ENOUGH_PROGRAMS);
            let text = || report::generated(found, missing_runners, evidence.is_ok());
            output::answer(&Answer { found, missing_runners }, text)?;
            let is_new = found.causes.iter().any(|cause| cause.is_new);
            return if is_new {
                Ok(Status::Findings)
            } else {
                evidence.map(|()| Status::AsExpected)
            };
        }
        let shaders = self.files.iter().zip(&texts);
        let shaders = shaders.map(|(file, text)| checker.units(file, text, function.as_deref()));
        let shaders = shaders.collect::<Result<Vec<_>>>()?;
        for (file, _) in self.files.iter().zip(&shaders).filter(|(_, units)| units.is_empty()) {
            output::note(format!("note: {} has no function of its own", file.display()));
        }
        let found = &checker.check(&shaders)?;
        let mut verdicts = Verdicts::default();
        verdicts.count(&found.checked);
        let evidence = checker.require_evidence(&verdicts, is_named);
        let text = || report::text(found, missing_runners, evidence.is_ok(), |x| self.arguments(x));
        output::answer(&Answer { found, missing_runners }, text)?;
        if found.differences.is_empty() {
            evidence.map(|()| Status::AsExpected)
        } else {
            Ok(Status::Findings)
        }
    }

    fn replay(&self, lab: &Lab, selection: &Selection, folder: &Path) -> Result<Status> {
        let Inputs { function, ranges, seed } = &self.inputs;
        let is_read_specially = self.reading.of(folder).arguments().len() > 1;
        if self.files.len() > 1 {
            bail!("{} is a capture, so name nothing beside it", folder.display());
        } else if function.is_some() || !ranges.is_empty() || *seed != 0 || is_read_specially {
            bail!(
                "a capture is replayed as it was recorded, so it takes no option that chooses code \
                 or inputs; to use one, name a shader in {}",
                folder.display()
            );
        }
        let other = self.translator.lab(lab, selection)?;
        let threshold = self.pixels.unwrap_or(VISIBLE_PIXELS);
        replay::run(
            other.as_ref().unwrap_or(lab),
            selection,
            folder,
            threshold,
            self.out.as_deref(),
        )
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
        // A name tells a GLSL shader's stage, which the reduced one must keep.
        let out = match self.reading.read(file).map(|text| (text.language, text.stage)) {
            Ok((Language::Glsl, Some(Stage::Vertex))) => "--out=reduced.vert",
            Ok((Language::Glsl, Some(_))) => "--out=reduced.frag",
            Ok((Language::Glsl, None)) => "--out=reduced.glsl",
            _ => "--out=reduced.wgsl",
        };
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
