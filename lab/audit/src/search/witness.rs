//! Shrinks a finding's input, and runs one that was written down.

use fp64_lab_evaluator::ir::Type;
use fp64_lab_source::Diagnostic;

use super::sheet::MAX_SCALARS;
use super::{Case, Found, Measure, Replay, Search, Sheet};
use crate::inputs::Style;
use crate::outcome::{Verdict, Witness};
use crate::trace::{Port, Tracer};

impl Search<'_> {
    /// The simplest input that was found to show a finding. Its `replay` is a [`Replay`].
    pub fn witness(&self, found: &Found) -> Witness {
        let rewritten = self.model.apply(&[&found.rewrite]);
        let rewritten = Tracer::new(&rewritten);
        let mut case = Case::new(&self.tracer, &self.inputs, found.lane, |_, _| None);
        let is_free = |port: &Port| {
            let (_, reader) = case.read[port];
            self.inputs.ty(reader) == Type::F32
                && self.inputs.fixed(*port, reader).is_none()
                && self.inputs.given(found.lane, *port, reader).is_none()
                && self.inputs.guard(found.lane, reader).is_none()
        };
        let ports = self.sheet(found, &case).ports().into_iter().filter(is_free);
        // A long sum needs all of its terms.
        let is_shrunk = !self.is_sparse(&found.rewrite) && found.lane.style != Style::Series;
        let ports: Vec<Port> = ports.take(if is_shrunk { MAX_SCALARS } else { 0 }).collect();
        let enough = match found.verdict {
            Verdict::Broken if found.bits_lost > self.measure.tolerated() => {
                (found.bits_lost - 2.0).max(self.measure.tolerated().next_up())
            }
            _ => found.bits_lost.floor(),
        };
        for port in ports {
            let Some(&(bits, _)) = case.read.get(&port) else { continue };
            let tries = simpler(bits as u32).map(|simple| {
                Case::new(&self.tracer, &self.inputs, found.lane, |other, _| {
                    if other == port { Some(simple.into()) } else { Some(case.read.get(&other)?.0) }
                })
            });
            let still_shows = |tried: &Case| {
                self.is_valid(tried)
                    && self.measure.bits_lost(tried, &tried.rerun(&rewritten)) >= enough
            };
            case = { tries }.find(still_shows).unwrap_or(case);
        }
        self.write_down(found, &case, &rewritten)
    }

    /// The finding and the witness that a replay names.
    pub fn replay(&mut self, replay: &Replay) -> Result<(Found, Witness), Diagnostic> {
        let at = self.program.operations().nth(replay.operation);
        let rewrite = at.and_then(|(at, _)| self.model.rewrite(at, replay.rule, replay.variant));
        let found = rewrite.and_then(|rewrite| self.judge(rewrite));
        let found = found.ok_or_else(Replay::stale)?;
        let given = |port, reader| replay.input(&self.inputs, port, reader);
        let case = Case::new(&self.tracer, &self.inputs, found.lane, given);
        replay.check_inputs(self.unit, &self.inputs, &case)?;
        let witness =
            self.write_down(&found, &case, &Tracer::new(&self.model.apply(&[&found.rewrite])));
        Ok((found, witness))
    }

    /// A library's claim holds only for pairs whose low word is below the high word's last place.
    fn is_valid(&self, case: &Case) -> bool {
        let is_argument = |port: &Port| self.inputs.is_argument(*port);
        let arguments = case.read.iter().filter(|(port, _)| is_argument(port));
        let words: Vec<f32> =
            arguments.map(|(_, &(bits, _))| f32::from_bits(bits as u32)).collect();
        matches!(self.measure, Measure::Scalars)
            || words.as_chunks().0.iter().all(|&[high, low]| high + low == high)
    }

    fn sheet<'a>(&'a self, found: &Found, case: &'a Case) -> Sheet<'a> {
        Sheet { unit: self.unit, inputs: &self.inputs, case, at: found.rewrite.at }
    }

    fn write_down(&self, found: &Found, case: &Case, rewritten: &Tracer) -> Witness {
        let (rewrite, wrong) = (&found.rewrite, case.rerun(rewritten));
        let text = format!("{}: {}", rewrite.rule, self.model.describe(rewrite));
        let (replay, is_harmful) = (Replay::of_rewrite(rewrite), found.verdict == Verdict::Broken);
        let witness =
            self.sheet(found, case).witness(replay, text, &case.strict, &wrong, is_harmful);
        Witness { bits_lost: self.measure.bits_lost(case, &wrong).floor(), ..witness }
    }
}

/// Floats that are simpler than this one, the simplest first.
fn simpler(bits: u32) -> impl Iterator<Item = u32> {
    let shortened = [23, 22, 20, 16, 12, 8].map(|dropped| bits >> dropped << dropped);
    let either_sign = shortened.into_iter().flat_map(|short| [short << 1 >> 1, short]);
    [0, 1_f32.to_bits()].into_iter().chain(either_sign).take_while(move |&other| other != bits)
}
