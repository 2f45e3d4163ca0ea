//! Finds an edited flavor's answers in a file from the first release.
//!
//! Such a file names each job only by a hash of its code, which is gone. But a page runs one flavor's
//! jobs after another's, the smallest first, and an answer resembles what `strict` gives for the same
//! inputs. So the jobs are cut into a run for each flavor, and then paired within each run.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::contain_panic;
use fp64_lab_page::SavedJob;
use fp64_lab_runners::Task;
use rayon::prelude::*;

use super::jobs::{BuiltJob, place};

/// About how many words of two outputs are compared.
const SAMPLES: usize = 256;
/// What a run scores for a job that it has room for, beside a likeness of up to 1. It settles where
/// the jobs that gave no words belong.
const ROOM_SCORE: f64 = 0.25;
/// The likeness that two pairs give up to be in the page's order.
const ORDER_SCORE: f64 = 0.1;

/// One of today's jobs, with a sample of its output on `strict`.
struct Reference<'a> {
    built: &'a BuiltJob<'a>,
    size: u64,
    length: usize,
    sample: Vec<u32>,
}

/// The likeness of each saved job to each of one flavor's references, where it could be that job.
type Likenesses = Vec<Vec<Option<f64>>>;

/// Pairs the digests of `today` with those of `saved` jobs that are at least `least` alike.
pub fn pair(
    flavors: &[Flavor],
    today: &[&BuiltJob],
    saved: &[&SavedJob],
    least: f64,
) -> Vec<(String, String)> {
    let mut seen = HashSet::new();
    let distinct: Vec<_> = today.iter().filter(|one| seen.insert(&one.digest)).collect();
    let references: Vec<_> = distinct.par_iter().map(|one| Reference::new(one)).collect();
    let mut groups: BTreeMap<_, Vec<Reference>> = BTreeMap::new();
    for (built, reference) in distinct.iter().zip(references) {
        groups.entry(place(flavors, &built.job)).or_default().push(reference);
    }
    let mut groups: Vec<Vec<Reference>> = groups.into_values().collect();
    for group in &mut groups {
        group.sort_by_key(|&Reference { built, size, .. }| {
            (size, &built.job.kernel.helpers, &built.job.kernel.body)
        });
    }
    let compare = |group: &Vec<Reference>| -> Likenesses {
        saved.iter().map(|job| group.iter().map(|one| one.likeness(job)).collect()).collect()
    };
    let likenesses: Vec<Likenesses> = groups.par_iter().map(compare).collect();

    let mut pairs = Vec::new();
    for ((group, likenesses), run) in groups.iter().zip(&likenesses).zip(runs(&likenesses)) {
        let mut candidates: Vec<(f64, usize, usize)> = (0..group.len())
            .flat_map(|reference| run.clone().map(move |job| (reference, job)))
            .filter_map(|(reference, job)| Some((likenesses[job][reference]?, reference, job)))
            .filter(|(likeness, ..)| *likeness >= least)
            .collect();
        // The sort is stable, so jobs that are equally alike are paired in the page's order.
        candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
        let (mut chosen, mut used) = (BTreeMap::new(), HashSet::new());
        for (_, reference, job) in candidates {
            if !chosen.contains_key(&reference) && used.insert(job) {
                chosen.insert(reference, job);
            }
        }
        let mut chosen = Vec::from_iter(chosen);
        restore_order(&mut chosen, likenesses);
        pairs.extend(chosen.into_iter().map(|(reference, job)| {
            (group[reference].built.digest.clone(), saved[job].digest.clone())
        }));
    }
    pairs
}

