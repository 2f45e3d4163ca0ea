//! Gives each entry's code to the real compilers of each back end, and keeps their counts.

mod choice;
mod fxc;
mod library;
mod row;

use anyhow::{Result, bail};
use fp64_lab_cost::File;
use fp64_lab_results::{CompilerKind, MissingCompiler, Results};
use fp64_lab_runners::BackendCompiler;
use rayon::prelude::*;

use self::choice::Choice;
pub(crate) use self::choice::Usual;
use self::row::Row;
use super::entries::Entry;
use crate::cache::Cache;
use crate::lab::Lab;
use crate::progress::Progress;
use crate::settings::Policy;

/// Adds the statistics of `entries`, and of the functions of those `files` that are libraries.
///
/// FXC must have been asked already. A compiler that is missing is noted in the results.
pub(crate) fn gather(
    lab: &Lab,
    usual: Usual,
    policy: Policy,
    entries: &[Entry],
    files: &[&File],
    results: &mut Results,
) -> Result<()> {
    let choice = Choice::new(lab, usual, results)?;
    if choice.is_empty() {
        return Ok(());
    }
    let libraries = files.par_iter().filter(|file| file.is_library());
    let functions: Vec<Entry> = libraries.flat_map(|it| library::entries(it, results)).collect();
    let work = choice.work(&Row::all(entries.iter().chain(&functions), results));
    let find = |(kind, _): &(CompilerKind, _)| match (kind, &results.cost_detail.fxc) {
        (CompilerKind::Fxc, None) => Err("FXC was not asked; see --fxc".to_owned()),
        _ => BackendCompiler::find(*kind, &lab.tools),
    };
    let found: Vec<_> = work.par_iter().map(find).collect();

    let (mut statistics, mut missing, mut jobs) = (Vec::new(), Vec::new(), Vec::new());
    for (&(compiler, ref rows), found) in work.iter().zip(&found) {
        match found {
            Err(reason) if choice.requires(compiler) => {
                bail!("`{compiler}` gives no statistics here: {reason}")
            }
            Err(reason) => missing.push(MissingCompiler { compiler, reason: reason.clone() }),
            Ok(_) if compiler == CompilerKind::Fxc => statistics.extend(fxc::rows(rows, results)),
            Ok(own) => jobs.extend(own.iter().flat_map(|it| rows.iter().map(move |row| (it, row)))),
        }
    }
    let (cache, progress) = (Cache::open(lab, policy), Progress::new("compiling", jobs.len()));
    let compile = |(compiler, row): (&BackendCompiler, &Row)| {
        let outcome = match choice.refusal(compiler.tool.compiler, row) {
            Some(skipped) => skipped,
            None => row.compile(lab, &cache, policy, compiler),
        };
        progress.advance(1, &format!("{} {}", row.entry.subject.name(), row.label));
        row.with(compiler.tool.clone(), outcome)
    };
    // With fewer workers than threads, whole shares keep the rest of the threads out of it.
    let workers = lab.tools.workers.get();
    let share = if workers < rayon::current_num_threads() { jobs.len() / workers } else { 1 };
    statistics.par_extend(jobs.into_par_iter().with_min_len(share).with_max_len(1).map(compile));
    results.cost_detail.statistics = statistics;
    results.cost_detail.missing_compilers = missing;
    Ok(())
}
