//! A replay's displacements by their cause, and its rows by their runner, in words.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fp64_lab_results::{Displacement, Effect, Evidence, Replay, ReplayedDraws, Verdict};
use serde::Serialize;

use crate::news::counted;

/// Draws and files past these are only counted. The JSON has them all.
const DRAWS_SHOWN: usize = 8;
const FILES_SHOWN: usize = 6;

/// The displacements that one line causes, in every shader that has it. The worst is first.
pub(super) struct Cause<'a>(pub Vec<&'a Displacement>);

/// A distance as people read it.
pub(super) fn pixels(distance: f64) -> String {
    match distance {
        ..10.0 => format!("{distance:.2} px"),
        ..100.0 => format!("{distance:.1} px"),
        ..1e6 => format!("{distance:.0} px"),
        _ => format!("{distance:.1e} px"),
    }
}

fn name(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn listed(items: Vec<String>, most: usize) -> String {
    let more = items.len().saturating_sub(most);
    let shown = items[..items.len() - more].join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

fn draws(places: impl IntoIterator<Item = usize>) -> String {
    let places = Vec::from_iter(BTreeSet::from_iter(places).iter().map(usize::to_string));
    format!("draw{} {}", if places.len() == 1 { "" } else { "s" }, listed(places, DRAWS_SHOWN))
}

fn amount(displacement: &Displacement) -> String {
    match displacement.effect {
        Effect::Moves => pixels(displacement.pixels),
        Effect::Vanishes => "vanishes".to_owned(),
        Effect::Appears => "appears".to_owned(),
        Effect::NotANumber => "NaN".to_owned(),
    }
}

fn runner_name(id: &str) -> &str {
    id.split(':').next().unwrap_or(id)
}

impl<'a> Cause<'a> {
    pub fn all(replay: &'a Replay) -> Vec<Self> {
        let key = |x: &'a Displacement| match &x.cause {
            Some(cause) => (&x.function, Some(&cause.text), None),
            None => (&x.function, x.message.as_ref(), Some(&x.file)),
        };
        let mut causes: Vec<Self> = Vec::new();
        for displacement in replay.differences.iter().chain(&replay.modelled) {
            match causes.iter_mut().find(|cause| key(cause.0[0]) == key(displacement)) {
                Some(cause) => cause.0.push(displacement),
                None => causes.push(Self(vec![displacement])),
            }
        }
        causes
    }

    pub fn worst(&self) -> &'a Displacement {
        self.0[0]
    }

    /// Whether no real compiler shows it.
    pub fn is_modelled(&self) -> bool {
        self.worst().evidence < Evidence::Compiler
    }

    /// Its file and its line.
    pub fn place(&self) -> String {
        let Displacement { file, line, .. } = self.worst();
        format!("{}{}", file.display(), line.map(|line| format!(":{line}")).unwrap_or_default())
    }

    pub fn headline(&self) -> String {
        let (may, s) = if self.is_modelled() { ("may ", "") } else { ("", "s") };
        let what = match self.worst().effect {
            Effect::Moves => format!("move{s} {}", pixels(self.worst().pixels)),
            Effect::Vanishes => format!("vanish{}", if self.is_modelled() { "" } else { "es" }),
            Effect::Appears => format!("appear{s} that should be clipped"),
            Effect::NotANumber => format!("become{s} NaN or infinite"),
        };
        format!("a vertex {may}{what}{}", if self.is_modelled() { " (modelled)" } else { "" })
    }

    /// All but the headline and the line's text, as labelled facts.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let worst @ Displacement { function, cause, message, viewport, .. } = self.worst();
        let mut seen = BTreeSet::new();
        let compiler = |x: &Displacement| match x.evidence {
            Evidence::Device => x.runner.clone(),
            _ => runner_name(&x.runner).to_owned(),
        };
        let on = self.0.iter().filter(|x| seen.insert(compiler(x))).map(|x| {
            let modelled = if x.evidence < Evidence::Compiler { ", modelled" } else { "" };
            format!("{} ({}{modelled})", x.runner, amount(x))
        });
        let mut facts = Vec::from_iter(cause.as_ref().map(|_| ("function", function.clone())));
        facts.push(("on", Vec::from_iter(on).join(", ")));
        facts.push(match cause {
            Some(cause) => {
                let [before, after] = [cause.pixels_before, cause.pixels_after].map(pixels);
                let change = match worst.effect {
                    Effect::Moves => format!("take it from {before} to {after}"),
                    _ => format!("put it back, to within {after}"),
                };
                (
                    "evidence",
                    match cause.other_lines {
                        0 => format!("fences on this line alone {change} on {}", cause.runner),
                        others => format!(
                            "with {} fenced, fences on this one {change} on {}",
                            counted(others, "other line"),
                            cause.runner
                        ),
                    },
                )
            }
            None => ("no line", message.clone().unwrap_or_default()),
        });
        let at = |pixel: Option<[f64; 2]>| {
            pixel.map_or("nowhere".to_owned(), |[x, y]| format!("at ({x:.2}, {y:.2})"))
        };
        facts.extend(worst.vertices.iter().find(|x| x.vertex == worst.vertex).map(|placed| {
            ("vertex", format!("belongs {}, and is {}", at(placed.right), at(placed.got)))
        }));
        let centre = worst.centre_pixels.filter(|_| worst.vertices.len() > 1).map(|centre| {
            format!(
                "; the centre of its {} vertices moves {}",
                worst.vertices.len(),
                pixels(centre)
            )
        });
        let ([width, height], centre) = (viewport, centre.unwrap_or_default());
        facts.push(("draw", format!("{}, in {width} by {height} px{centre}", worst.draw)));
        let mut files = BTreeSet::from([&worst.file]);
        let others = self.0.iter().filter(|x| files.insert(&x.file)).filter_map(|x| {
            let modelled = x.evidence < Evidence::Compiler && !self.is_modelled();
            let label = if modelled { " (modelled)" } else { "" };
            Some(format!("{}:{}{label}", name(&x.file), x.line?))
        });
        let others = Vec::from_iter(others);
        facts.extend((!others.is_empty()).then(|| ("also in", listed(others, FILES_SHOWN))));
        facts
    }
}

