//! Judges the outputs that a page saved, whatever has changed since it was written.

use std::collections::HashSet;

use anyhow::Result;
use fp64_lab_flavors::Flavor;
use fp64_lab_page::{Header, Recording, SavedJob, Track, job_digest};
use fp64_lab_results::{Cell, Results, Verdict};
use rayon::prelude::*;

use super::jobs::{self, Attempt, BuiltJob, chromium_target};
use super::older::{self, Sources};
use super::{likeness, own, removed};
use crate::lab::Lab;
use crate::plan::{Plan, checked, may_run, require_configured};
use crate::selection::{FACTS, Selection};
use crate::{judge, notes};

/// How alike two outputs must be where a probe is gone, whose cases may have lain among the others'.
const NEARLY_EQUAL: f64 = 0.75;

/// Plans the page's probes again, and judges the browser's outputs as a runner's are judged.
pub fn judge_recording(lab: &Lab, recording: &Recording) -> Result<Results> {
    let header = &recording.header;
    if let Some(survey) = &header.survey {
        return own::judge_survey(lab, recording, survey);
    }
    let plan = plan_again(lab, header)?;
    require_configured(plan.flavors(), &[])?;
    let attempts = jobs::build(&plan);
    let ran = |flavor: &Flavor| {
        recording.tracks.iter().any(|on| may_run(flavor, &chromium_target((on.api, on.stage))))
    };
    // A flavor that the page never ran must not be given the outputs of one that resembles it.
    let built: Vec<&BuiltJob> = (attempts.iter().flatten().flatten())
        .filter(|one| header.contents.is_some() || ran(one.planned.flavor))
        .collect();
    let sources = sources(lab, recording, &plan, &built)?;

    let mut results = Results { started: recording.started.clone(), ..plan.start_results(lab) };
    results.targets = recording.tracks.iter().map(|track| track.target.clone()).collect();
    results.cells = (attempts.par_iter())
        .flat_map(|jobs| recording.tracks.par_iter().map(move |track| (jobs, track)))
        .flat_map_iter(|(jobs, track)| jobs.iter().flat_map(|job| cells(job, track, &sources)))
        .collect();
    for track in &recording.tracks {
        for facts in plan.facts() {
            let output = checked(&facts.job, track.answer(&job_digest(&facts.job), &facts.job));
            results.facts.extend(judge::facts(facts, &track.target, &output));
        }
    }
    let unjudged = older::mark(recording, &built, &sources, &mut results);
    for note in &unjudged {
        notes::note(note);
    }

    if !unjudged.is_empty() && results.cells.iter().all(|cell| cell.verdict == Verdict::Skipped) {
        // The page did run, so this is no empty run to refuse. Its headline says that nothing was checked.
        results.assess(&lab.baseline(&results)?);
        return Ok(results);
    }
    let flavors = header.flavors.keys().cloned().collect();
    judge::assess(lab, &Selection { flavors, ..plan.selection().clone() }, &mut results)?;
    Ok(results)
}

/// Today's plan for those of the page's flavors and probes that still exist.
fn plan_again(lab: &Lab, header: &Header) -> Result<Plan> {
    let known = lab.probe_names()?;
    let probes = header.probes.keys().filter(|name| known.contains(*name)).cloned();
    let names = lab.known_flavors().map(|(name, _)| name);
    let selection = Selection {
        flavors: names.filter(|name| header.flavors.contains_key(*name)).cloned().collect(),
        probes: probes.chain([FACTS.to_owned()]).collect(),
        ..Selection::default()
    };
    let mut flavors =
        if selection.flavors.is_empty() { Vec::new() } else { lab.flavors(&selection)? };
    for flavor in &mut flavors {
        // A contract changes what some probes feed to a flavor, and the first release had none.
        flavor.spec.contract = flavor.spec.contract.filter(|_| header.contents.is_some());
    }
    let mut probes = lab.probes(&selection)?;
    probes.retain(|probe| header.probes.contains_key(&probe.name));
    Plan::with(&selection, flavors, probes)
}

fn cells(attempt: &Attempt, track: &Track, sources: &Sources) -> Vec<Cell> {
    match attempt {
        Ok(BuiltJob { planned, job, digest }) => {
            let output = checked(job, track.answer(sources.get(digest).unwrap_or(digest), job));
            judge::cells(planned, job, &track.target, &output)
        }
        Err((planned, why)) => judge::without_output(planned, &track.target, why),
    }
}

/// Finds each of today's jobs in the recording: as it is, or else as it was before an edit.
fn sources(
    lab: &Lab,
    Recording { header, jobs, .. }: &Recording,
    plan: &Plan,
    built: &[&BuiltJob],
) -> Result<Sources> {
    let saved: HashSet<&String> = jobs.iter().map(|job| &job.digest).collect();
    let (same, mut edited): (Vec<&BuiltJob>, Vec<&BuiltJob>) =
        built.iter().partition(|one| saved.contains(&one.digest));
    let mut sources: Sources =
        same.iter().map(|one| (one.digest.clone(), one.digest.clone())).collect();
    if let Some(contents) = &header.contents {
        sources.extend(edited.iter().filter_map(|one| {
            let then = contents.jobs.get(&one.planned.flavor.name)?.get(&one.question())?;
            Some((one.digest.clone(), then.clone()))
        }));
        return Ok(sources);
    }

    let is_intact = |flavor: &Flavor| {
        header.flavors.get(&flavor.name) == Some(&flavor.digest())
            && same.iter().any(|one| one.planned.flavor.name == flavor.name)
    };
    edited.retain(|BuiltJob { planned, .. }| {
        !is_intact(planned.flavor) && planned.probes().iter().all(|one| header.has_probe(one))
    });
    let known = lab.probe_names()?;
    let has_every_probe = header.probes.keys().all(|name| known.contains(name));
    let facts: Vec<String> = plan.facts().iter().map(|facts| job_digest(&facts.job)).collect();
    let of_flavors: Vec<&SavedJob> =
        jobs.iter().filter(|job| !facts.contains(&job.digest)).collect();
    let pair = |today: &[&BuiltJob], saved: &[&SavedJob], least| {
        let unclaimed = saved.iter().copied().filter(|job| !sources.contains_key(&job.digest));
        likeness::pair(plan.flavors(), today, &Vec::from_iter(unclaimed), least)
    };
    let is_removed = |name: &&String| plan.flavors().iter().all(|flavor| flavor.name != **name);
    let removed: Vec<&String> = header.flavors.keys().filter(is_removed).collect();
    let mut pairs = Vec::new();
    if removed.is_empty() {
        pairs = pair(&edited, &of_flavors, if has_every_probe { 0.0 } else { NEARLY_EQUAL });
    } else if has_every_probe {
        // Counting jobs off needs to know how many each flavor had.
        for (mut today, saved) in removed::runs(lab, plan.flavors(), &removed, built, &of_flavors) {
            today.retain(|one| edited.iter().any(|other| other.digest == one.digest));
            pairs.extend(pair(&today, saved, 0.0));
        }
    }
    sources.extend(pairs);
    Ok(sources)
}