/// Swaps the jobs of two references wherever that restores the page's order at little cost.
///
/// Two probes may have nearly the same answers, and a device that loses bits blurs the difference.
fn restore_order(chosen: &mut [(usize, usize)], likenesses: &Likenesses) {
    // The total likeness of two pairs, and how many of them are exact.
    let score = |pairs: [(usize, usize); 2]| {
        let [one, other] = pairs.map(|(reference, job)| likenesses[job][reference]);
        let both = [one?, other?];
        Some((both.iter().sum::<f64>(), both.iter().filter(|likeness| **likeness == 1.0).count()))
    };
    for first in 0..chosen.len() {
        for second in first + 1..chosen.len() {
            let [(small, late), (large, early)] = [chosen[first], chosen[second]];
            let ordered = [(small, early), (large, late)];
            let scores = score(ordered).zip(score([(small, late), (large, early)]));
            if early < late
                && scores.is_some_and(|(new, old)| new.0 + ORDER_SCORE > old.0 && new.1 >= old.1)
            {
                [chosen[first], chosen[second]] = ordered;
            }
        }
    }
}

/// The positions to compare in an output of this length. An odd step takes high and low words alike.
fn sampled(length: usize) -> impl Iterator<Item = usize> {
    (0..length).step_by((length / SAMPLES) | 1)
}

impl<'a> Reference<'a> {
    fn new(built: &'a BuiltJob) -> Self {
        let job = &built.job;
        let (task, used) = (Task::new(job.clone()), job.kernel.output_words);
        let length = job.lanes * used;
        let sample = contain_panic(|| task.run_strict()).map(|words| {
            sampled(length).map(|at| words[at / used * job.output_stride() + at % used]).collect()
        });
        Self { built, size: task.inlined_size(), length, sample: sample.unwrap_or_default() }
    }

    /// The share of each word's leading bits that agree, unless the lengths rule the job out.
    fn likeness(&self, job: &SavedJob) -> Option<f64> {
        let Some(words) = &job.words else { return Some(0.0) };
        (words.len() == self.length).then(|| {
            let pairs = sampled(self.length).zip(&self.sample);
            let bits: u32 = pairs.map(|(at, word)| (words[at] ^ word).leading_zeros()).sum();
            f64::from(bits) / f64::from(u32::BITS) / self.sample.len().max(1) as f64
        })
    }
}

/// A run of the saved jobs for each group, in order, such that the most references find their like.
fn runs(groups: &[Likenesses]) -> Vec<Range<usize>> {
    let jobs = groups.first().map_or(0, Vec::len);
    // For each number of jobs, the best score and the runs of the groups so far within them.
    let mut best: Vec<(f64, Vec<Range<usize>>)> = vec![(0.0, Vec::new()); jobs + 1];
    for likenesses in groups {
        let room = likenesses.first().map_or(0, Vec::len);
        let likest = |row: &Vec<Option<f64>>| {
            let fitting = row.iter().enumerate().filter_map(|(at, one)| Some((at, (*one)?)));
            fitting.max_by(|one, other| one.1.total_cmp(&other.1))
        };
        let likest: Vec<_> = likenesses.iter().map(likest).collect();
        let mut last_run: Vec<(f64, Range<usize>)> =
            (0..=jobs).map(|end| (best[end].0, end..end)).collect();
        for (start, (earlier, _)) in best.iter().enumerate() {
            let (mut score, mut taken, mut found) = (*earlier, 0, vec![false; room]);
            for (job, likest) in likest.iter().enumerate().skip(start) {
                let Some((reference, likeness)) = *likest else { continue };
                if likeness > 0.0 && !std::mem::replace(&mut found[reference], true) {
                    score += likeness;
                }
                taken += 1;
                if taken > room {
                    break;
                }
                score += ROOM_SCORE;
                if score > last_run[job + 1].0 {
                    last_run[job + 1] = (score, start..job + 1);
                }
            }
        }
        // Jobs between two runs belong to neither.
        for end in 1..=jobs {
            if last_run[end - 1].0 >= last_run[end].0 {
                last_run[end] = last_run[end - 1].clone();
            }
        }
        let extended =
            |(score, run): (f64, Range<usize>)| (score, [&best[run.start].1[..], &[run]].concat());
        best = last_run.into_iter().map(extended).collect();
    }
    best.pop().unwrap_or_default().1
}