/// The columns of [`by_runner`].
pub(super) const COLUMNS: [&str; 6] = ["runner", "pass", "fail", "error", "skipped", "furthest"];

/// For each runner, how many draws had each verdict, by the worst that any of its variants gave.
pub(super) fn by_runner(replay: &Replay) -> Vec<Vec<String>> {
    let verdicts = [Verdict::Pass, Verdict::Fail, Verdict::Error, Verdict::Skipped];
    let mut runners: BTreeMap<&str, Vec<&ReplayedDraws>> = BTreeMap::new();
    for row in &replay.checked {
        runners.entry(runner_name(&row.runner)).or_default().push(row);
    }
    let line = |(runner, rows): (&str, Vec<&ReplayedDraws>)| {
        let mut worst = BTreeMap::new();
        for verdict in [Verdict::Skipped, Verdict::Pass, Verdict::Error, Verdict::Fail] {
            let own = rows.iter().filter(|row| row.verdict == verdict);
            worst.extend(own.flat_map(|row| &row.draws).map(|draw| (draw, verdict)));
        }
        let counts =
            verdicts.map(|verdict| match worst.values().filter(|x| **x == verdict).count() {
                0 => String::new(),
                count => count.to_string(),
            });
        let displaced = replay.differences.iter().find(|x| runner_name(&x.runner) == runner);
        let moved = || rows.iter().filter_map(|row| row.pixels).reduce(f64::max).map(pixels);
        let furthest = displaced.map(amount).or_else(moved).unwrap_or_default();
        [runner.to_owned()].into_iter().chain(counts).chain([furthest]).collect()
    };
    runners.into_iter().map(line).collect()
}

/// Draws that give no evidence, for one reason.
#[derive(Serialize)]
pub(super) struct Gap {
    /// What became of them.
    pub label: &'static str,
    pub text: String,
}

/// Every draw that some runner did not compare, by the reason, with errors first.
pub(super) fn gaps(replay: &Replay) -> Vec<Gap> {
    let runners = |rows: &[&ReplayedDraws]| {
        BTreeSet::from_iter(rows.iter().map(|row| runner_name(&row.runner).to_owned()))
    };
    let mut reasons: BTreeMap<_, Vec<&ReplayedDraws>> = BTreeMap::new();
    for row in &replay.checked {
        let Some(why) = &row.message else { continue };
        let is_unplayed = replay.not_replayed.iter().any(|draws| draws.reason == *why);
        let label = match row.verdict {
            Verdict::Error => "error",
            _ if is_unplayed => "not replayed",
            _ => "skipped",
        };
        reasons.entry((label, why)).or_default().push(row);
    }
    let everywhere = runners(&Vec::from_iter(&replay.checked));
    let gap = |((label, why), rows): ((_, &String), Vec<&ReplayedDraws>)| {
        let files = BTreeSet::from_iter(rows.iter().map(|row| name(&row.file)));
        let files = listed(Vec::from_iter(files), FILES_SHOWN);
        let on = Some(runners(&rows)).filter(|own| label == "error" || *own != everywhere);
        let on =
            on.map(|own| format!(" on {}", Vec::from_iter(own).join(", "))).unwrap_or_default();
        let draws = draws(rows.iter().flat_map(|row| row.draws.iter().copied()));
        let why = Vec::from_iter(why.split_whitespace()).join(" ");
        Gap { label, text: format!("{draws} ({files}){on}: {why:.300}") }
    };
    reasons.into_iter().map(gap).collect()
}

/// The verdict in a sentence, unless nothing moved and too little ran for that to be evidence.
pub(super) fn verdict(replay: &Replay, is_evidence: bool) -> Option<String> {
    let Replay { threshold, draws, compared_draws, .. } = *replay;
    let failed = replay.checked.iter().filter(|row| row.verdict == Verdict::Fail);
    let failed = BTreeSet::from_iter(failed.flat_map(|row| &row.draws)).len();
    let all = counted(draws, "draw");
    if failed > 0 {
        return Some(format!(
            "a vertex is over {threshold} px from its place in {failed} of {all}"
        ));
    }
    let warning = match replay.modelled.is_empty() {
        true => "",
        false => ". Fast-math allows what is marked as modelled, but no compiler here did it",
    };
    let rest = match draws - compared_draws {
        0 => all,
        rest => format!("{compared_draws} of {all}. Nothing is known of the other {rest}"),
    };
    is_evidence.then(|| format!("no vertex moves over {threshold} px in {rest}{warning}"))
}
