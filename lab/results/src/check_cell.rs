//! The cells that `check` fills: one for each function of a shader, or of a known fault, on a target.

use crate::{Cause, Cell, CellId, Checked, Difference, Record, Severity, Symptom, Verdict};

/// A tool's whole message is in the cell's difference.
const MESSAGE_CHARACTERS: usize = 200;

impl Cell {
    /// The cell of one row of a check, with that row's difference if it has one.
    pub fn of_check(id: CellId, row: &Checked, difference: Option<&Difference>) -> Self {
        let cause = match difference.map(|found| found.symptom) {
            Some(Symptom::WrongValue) => None,
            Some(Symptom::Refused) => Some(Cause::Refused),
            Some(Symptom::Crashed) => Some(Cause::Crashed),
            Some(Symptom::TimedOut) => Some(Cause::TimedOut),
            None if row.verdict == Verdict::Pass => None,
            None if row.inputs + row.left_out > 0 => Some(Cause::NotCovered),
            None => Some(Cause::Unsupported),
        };
        Self {
            verdict: cause.map_or(row.verdict, Cause::verdict),
            judged: row.inputs,
            cause,
            message: difference.map(describe).or_else(|| row.message.clone()),
            difference: difference.cloned().map(Box::new),
            ..Self::without_answer(id, Cause::NotCovered, "")
        }
    }

    /// The cell of a known refusal that `translator` does not make. Nothing ran, as no reference can.
    pub fn accepted(id: CellId, translator: &str) -> Self {
        let message = format!("is accepted by {translator}, though no value was compared");
        let blank = Self::without_answer(id, Cause::NotCovered, message);
        Self { verdict: Verdict::Pass, cause: None, ..blank }
    }

    /// How the cell of a check differs from its record. No symptom excuses another.
    pub(crate) fn compare_check(&self, was: &Record) -> Option<(Severity, String)> {
        use Severity::{Improvement, Regression, Reported};
        use Verdict::{Error, Fail, Pass, Skipped};
        let is_fault = self.subject.as_fault().is_some();
        let (severity, lead) = match (was.verdict, self.verdict) {
            (Pass, Pass) | (Fail, Fail) | (Skipped, Skipped) => return None,
            (Error, Error) if was.cause == self.cause => return None,
            (Fail | Error, Pass) if is_fault => (Improvement, "the fault is gone: it "),
            (Pass, Fail | Error) if is_fault => (Regression, "the fault is back: it "),
            // A fault that still shows, in whatever way, is what the suite expects.
            _ if is_fault => (Reported, ""),
            (_, Pass) => (Improvement, ""),
            _ => (Regression, ""),
        };
        let before = match (was.verdict, was.cause) {
            (Pass, _) => "passed",
            (Fail, _) => "gave a wrong value",
            (Skipped, _) => "was skipped",
            (Error, Some(Cause::Refused)) => "was refused",
            (Error, Some(Cause::Crashed)) => "crashed a tool",
            (Error, Some(Cause::TimedOut)) => "timed out",
            (Error, _) => "gave no answer",
        };
        let skipped = if self.verdict == Skipped { "is skipped: " } else { "" };
        Some((severity, format!("{lead}{skipped}{}; it {before}", self.outcome())))
    }
}

fn describe(Difference { symptom, message, blame, .. }: &Difference) -> String {
    let what = match symptom {
        Symptom::WrongValue => "gives a wrong value",
        Symptom::Refused => "is refused",
        Symptom::Crashed => "crashes a tool",
        Symptom::TimedOut => "passes the time limit",
    };
    let said = message.iter().map(|message| {
        let line = Vec::from_iter(message.split_whitespace()).join(" ");
        format!(": {}", String::from_iter(line.chars().take(MESSAGE_CHARACTERS)))
    });
    format!("{what} (at fault: {blame}){}", String::from_iter(said))
}
