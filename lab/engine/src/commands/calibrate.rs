//! Times the real FXC on a corpus of shaders, and fits the prediction to it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use fp64_lab_cost::corpus::{self, ENTRY_POINT, Library, Origin, Specimen};
use fp64_lab_cost::{Model, Sample};
use fp64_lab_flavors::Flavor;
use fp64_lab_fxc::{Compiler, Error, Product};
use fp64_lab_kernel::{Backend, Language, Stage};
use fp64_lab_results::write_atomically;
use fp64_lab_source::read_text;
use fp64_lab_translate::{Dialect, Shader, Translation};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::costs::cpu_seconds;
use crate::lab::Lab;
use crate::progress::Progress;
use crate::selection::Selection;
use crate::stages::cost::call_graph;

/// What was timed, as a JSON string, and then one sample on each line.
const SAMPLES_FILE: &str = "samples.jsonl";
const MODEL_FILE: &str = "model.json";
/// Larger shaders are left out, but for the chains of twoSums: each could take minutes.
const LARGEST_SIZE: u64 = 24_000;
/// The CPU time over which a quick shader's time is averaged.
const LEAST_TIMED: Duration = Duration::from_millis(200);
/// The name that double-single libraries give their exact sum.
const TWO_SUM: &str = "twoSum";

/// Times the corpus into `folder`, keeping the timings that it has, and fits the model there.
pub fn measure(lab: &Lab, selection: &Selection, folder: &Path) -> Result<Model> {
    fit(folder, time_corpus(lab, selection, &folder.join(SAMPLES_FILE))?)
}

/// Fits the model in `folder` to the timings that are there.
pub fn refit(folder: &Path) -> Result<Model> {
    fit(folder, load(&folder.join(SAMPLES_FILE))?)
}

fn fit(folder: &Path, (timed_on, samples): (String, Vec<Sample>)) -> Result<Model> {
    let model = Model::fit(timed_on, &samples)?;
    let json = serde_json::to_string_pretty(&model)? + "\n";
    write_atomically(&folder.join(MODEL_FILE), json.as_bytes())?;
    Ok(model)
}

fn load(file: &Path) -> Result<(String, Vec<Sample>)> {
    let text = read_text(file)?;
    let (timed_on, samples) = text.split_once('\n').unwrap_or_default();
    let parse = || -> serde_json::Result<_> {
        let samples = samples.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        Ok((serde_json::from_str(timed_on)?, samples))
    };
    parse().with_context(|| format!("{} is not a file of samples", file.display()))
}

fn save(file: &Path, timed_on: &str, samples: &[&Sample]) -> Result<()> {
    let mut text = serde_json::to_string(timed_on)? + "\n";
    for sample in samples {
        text += &(serde_json::to_string(sample)? + "\n");
    }
    Ok(write_atomically(file, text.as_bytes())?)
}

/// Times the smallest shaders first, and saves after each, so that a stopped run can go on.
fn time_corpus(lab: &Lab, selection: &Selection, file: &Path) -> Result<(String, Vec<Sample>)> {
    let fxc = Compiler::open(Product::Fxc, lab.tools.fxc.as_deref(), lab.tools.time_limit)
        .context("calibrating needs FXC; name your d3dcompiler_47.dll with --fxc")?;
    let host = if cfg!(windows) { "on Windows" } else { "under Wine" };
    let timed_on = format!("{} with wgpu's flags, {host}", fxc.version());
    let (was_timed_on, mut stored) = if file.exists() { load(file)? } else { Default::default() };
    stored.retain(|sample| was_timed_on == timed_on && sample.slots.is_some());

    let specimens = corpus::specimens(&libraries(lab, selection)?);
    let mut due = specimens.par_iter().map(|one| count(lab, one)).collect::<Result<Vec<_>>>()?;
    due.retain(|(sample, _)| {
        matches!(sample.origin, Origin::TwoSums { .. })
            || sample.cost.unrolled.size() <= LARGEST_SIZE
    });
    due.sort_by_key(|(sample, _)| sample.cost.unrolled.size());
    let progress = Progress::new("timing FXC", due.len());
    let mut samples = Vec::new();
    for (sample, hlsl) in due {
        progress.advance(1, &sample.name);
        let is_same = |old: &Sample| old.name == sample.name && old.digest == sample.digest;
        samples.push(match stored.iter().position(is_same).map(|at| stored.remove(at)) {
            Some(old) => Sample { held_out: sample.held_out, cost: sample.cost, ..old },
            None => time(&fxc, sample, &hlsl)?,
        });
        save(file, &timed_on, &samples.iter().chain(&stored).collect::<Vec<_>>())?;
    }
    save(file, &timed_on, &samples.iter().collect::<Vec<_>>())?;
    Ok((timed_on, samples))
}

/// The flavors that were named, or else the built-in ones and the configuration's.
fn libraries(lab: &Lab, selection: &Selection) -> Result<Vec<Library>> {
    let flavors = match selection.flavors.is_empty() {
        true => lab.known_flavors().map(|(name, _)| lab.flavor(name)).collect(),
        false => lab.flavors(selection),
    };
    Ok(flavors?.iter().filter_map(library).collect())
}

fn library(flavor: &Flavor) -> Option<Library> {
    let kernel = Some(flavor.catalogue()).filter(|kernel| kernel.language == Language::Wgsl)?;
    let functions = Shader::parse(&kernel.library).ok()?.functions();
    let has_two_sum = functions.iter().any(|function| function.name == TWO_SUM);
    let wrapper = |op| (format!("{op}"), format!("{}{op}", kernel.prefix));
    Some(Library {
        name: flavor.name.clone(),
        wgsl: format!("{}\n{}", kernel.library, kernel.helpers),
        operations: flavor.spec.ops.keys().map(wrapper).collect(),
        two_sum: (flavor.spec.immune && has_two_sum).then(|| TWO_SUM.to_owned()),
    })
}

/// A specimen's HLSL, and a sample with its counts and no timing yet.
fn count(lab: &Lab, specimen: &Specimen) -> Result<(Sample, Translation)> {
    let Specimen { name, origin, held_out, wgsl } = specimen;
    let failed = || format!("cannot count `{name}`");
    let hlsl = Shader::parse(wgsl).and_then(|shader| shader.translate(ENTRY_POINT, Dialect::Hlsl));
    let hlsl = hlsl.with_context(failed)?;
    let graph = call_graph(lab, Backend::Hlsl, Stage::Compute, &hlsl).with_context(failed)?;
    let sample = Sample {
        name: name.clone(),
        origin: origin.clone(),
        held_out: *held_out,
        digest: hex::encode(&Sha256::digest(hlsl.text().unwrap_or_default())[..8]),
        seconds: 0.0,
        slots: None,
        temporaries: None,
        cost: graph.entry_point().cost(),
    };
    Ok((sample, hlsl))
}

fn time(fxc: &Compiler, sample: Sample, hlsl: &Translation) -> Result<Sample> {
    match cpu_seconds(fxc, hlsl, Stage::Compute, LEAST_TIMED) {
        Ok((seconds, compiled)) => {
            let (slots, temporaries) = (compiled.instruction_slots(), compiled.temporaries());
            Ok(Sample { seconds, slots, temporaries, ..sample })
        }
        Err(Error::TimedOut(limit)) => Ok(Sample { seconds: limit.as_secs_f64(), ..sample }),
        Err(error) => bail!("FXC failed on `{}`: {error}", sample.name),
    }
}
