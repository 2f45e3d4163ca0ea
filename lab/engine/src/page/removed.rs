//! Finds each flavor's jobs in a file from the first release, when another flavor has been removed.
//!
//! Likeness cannot do that: a removed flavor that worked looks more like `strict` than a remaining
//! one that collapsed. So the jobs are counted off in the page's order, from the nearest flavor whose
//! code is unchanged or from an end of the file. A flavor that could lie in two places gets neither.

use std::collections::{BTreeMap, HashMap, HashSet};

use fp64_lab_flavors::Flavor;
use fp64_lab_page::SavedJob;

use super::jobs::{BuiltJob, place};
use crate::lab::Lab;

/// Where a page puts a flavor's jobs. GLSL's come first and mingled, and have no rank.
type Rank<'a> = Option<([bool; 4], &'a str)>;

/// Today's jobs that a page runs together.
struct Group<'a> {
    rank: Rank<'a>,
    jobs: Vec<&'a BuiltJob<'a>>,
}

/// Some of today's jobs, and as many saved ones, which are the same jobs before a change.
pub type Run<'a> = (Vec<&'a BuiltJob<'a>>, &'a [&'a SavedJob]);

/// The runs whose place in `saved` is certain, if no `removed` flavor was a control or a canary.
pub fn runs<'a>(
    lab: &Lab,
    flavors: &'a [Flavor],
    removed: &[&'a String],
    built: &[&'a BuiltJob<'a>],
    saved: &'a [&'a SavedJob],
) -> Vec<Run<'a>> {
    let groups = groups(lab, flavors, built);
    let has_glsl = groups.iter().any(|group| group.rank.is_none());
    let ranks = |name: &&'a String| {
        let own = [false, true].map(|immune| Some(([true, true, immune, false], name.as_str())));
        own.into_iter().chain(has_glsl.then_some(None)).collect()
    };
    let removed: Vec<Vec<Rank>> = removed.iter().map(ranks).collect();
    let positions: HashMap<&String, usize> = saved.iter().map(|job| &job.digest).zip(0..).collect();

    let mut runs = Vec::new();
    let (mut changed, mut start, mut lowest) = (Vec::new(), 0, None);
    for group in groups {
        let found = group.jobs.iter().map(|one| positions.get(&one.digest).copied());
        let Some(found) = found.collect::<Option<Vec<usize>>>() else {
            changed.push(group);
            continue;
        };
        let (first, last) = (found.iter().min(), found.iter().max());
        let between = first.and_then(|first| saved.get(start..*first)).unwrap_or_default();
        let within = |rank: &Rank| (lowest..=group.rank).contains(rank);
        runs.extend(count_off(std::mem::take(&mut changed), between, &removed, within));
        (start, lowest) = (last.map_or(start, |last| last + 1), group.rank);
    }
    runs.extend(count_off(changed, &saved[start..], &removed, |rank| *rank >= lowest));
    runs
}

fn groups<'a>(lab: &Lab, flavors: &'a [Flavor], built: &[&'a BuiltJob<'a>]) -> Vec<Group<'a>> {
    let mut seen = HashSet::new();
    let mut groups: BTreeMap<_, Vec<&BuiltJob>> = BTreeMap::new();
    for one in built.iter().filter(|one| seen.insert(&one.digest)) {
        groups.entry(place(flavors, &one.job)).or_default().push(one);
    }
    let rank = |at: usize| {
        let Flavor { name, spec, .. } = &flavors[at];
        let is_built_in = !lab.config.flavors.contains_key(name);
        ([!spec.control, !spec.canary, spec.immune, is_built_in], name.as_str())
    };
    groups.into_iter().map(|((at, _), jobs)| Group { rank: at.map(rank), jobs }).collect()
}

/// Places `groups` in `saved`, whose other jobs are those of removed flavors with a rank `within` it.
fn count_off<'a>(
    groups: Vec<Group<'a>>,
    saved: &'a [&'a SavedJob],
    removed: &[Vec<Rank>],
    within: impl Fn(&Rank) -> bool,
) -> Vec<Run<'a>> {
    let own: usize = groups.iter().map(|group| group.jobs.len()).sum();
    let Some(spare) = saved.len().checked_sub(own) else { return Vec::new() };
    let mut next = 0;
    let locate = |Group { rank, jobs }| {
        let first = next;
        next += Vec::len(&jobs);
        let on_side = |is_there: &dyn Fn(&Rank) -> bool| -> Vec<usize> {
            let may_be = |at: &usize| removed[*at].iter().any(|one| within(one) && is_there(one));
            (0..removed.len()).filter(may_be).collect()
        };
        let (before, after) = (on_side(&|one| *one < rank), on_side(&|one| *one > rank));
        let is_on_both = before.iter().any(|one| after.iter().any(|other| one != other));
        let starts = match spare {
            0 => [Some(first), None],
            _ if is_on_both || rank.is_none() => return None,
            _ => [after.first().map(|_| first), before.first().map(|_| first + spare)],
        };
        let runs = starts.into_iter().flatten().map(|start| &saved[start..start + jobs.len()]);
        let [run] = runs.filter(|run| fits(&jobs, run)).collect::<Vec<_>>()[..] else {
            return None;
        };
        Some((jobs, run))
    };
    groups.into_iter().filter_map(locate).collect()
}

/// Whether each saved output has the length of a different one of `jobs`.
fn fits(jobs: &[&BuiltJob], saved: &[&SavedJob]) -> bool {
    let mut lengths: Vec<usize> =
        jobs.iter().map(|one| one.job.lanes * one.job.kernel.output_words).collect();
    saved.iter().filter_map(|job| job.words.as_ref()).all(|words| {
        let found = lengths.iter().position(|length| *length == words.len());
        found.map(|at| lengths.swap_remove(at)).is_some()
    })
}
