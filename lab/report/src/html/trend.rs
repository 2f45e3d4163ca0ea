//! How the grid moved over a series of runs.

use std::collections::{BTreeMap, HashMap};

use fp64_lab_results::join::predecessors;
use fp64_lab_results::{Results, Severity, Target, Verdict};
use serde::Serialize;

use super::overview::square_link;
use crate::grid::{Grid, Square};
use crate::order::distinct;

/// Squares that are drawn before the rest are only counted.
const LINES_SHOWN: usize = 60;

/// As much of a run as a trend needs, so that a year of them fits in memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Night {
    started: String,
    regressions: usize,
    /// Each flavor's digest.
    sources: BTreeMap<String, String>,
    targets: Vec<Target>,
    /// By flavor and target id.
    squares: HashMap<(String, String), Square>,
}

impl Night {
    /// Sums up a run.
    pub fn of(results: &Results) -> Self {
        let owned = |((flavor, target), square): ((&str, &str), _)| {
            ((flavor.to_owned(), target.to_owned()), square)
        };
        Self {
            started: results.started.clone(),
            regressions: results.findings_of(Severity::Regression).count(),
            sources: results.flavors.iter().map(|f| (f.name.clone(), f.digest.clone())).collect(),
            targets: results.targets.clone(),
            squares: Grid::new(results).into_squares().map(owned).collect(),
        }
    }

    /// What is not as it was the night before.
    fn changes_since(&self, before: &Self) -> Vec<String> {
        let edited = self
            .sources
            .iter()
            .filter(|(name, digest)| before.sources.get(*name).is_some_and(|was| was != *digest));
        let edits = edited.map(|(name, _)| format!("the source of {name} changed"));
        let pairs = predecessors(&before.targets, &self.targets).into_iter().zip(&self.targets);
        let upgrades = pairs.filter_map(|(old, new)| Some(new.changes_since(old?))).flatten();
        distinct(edits.chain(upgrades))
    }
}

#[derive(Serialize)]
pub(super) struct Trend {
    nights: Vec<Column>,
    lines: Vec<Line>,
    /// Squares that moved, drawn or not.
    moved: usize,
    steady: usize,
}

#[derive(Serialize)]
struct Column {
    started: String,
    regressions: usize,
    changes: Vec<String>,
}

/// One square over the nights.
#[derive(Serialize)]
struct Line {
    flavor: String,
    target: String,
    link: String,
    /// One for each night, unless it did not run then.
    points: Vec<Option<Point>>,
}

#[derive(Serialize)]
struct Point {
    label: String,
    verdict: Verdict,
    /// How much of its bar the bits fill.
    percent: u8,
}

impl Trend {
    /// The trend of this run's squares, if there is another run to set beside it.
    pub fn new(results: &Results, history: &[Night]) -> Option<Self> {
        let tonight = Night::of(results);
        let mut nights: Vec<&Night> = history.iter().filter(|night| **night != tonight).collect();
        if nights.is_empty() {
            return None;
        }
        nights.push(&tonight);
        nights.sort_by_key(|night| &night.started);

        let past: Vec<_> =
            nights.iter().map(|n| predecessors(&n.targets, &results.targets)).collect();
        let (mut lines, mut steady) = (Vec::new(), 0);
        for (column, flavor) in results.flavors.iter().map(|flavor| &flavor.name).enumerate() {
            for (row, target) in results.targets.iter().map(Target::id).enumerate() {
                let squares: Vec<Option<&Square>> = (nights.iter().zip(&past))
                    .map(|(night, past)| night.squares.get(&(flavor.clone(), past[row]?.id())))
                    .collect();
                let mut states = squares.iter().flatten().map(|s| (s.verdict, s.bits, s.bad));
                let Some(first) = states.next() else { continue };
                if states.all(|state| state == first) {
                    steady += 1;
                    continue;
                }
                let points = squares.into_iter().map(|square| square.map(Point::of)).collect();
                let link = square_link(column, row);
                lines.push(Line { flavor: flavor.clone(), target, link, points });
            }
        }
        lines.sort_by_key(|line| std::cmp::Reverse(line.swing()));
        let moved = lines.len();
        lines.truncate(LINES_SHOWN);

        let column = |(at, night): (usize, &&Night)| Column {
            started: night.started.clone(),
            regressions: night.regressions,
            changes: nights[..at]
                .last()
                .map(|before| night.changes_since(before))
                .unwrap_or_default(),
        };
        Some(Self { nights: nights.iter().enumerate().map(column).collect(), lines, moved, steady })
    }
}

impl Line {
    fn swing(&self) -> u8 {
        let percents = self.points.iter().flatten().map(|point| point.percent);
        percents.clone().max().unwrap_or(0) - percents.min().unwrap_or(0)
    }
}

impl Point {
    fn of(square: &Square) -> Self {
        Self { label: square.label(), verdict: square.verdict, percent: square.percent() }
    }
}
