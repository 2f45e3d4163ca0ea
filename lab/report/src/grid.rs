//! The flavor-by-target overview that every report leads with.

use std::collections::{BTreeMap, HashSet};

use fp64_lab_results::{Cell, Results, Severity, Verdict};

/// The bits of a pair of `f32`.
const FULL_BITS: f64 = 48.0;

/// One flavor on one target, over all its probes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Square {
    /// The gravest verdict among its cells. It is skipped only if all are.
    pub verdict: Verdict,
    /// The fewest bits that a sweep kept, or that any probe kept where no sweep ran or one failed.
    pub bits: Option<f64>,
    /// Cells that failed or gave no answer.
    pub bad: usize,
    /// Cells that apply.
    pub total: usize,
    /// One of its cells fails the run.
    pub regressed: bool,
}

/// Every square of a run.
pub(crate) struct Grid<'a>(BTreeMap<(&'a str, &'a str), Square>);

impl<'a> Grid<'a> {
    /// Sums up the cells.
    pub fn new(results: &'a Results) -> Self {
        let regressions = results.findings_of(Severity::Regression);
        let regressed: HashSet<&str> =
            regressions.map(|finding| finding.subject.as_str()).collect();
        let sweeps = results.probes.iter().filter(|probe| probe.kind == "sweep");
        let sweeps: HashSet<&String> = sweeps.map(|probe| &probe.name).collect();
        let is_sweep = |cell: &Cell| sweeps.contains(&cell.probe);
        let square = |cells: Vec<&Cell>| {
            let count = |verdict| cells.iter().filter(|cell| cell.verdict == verdict).count();
            let gravest =
                [Verdict::Fail, Verdict::Error, Verdict::Pass].into_iter().find(|v| count(*v) > 0);
            // A probe that passes where the format itself tapers says nothing of the flavor's bits.
            let has_sweep = cells.iter().any(|cell| is_sweep(cell) && cell.bits.is_some());
            let telling = cells
                .iter()
                .filter(|cell| !has_sweep || is_sweep(cell) || cell.verdict == Verdict::Fail);
            Square {
                verdict: gravest.unwrap_or(Verdict::Skipped),
                bits: telling.filter_map(|cell| cell.bits).min_by(f64::total_cmp),
                bad: count(Verdict::Fail) + count(Verdict::Error),
                total: cells.len() - count(Verdict::Skipped),
                regressed: cells.iter().any(|cell| regressed.contains(&*cell.id().to_string())),
            }
        };
        let groups = results.groups().into_iter();
        let squares = groups.filter_map(|((subject, target), cells)| {
            Some(((subject.as_flavor()?, target), square(cells)))
        });
        Self(squares.collect())
    }

    /// The square of a flavor and a target's id, if the flavor was put to that target.
    pub fn square(&self, flavor: &'a str, target: &'a str) -> Option<&Square> {
        self.0.get(&(flavor, target))
    }

    /// Every square, with its flavor and its target's id.
    pub fn into_squares(self) -> impl Iterator<Item = ((&'a str, &'a str), Square)> {
        self.0.into_iter()
    }
}

impl Square {
    /// Its bits, as a percentage of what a pair of `f32` holds.
    pub fn percent(&self) -> u8 {
        (100.0 * self.bits.unwrap_or(0.0).min(FULL_BITS) / FULL_BITS) as u8
    }

    /// A few characters that read without colour, such as `46.9 ok` or `23.0 FAIL`.
    pub fn label(&self) -> String {
        let bits = self.bits.map(|bits| format!("{bits:.1} ")).unwrap_or_default();
        let word = match self.verdict {
            Verdict::Pass => "ok",
            Verdict::Fail => "FAIL",
            Verdict::Error => "ERROR",
            Verdict::Skipped => "skipped",
        };
        format!("{bits}{word}{}", if self.regressed { " !" } else { "" })
    }
}
