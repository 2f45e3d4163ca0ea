//! Asks the user's FXC what it makes of each entry's HLSL. Its answer overrules the prediction.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use fp64_lab_fxc::{Compiled, Compiler, Error, Flags, Product, Unavailable};
use fp64_lab_kernel::Backend;
use fp64_lab_results::{Evidence, Measurement, Results, Target, Timed, Timing};
use fp64_lab_translate::Translation;
use rayon::prelude::*;

use super::entries::Entry;
use crate::cache::{Cache, cache_key};
use crate::lab::Lab;
use crate::progress::Progress;
use crate::selection::Selection;
use crate::settings::Policy;

/// A compiler would run out of memory before it had inlined more operations than this.
pub(crate) const LARGEST_SIZE: u64 = 1_000_000;

/// Gives each HLSL row of `entries` the verdict of the user's FXC, if there is one.
///
/// An error means that an FXC was named and did not work. Rows that it had not answered keep their
/// predictions, and the results say why.
pub(crate) fn ask(
    lab: &Lab,
    selection: &Selection,
    policy: Policy,
    entries: &[Entry],
    results: &mut Results,
) -> Result<(), Error> {
    if !selection.selected_backends().contains(&Backend::Hlsl) || predicted(results).is_empty() {
        return Ok(());
    }
    let asked = match lab.tools.open_microsofts(Product::Fxc) {
        Ok(compiler) => overrule(lab, policy, compiler, entries, results),
        Err(Error::Unavailable(Unavailable::NoPath(_))) => Ok(()),
        Err(error) => Err(error),
    };
    results.cost_detail.timings.extend(asked.as_ref().err().map(|why| Timing {
        name: String::new(),
        entry_point: String::new(),
        backend: Some(Backend::Hlsl),
        tool: Product::Fxc.to_string(),
        outcome: Timed::Missing { reason: format!("{why}; its times are only predicted") },
    }));
    asked
}

/// The name and the entry point of each row that FXC could be given.
fn predicted(results: &Results) -> HashSet<(&str, &str)> {
    let rows = results.cost_rows().filter(|row| row.counts.fxc_predicted_seconds.is_some());
    rows.filter(|row| row.size <= LARGEST_SIZE).map(|row| (row.name, row.entry_point)).collect()
}

fn overrule(
    lab: &Lab,
    policy: Policy,
    compiler: Compiler,
    entries: &[Entry],
    results: &mut Results,
) -> Result<(), Error> {
    // Once FXC has used the whole budget, the rest of its time cannot change the verdict.
    let budget = Duration::try_from_secs_f64(lab.config.budget.max_fxc_seconds.0);
    let enough = budget.unwrap_or(Duration::MAX).min(lab.tools.time_limit);
    let (compiler, cache) = (compiler.limit_cpu(enough), Cache::open(lab, policy));
    let fxc = Fxc { compiler, cache, enough, slow_seconds: lab.config.budget.slow_fxc_seconds.0 };
    let wanted = predicted(results);
    let is_wanted = |entry: &&Entry| wanted.contains(&(entry.subject.name(), &*entry.label));
    let entries: Vec<&Entry> = entries.iter().filter(is_wanted).collect();
    let progress = Progress::new("asking FXC", entries.len());
    let measure = |entry: &&Entry| {
        // A row whose HLSL was not written is counted from SPIR-V, and says so.
        let hlsl = entry.translate(lab, Backend::Hlsl).ok();
        let answer = hlsl.map(|hlsl| Ok((fxc.answer(entry, &hlsl)?, hlsl)));
        progress.advance(1, &format!("{} {}", entry.subject.name(), entry.label));
        answer.transpose()
    };
    // Each thread starts a host of its own.
    let share = match lab.tools.workers.get() {
        workers if workers < rayon::current_num_threads() => entries.len().div_ceil(workers).max(1),
        _ => 1,
    };
    let answers: Vec<_> = entries.par_iter().with_min_len(share).map(measure).collect();
    let mut failure = Ok(());
    for (entry, answer) in entries.into_iter().zip(answers) {
        match answer {
            Ok(Some((it, hlsl))) => {
                results.overrule_cost(
                    &entry.subject,
                    &entry.label,
                    it,
                    hlsl.text().unwrap_or_default(),
                );
            }
            Ok(None) => {}
            Err(error) => failure = Err(error),
        }
    }
    results.cost_detail.fxc = Some(fxc.compiler.version().to_owned());
    fxc.cache.close();
    failure
}

struct Fxc {
    compiler: Compiler,
    cache: Cache,
    /// The CPU time at which it is stopped.
    enough: Duration,
    slow_seconds: f64,
}

impl Fxc {
    /// What FXC makes of some HLSL, from the cache if that settles it.
    fn answer(&self, entry: &Entry, hlsl: &Translation) -> Result<Measurement, Error> {
        let target = Target::new(self.compiler.version(), Evidence::Compiler, "");
        // The route and the stage decide the flags and the profile.
        let key = cache_key((entry.is_wgsl(), entry.stage, hlsl.text(), &hlsl.entry_point));
        let mut file = self.cache.file::<Measurement>(&target, &key);
        let settles = |known: &Measurement| match known {
            Measurement::Stopped { seconds } => *seconds >= self.enough.as_secs_f64(),
            _ => true,
        };
        if let Some(known) = file.get_if(&key, settles) {
            return Ok(known);
        }
        let start = Instant::now();
        let outcome = compile(&self.compiler, entry, hlsl);
        let recurs = fp64_lab_fxc::would_recur(&outcome, start.elapsed(), self.slow_seconds);
        let timed = outcome.map(|compiled| (seconds(&compiled), compiled));
        let answer = measurement(&self.compiler, timed)?;
        if recurs {
            file.insert(&key, &answer);
            file.save();
        }
        Ok(answer)
    }
}

/// The CPU time of one run.
fn seconds(compiled: &Compiled) -> f64 {
    compiled.time.busy().as_micros() as f64 / 1e6
}

/// Compiles an entry's HLSL once, as wgpu or ANGLE would.
pub(crate) fn compile(
    compiler: &Compiler,
    entry: &Entry,
    hlsl: &Translation,
) -> Result<Compiled, Error> {
    let text = hlsl.text().unwrap_or_default();
    match entry.is_wgsl() {
        true => compiler.compile(text, &hlsl.entry_point, entry.stage, Flags::Wgpu),
        false => compiler.compile_as_angle(text, entry.stage),
    }
}

/// What an outcome and its seconds say of the shader. A host that does not start says nothing.
pub(crate) fn measurement(
    compiler: &Compiler,
    outcome: Result<(f64, Compiled), Error>,
) -> Result<Measurement, Error> {
    Ok(match outcome {
        Ok((seconds, compiled)) => {
            Measurement::Compiled { seconds, instructions: compiled.instruction_slots() }
        }
        Err(Error::Stopped(cpu)) => Measurement::Stopped { seconds: cpu.as_secs_f64() },
        Err(Error::TimedOut(limit)) => Measurement::TimedOut { limit_seconds: limit.as_secs() },
        Err(error @ Error::Unavailable(_)) => return Err(error),
        Err(error @ (Error::Refused { .. } | Error::Crashed { .. })) => Measurement::Refused {
            compiler: compiler.version().to_owned(),
            reason: error.to_string(),
        },
    })
}
