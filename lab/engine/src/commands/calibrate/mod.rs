//! Times the real FXC on a corpus of shaders, and fits the prediction to it.

mod corpus;
mod store;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use fp64_lab_cost::{Model, Outcome, Route, Run, Sample};
use fp64_lab_fxc::{Compiler, Error, Flags, Product, Timing};

use self::corpus::Counted;
use self::store::Store;
use crate::lab::Lab;
use crate::notes::note;
use crate::progress::Progress;
use crate::selection::Selection;

/// The CPU time over which a quick shader's time is averaged, since that moves in steps of 10 ms.
const LEAST_TIMED: Duration = Duration::from_millis(100);
/// FXC would be stopped on any larger shader, which would show nothing.
const LARGEST_SIZE: u64 = 30_000;
/// The limit is one of CPU time. On a busy machine FXC may take this many times that on the clock.
const PATIENCE: u32 = 60;

/// Counts the corpus, times the shaders that `folder` has no time for, and fits the model there.
///
/// With `retime`, it also times again those that were timed on a busy machine.
pub fn measure(lab: &Lab, selection: &Selection, folder: &Path, retime: bool) -> Result<Model> {
    let limit = lab.tools.time_limit;
    let fxc = Compiler::open(Product::Fxc, lab.tools.fxc.as_deref(), limit * PATIENCE)
        .context("calibrating needs FXC; name your d3dcompiler_47.dll with --fxc")?
        .limit_cpu(limit);
    let host = if cfg!(windows) { "on Windows" } else { "under Wine" };
    let mut store = Store::open(folder, &format!("{} {host}", fxc.version()))?;
    let mut due = corpus::count(lab, selection)?;
    let mut digests = HashSet::new();
    due.retain(|shader| digests.insert(shader.digest.clone()));
    due.retain(|shader| shader.counts.emitted.size() <= LARGEST_SIZE);

    // A run that was stopped is tried again only under a higher limit.
    let settles = |run: &Run| run.outcome != Outcome::Stopped || run.seconds >= limit.as_secs_f64();
    let runs = store.samples.iter().map(|sample| sample.run.clone()).filter(settles);
    let known: HashMap<_, _> = runs.map(|run| (run.digest.clone(), run)).collect();
    due.sort_by_key(|shader| !known.contains_key(&shader.digest));
    let names: HashSet<_> = due.iter().map(|shader| shader.name.clone()).collect();
    let progress = Progress::new("timing FXC", due.len());
    for shader in due {
        progress.advance(1, &shader.name);
        let stored = known.get(&shader.digest).filter(|run| !(retime && run.was_busy));
        let run = stored.cloned().map_or_else(|| time(&fxc, &shader), Ok)?;
        let Counted { project, name, two_sums, route, counts, .. } = shader;
        store.insert(Sample { project, name, two_sums, run, route, counts });
        if stored.is_none() {
            store.save()?;
        }
    }
    store.save()?;
    let absent = store.samples.iter().filter(|sample| !names.contains(&sample.name)).count();
    if absent > 0 {
        note(format!("note: {absent} samples are not in this corpus, and keep their old counts"));
    }
    store.fit()
}

/// Fits the model in `folder` to the samples that are there.
pub fn refit(folder: &Path) -> Result<Model> {
    Store::load(folder)?.fit()
}

fn time(fxc: &Compiler, shader: &Counted) -> Result<Run> {
    let Counted { name, route, stage, hlsl, digest, .. } = shader;
    let text = hlsl.text().unwrap_or_default();
    let (mut total, mut runs) = (Timing::default(), 0);
    let outcome = loop {
        let start = Instant::now();
        let compiled = match route {
            Route::Naga => fxc.compile(text, &hlsl.entry_point, *stage, Flags::Wgpu),
            Route::Angle => fxc.compile_as_angle(text, *stage),
        };
        let (outcome, time) = match compiled {
            Ok(compiled) => (Outcome::Compiled, compiled.time),
            Err(Error::Stopped(cpu)) => (Outcome::Stopped, Timing { cpu, wall: start.elapsed() }),
            Err(Error::Refused { .. } | Error::Crashed { .. }) => {
                (Outcome::Refused, Timing::default())
            }
            Err(error) => return Err(error).context(format!("cannot time FXC on `{name}`")),
        };
        (total, runs) = (total + time, runs + 1);
        if outcome != Outcome::Compiled || total.cpu >= LEAST_TIMED {
            break outcome;
        }
    };
    let seconds = (total.cpu / runs).as_micros() as f64 / 1e6;
    Ok(Run { digest: digest.clone(), outcome, seconds, was_busy: total.had_to_wait() })
}
