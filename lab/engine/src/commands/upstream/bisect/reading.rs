//! What a cell is at one commit, and which end of a bisection that resembles.

use anyhow::{Result, bail};
use fp64_lab_results::{Cell, CodeCell, CostCell, Verdict};
use fp64_lab_snapshot::{Change, classify};
use fp64_lab_upstream::Mark;
use sha2::{Digest, Sha256};

/// A cell at one commit.
pub struct Reading {
    /// What it is, in a few words.
    pub summary: String,
    outcome: Outcome,
    /// Bits kept, or inlined size.
    amount: Option<f64>,
    exact: Exact,
}

/// How well a cell does, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Works,
    Fails,
    NoAnswer,
}

#[derive(PartialEq, Eq)]
enum Exact {
    Nothing,
    Digest(String),
    Code(String),
}

impl Reading {
    pub fn no_answer(why: impl AsRef<str>) -> Self {
        let summary = format!("has no answer: {}", why.as_ref());
        Self { summary, outcome: Outcome::NoAnswer, amount: None, exact: Exact::Nothing }
    }

    fn is_same_but_for_names(&self, other: &Self) -> bool {
        match (&self.exact, &other.exact) {
            (Exact::Code(own), Exact::Code(other)) => classify(own, other) == Change::RenamedOnly,
            (own, other) => own == other,
        }
    }
}

impl From<&Cell> for Reading {
    fn from(cell: &Cell) -> Self {
        let is_check = cell.subject.as_flavor().is_none();
        let outcome = match cell.verdict {
            Verdict::Pass => Outcome::Works,
            Verdict::Fail => Outcome::Fails,
            // To a check, a refusal is a difference like any other.
            Verdict::Error if is_check => Outcome::Fails,
            Verdict::Error | Verdict::Skipped => return Self::no_answer(cell.outcome()),
        };
        if is_check {
            let symptom = cell.cause.map(|cause| cause.to_string()).unwrap_or_default();
            let summary = cell.outcome();
            return Self { summary, outcome, amount: None, exact: Exact::Digest(symptom) };
        }
        let digest = cell.digest.clone().unwrap_or_default();
        let summary = format!("{} (results {digest:.8})", cell.outcome());
        Self { summary, outcome, amount: cell.bits, exact: Exact::Digest(digest) }
    }
}

impl From<&CodeCell> for Reading {
    fn from(cell: &CodeCell) -> Self {
        if cell.code.is_empty() {
            return Self::no_answer(cell.detail.as_deref().unwrap_or_default());
        }
        let (lines, digest) = (cell.code.lines().count(), hex::encode(Sha256::digest(&cell.code)));
        Self {
            summary: format!("has {lines} lines (code {digest:.8})"),
            outcome: Outcome::Works,
            amount: None,
            exact: Exact::Code(cell.code.clone()),
        }
    }
}

impl From<&CostCell> for Reading {
    fn from(cell: &CostCell) -> Self {
        Self {
            summary: format!("inlines to {} operations", cell.inlined_size),
            outcome: Outcome::Works,
            amount: Some(cell.inlined_size as f64),
            exact: Exact::Nothing,
        }
    }
}

/// The two ends of a bisection, which differ.
pub struct Ends {
    good: Reading,
    bad: Reading,
}

impl Ends {
    /// Checks that the good end is good and the bad end is bad, or with `may_improve` that they differ.
    pub fn new(good: Reading, bad: Reading, may_improve: bool) -> Result<Self> {
        if (good.outcome > bad.outcome && !may_improve) || good.outcome == Outcome::NoAnswer {
            bail!("--good is not good: the cell {}; at --bad it {}", good.summary, bad.summary);
        }
        if (good.outcome, good.amount, &good.exact) == (bad.outcome, bad.amount, &bad.exact) {
            bail!("--bad is not bad: at both ends the cell {}", good.summary);
        }
        Ok(Self { good, bad })
    }

    /// Goes by the coarsest difference between the ends, so that no lesser change gets the blame.
    pub fn mark(&self, reading: &Reading) -> Mark {
        let Self { good, bad } = self;
        if ![good.outcome, bad.outcome].contains(&reading.outcome) {
            return Mark::Skipped;
        }
        let is_good = match (good.amount, bad.amount, reading.amount) {
            _ if good.outcome != bad.outcome => reading.outcome == good.outcome,
            (Some(good), Some(bad), Some(now)) if good != bad => {
                now == good || (now - good).abs() < (now - bad).abs()
            }
            _ if !good.is_same_but_for_names(bad) => good.is_same_but_for_names(reading),
            _ => good.exact == reading.exact,
        };
        if is_good { Mark::Good } else { Mark::Bad }
    }
}
