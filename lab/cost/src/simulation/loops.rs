//! Whether FXC keeps a loop or unrolls it.
//!
//! It first makes a trial run, to see whether the loop is *literal*: whether constants alone end it,
//! and soon. Then it compiles the body once, as a loop. If that fails, it unrolls.

use super::code::{CodeMark, Nesting};
use super::flow::Flow;
use super::machine::{Finding, Machine, Onward, Stop};
use super::memory::Join;
use super::program::{Jump, Loop, Place};
use super::value::{UNSURE, VARYING, Value};
use super::watch::{Force, Unrolled, Watch};
use super::{Change, UnrollReason};
use crate::FxcLimit;

/// The most turns of a literal loop.
const MOST_LITERAL_TURNS: u64 = 253;
/// FXC gives up on unrolling after this many turns (X3511).
const MOST_TURNS: u64 = 1024;
/// The turns that show a loop to have no end, if no way out of it depends on a counter.
const FEW_TURNS: u64 = 4;
/// After this many steps no more trial runs go past their first turn.
const MOST_STEPS_WITH_TRIALS: u64 = 2_000_000;
/// FXC gives up on unrolling a loop that is not literal at about this size.
const LARGEST_UNROLLED: u64 = 1 << 16;

/// The state before a loop, to which a failed attempt goes back.
pub(super) struct Start {
    pub memory: usize,
    code: CodeMark,
    lists: [usize; 5],
    joins: [Join; 4],
    pub flow: Flow,
    nesting: Nesting,
    watch: Watch,
}

/// How running a loop turn by turn ended.
enum Turns {
    /// After this many whole ones.
    Ended(u64),
    /// Perhaps with a jump that is the reason.
    Endless(Option<Place>),
}

/// What the trial run showed.
#[derive(Default)]
pub(super) struct Trial {
    /// Its turns, if it is literal.
    pub turns: Option<u64>,
    /// The values that it left in the variables that it changed.
    pub changes: Vec<(usize, Value)>,
    pub watch: Watch,
    is_cut_short: bool,
}

