//! Compiles a loop as a loop: its body once, with nothing known of the variables that it changes.

use rustc_hash::FxHashMap;

use super::code::Role;
use super::loops::{Start, Trial};
use super::machine::{Machine, Onward};
use super::program::{Action, Jump, Loop, Place};
use super::value::{CARRIED, COUNTED, FORGOTTEN, NO_NODE, Node, Scalar, Taint, VARYING, Value};
use crate::{FxcLimit, OpClass};

/// Stands, until the loop has its nodes, for the value that a scalar has as a turn starts.
const CHANGING: Node = Node::MAX;

/// The values of variables as a turn starts, by slot.
type Carried = FxHashMap<usize, Value>;

/// Marks the scalars of `start` that differ from those of `end` as changing. Says if that is news.
fn widen(start: &mut Value, end: &Value) -> bool {
    let mut is_news = false;
    *start = start.zip(end, &mut |start, end| {
        if start == end {
            return start;
        }
        let is_counted = start.node != CHANGING && start.is_bounded() && end.is_bounded();
        let counted = if is_counted { COUNTED } else { start.taint & COUNTED };
        let widened =
            Scalar::unknown(CHANGING, ((start.taint | end.taint) & !COUNTED) | CARRIED | counted);
        is_news |= widened != start;
        widened
    });
    is_news
}

impl Machine<'_> {
    pub fn keep(&mut self, each: &Loop, place: Place, start: &Start, trial: &Trial) -> Onward {
        let mut carried = Carried::default();
        for (slot, end) in &trial.changes {
            widen(carried.entry(*slot).or_insert_with(|| self.memory.slots[*slot].clone()), end);
        }
        let mut divergence = trial.watch.divergent_jump;
        let (header, merges) = loop {
            self.enter(start);
            let header = self.code.emit(Some(OpClass::Loop), 0, Role::Plain);
            self.code.add_use(header, self.flow.control);
            self.code.nesting.loops += 1;
            self.watch.outermost_kept.get_or_insert(header);
            (self.flow.control, self.watch.kept_loop) = (header, header);
            self.flow.outer_divergence = divergence.or(self.flow.outer_divergence);
            let taint = if divergence.is_some() { VARYING } else { 0 };
            let merges: Vec<_> = carried
                .iter()
                .map(|(slot, value)| self.carry(*slot, value, header, taint))
                .collect();
            let mark = self.memory.mark();
            let mut is_news = false;
            if self.turn(each)? {
                for (slot, before) in self.memory.changes_since(mark) {
                    is_news |=
                        widen(carried.entry(slot).or_insert(before), &self.memory.slots[slot]);
                }
            }
            is_news |= divergence.is_none() && self.watch.divergent_jump.is_some();
            if !is_news {
                break (header, merges);
            }
            divergence = divergence.or(self.watch.divergent_jump);
            self.go_back(start);
        };
        for (slot, merge) in merges {
            self.code.use_value(merge, &self.memory.slots[slot]);
        }
        let [returned, broke, ..] = self.flow.taken;
        for exit in [returned, broke].into_iter().flatten() {
            self.code.add_use(header, exit.control);
        }
        self.code.add_use(header, self.joins[Jump::Break as usize].control);
        self.watch.is_uncounted = self.joins[Jump::Break as usize].taint & COUNTED == 0;
        if returned.is_none() && broke.is_none() {
            // naga's loops all end, after 2^64 turns. glslang leaves out the test of a loop whose
            // every turn discards.
            let discards = each.body.last().is_some_and(|last| last.action == Action::Discard);
            if self.is_angle() && !discards {
                self.refuse(FxcLimit::EndlessLoop, place, None);
            }
            self.arrive(Jump::Break);
        }
        if let Some(taken) = self.flow.taken[Jump::Return as usize].as_mut()
            && self.frame.depth == 1
            && taken.taint & VARYING != 0
        {
            taken.taint = (taken.taint & !VARYING) | FORGOTTEN;
        }
        let onward = self.leave_loop(start);
        if trial.turns.is_some() {
            trial.changes.iter().for_each(|(slot, end)| self.recall(*slot, end));
        }
        Ok(onward)
    }

    /// Gives a variable its value as a turn starts. Gives its slot, and the node of that value.
    fn carry(&mut self, slot: usize, value: &Value, header: Node, taint: Taint) -> (usize, Node) {
        let merge = self.code.emit(None, 0, Role::Merge);
        self.code.add_use(merge, header);
        self.code.use_value(merge, &self.memory.slots[slot]);
        let mut width: u8 = 0;
        let value = value.zip(value, &mut |scalar, _| match scalar.node {
            CHANGING => {
                width = width.saturating_add(1);
                Scalar::unknown(merge, scalar.taint | taint)
            }
            _ => scalar,
        });
        self.code.operations[merge as usize].width = width;
        self.memory.write(slot, value);
        (slot, merge)
    }

    /// FXC remembers the ranges that a literal loop's trial run ended with.
    fn recall(&mut self, slot: usize, end: &Value) {
        let known = self.memory.slots[slot].zip(end, &mut |now, end| match (now.node, end.node) {
            (_, NO_NODE) => end,
            (NO_NODE, _) => now,
            (node, _) => Scalar { node, ..end },
        });
        self.memory.write(slot, known);
    }
}