impl Machine<'_> {
    pub fn run_loop(&mut self, each: &Loop, place: Place) -> Onward {
        let lacked = self.lacks_derivatives;
        self.lacks_derivatives |= self.is_angle() && each.has_jump;
        let start = self.start();
        let onward = self.compile_loop(each, place, &start);
        self.lacks_derivatives = lacked;
        let onward = onward?;
        let inner = std::mem::replace(&mut self.watch, start.watch);
        let outer = &mut self.watch;
        inner.derivative.into_iter().for_each(|derivative| outer.note_derivative(derivative));
        outer.inner_write = outer.inner_write.or(inner.inner_write);
        outer.is_costly = true;
        let returned = self.flow.taken[Jump::Return as usize].filter(|_| self.frame.depth > 1);
        if let Some(taken) = returned.filter(|_| inner.divergent_jump.is_some())
            && taken.taint & VARYING != 0
            && outer.call_depth == self.frame.depth
        {
            outer.note_divergent(taken.place, taken.taint);
        }
        Ok(onward)
    }

    fn compile_loop(&mut self, each: &Loop, place: Place, start: &Start) -> Onward {
        let program = self.setting.program;
        let keeps =
            |change: &_| matches!(change, Change::KeepRolled(site) if *site == program.site(place));
        let must_keep =
            self.setting.excused.contains(&place) || self.setting.changes.iter().any(keeps);
        let mut trial = Trial::default();
        let kept = self.trial(each, place, start).and_then(|found| {
            trial = found;
            self.keep(each, place, start, &trial)
        });
        let force = match kept {
            Ok(onward) => match self.force(each, start, &trial).filter(|_| !must_keep) {
                Some(force) => force,
                None => return Ok(onward),
            },
            Err(Stop::Unaddressable(write)) if must_keep => return Err(Stop::Excuse(write)),
            Err(Stop::Unaddressable(write)) => {
                Force { reason: UnrollReason::ComponentWrite, construct: Some(write), cause: None }
            }
            Err(stop) => return Err(stop),
        };
        self.needs_no_attributes |= self.setting.has_attributes
            && each.has_derivative
            && force.reason != UnrollReason::Chosen;
        let most =
            if self.watch.is_uncounted && trial.turns.is_none() { FEW_TURNS } else { MOST_TURNS };
        self.go_back(start);
        self.unroll(each, place, start, force, most)
    }

    /// Why a loop that has just been compiled as one is unrolled after all.
    fn force(&self, each: &Loop, start: &Start, trial: &Trial) -> Option<Force> {
        let is_marked = self.setting.has_attributes && each.has_derivative;
        let seen = if trial.turns.is_some() { &trial.watch } else { &self.watch };
        // Inside a loop that it keeps, FXC never unrolls for a derivative.
        let by_derivative =
            seen.by_derivative.filter(|_| !is_marked && start.watch.outermost_kept.is_none());
        let by_inner =
            self.watch.inner_write.filter(|_| trial.turns.is_none() && !trial.is_cut_short);
        let by_inner = by_inner.map(|write| Force {
            reason: UnrollReason::InnerLoop,
            construct: Some(write),
            cause: None,
        });
        // Unrolling pays if it leaves plain arithmetic, or makes the indices of local arrays constant.
        let is_worth =
            self.is_angle() && !seen.indexes_array && (!seen.is_costly || self.watch.indexes_array);
        let is_chosen = !is_marked && trial.turns.is_some_and(|turns| turns <= 1 || is_worth);
        let chosen = Force { reason: UnrollReason::Chosen, construct: None, cause: None };
        let chosen = is_chosen.then_some(chosen);
        if self.is_angle() {
            chosen.or(by_derivative).or(by_inner)
        } else {
            by_derivative.or(by_inner).or(chosen)
        }
    }

    fn start(&self) -> Start {
        Start {
            memory: self.memory.mark(),
            code: self.code.mark(),
            lists: [
                self.findings.len(),
                self.inlined.len(),
                self.unrolled.len(),
                self.sharing.barriers.len(),
                self.sharing.derivatives.len(),
            ],
            joins: self.joins.clone(),
            flow: self.flow,
            nesting: self.code.nesting,
            watch: self.watch.clone(),
        }
    }

    pub fn go_back(&mut self, start: &Start) {
        self.memory.forget(start.memory);
        self.code.forget(start.code);
        let [findings, inlined, unrolled, barriers, derivatives] = start.lists;
        self.findings.truncate(findings);
        self.inlined.truncate(inlined);
        self.unrolled.truncate(unrolled);
        self.sharing.barriers.truncate(barriers);
        self.sharing.derivatives.truncate(derivatives);
        (self.flow, self.code.nesting) = (start.flow, start.nesting);
        self.joins.clone_from(&start.joins);
    }

    /// Starts one attempt at a loop.
    pub fn enter(&mut self, start: &Start) {
        self.flow = Flow { loop_taint: 0, ..start.flow.inside(&mut self.code) };
        self.joins[Jump::Break as usize] = Join::default();
        let entry = self.flow.divergence.map(|it| (UnrollReason::DivergentEntry, it.place));
        self.watch = Watch {
            call_depth: self.frame.depth,
            branches: self.code.nesting.branches,
            outermost_kept: start.watch.outermost_kept,
            kept_loop: start.watch.kept_loop,
            divergence: entry,
            ..Watch::default()
        };
    }

    /// Ends an attempt, and says whether any path goes on from the loop.
    pub fn leave_loop(&mut self, start: &Start) -> bool {
        self.joins[Jump::Continue as usize].clone_from(&start.joins[Jump::Continue as usize]);
        self.code.nesting = start.nesting;
        self.leave(Jump::Break, start.joins[Jump::Break as usize].clone(), start.flow)
    }

    /// Runs one turn, and says whether another follows.
    pub fn turn(&mut self, each: &Loop) -> Onward {
        const CONTINUE: usize = Jump::Continue as usize;
        self.joins[CONTINUE] = Join::default();
        let reaches_end = self.run(&each.body)?;
        if reaches_end {
            self.arrive(Jump::Continue);
        }
        let goes_on = self.flow.taken[CONTINUE].take().is_some() || reaches_end;
        std::mem::take(&mut self.joins[CONTINUE]).finish(&mut self.memory);
        if goes_on { self.run(&each.continuing) } else { Ok(false) }
    }

    fn trial(&mut self, each: &Loop, place: Place, start: &Start) -> Result<Trial, Stop> {
        self.enter(start);
        let mut trial = Trial::default();
        for turn in 0..=MOST_LITERAL_TURNS {
            let goes_on = self.turn(each)?;
            let [returned, broke, ..] = self.flow.taken.map(|taken| taken.is_some());
            if (goes_on && (returned || broke)) || (returned && broke) {
                break;
            }
            if let Some(fault) = self.watch.fault.take()
                && !self.setting.excused.contains(&fault.place)
            {
                return Err(Stop::Refused(Finding { cause: Some(place), ..fault }));
            }
            if !goes_on {
                trial.turns = Some(turn);
                self.leave_loop(start);
                break;
            }
            if self.steps > MOST_STEPS_WITH_TRIALS {
                (trial.is_cut_short, self.is_partial) = (true, true);
                break;
            }
        }
        let changed = self.memory.changes_since(start.memory).into_iter();
        trial.changes = changed.map(|(slot, _)| (slot, self.memory.slots[slot].clone())).collect();
        trial.watch = std::mem::take(&mut self.watch);
        self.go_back(start);
        Ok(trial)
    }

    fn unroll(
        &mut self,
        each: &Loop,
        place: Place,
        start: &Start,
        force: Force,
        most: u64,
    ) -> Onward {
        self.enter(start);
        self.watch.is_unrolling = true;
        let before = self.code.size();
        let turns = match self.unrolled_turns(each, most)? {
            Turns::Ended(turns) => turns,
            Turns::Endless(_) if self.flow.loop_taint & UNSURE != 0 => {
                return Err(Stop::Excuse(place));
            }
            Turns::Endless(jump) => {
                let function = self.setting.program.site(place).function;
                let limit = match jump {
                    Some(_) => FxcLimit::ReturnInUnrolled,
                    None => FxcLimit::CannotUnroll(function),
                };
                return Err(Stop::Refused(Finding {
                    limit,
                    place,
                    cause: jump.or(force.construct),
                }));
            }
        };
        // In ANGLE's HLSL, the need to unroll does not pass to the loops around this one.
        if matches!(force.reason, UnrollReason::ComponentWrite | UnrollReason::InnerLoop)
            && !self.is_angle()
        {
            self.watch.inner_write = force.construct;
        }
        self.unrolled.push(Unrolled { place, turns, force, size: self.code.size() - before });
        Ok(self.leave_loop(start))
    }

    fn unrolled_turns(&mut self, each: &Loop, most: u64) -> Result<Turns, Stop> {
        let (size_before, mut has_broken) = (self.code.size(), false);
        for turn in 0..=most {
            let goes_on = match self.turn(each) {
                // A counter that steps after a `break` is no longer a constant.
                Err(Stop::Unaddressable(_))
                    if has_broken && self.watch.outermost_kept.is_none() =>
                {
                    break;
                }
                other => other?,
            };
            let fault = self.watch.fault.take();
            // FXC takes an index that is out of bounds to mean that the loop has ended.
            if goes_on
                && self.is_angle()
                && fault.is_some_and(|it| it.limit == FxcLimit::OutOfBounds)
            {
                self.arrive(Jump::Break);
                return Ok(Turns::Ended(turn));
            }
            if !goes_on {
                return Ok(Turns::Ended(turn));
            }
            // naga ends a loop by a `break`, which FXC does not trust once some paths have returned.
            let returned = self.flow.taken[Jump::Return as usize];
            if let Some(taken) = returned.filter(|_| !self.is_angle()) {
                return Ok(Turns::Endless(Some(taken.place)));
            }
            if self.flow.taken[Jump::Break as usize].is_some() {
                (self.flow, has_broken) = (self.flow.inside(&mut self.code), true);
                self.flow.taken[Jump::Return as usize] = returned;
                if self.code.size() - size_before > LARGEST_UNROLLED {
                    break;
                }
            }
        }
        Ok(Turns::Endless(None))
    }
}
