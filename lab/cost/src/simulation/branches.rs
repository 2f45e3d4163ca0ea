//! Runs branches, switches and jumps.

use super::code::Role;
use super::flow::{Divergence, Flow, Taken};
use super::machine::{Machine, Onward};
use super::memory::Join;
use super::program::{If, Jump, Place, Switch};
use super::read::OUTSIDE;
use super::value::{FORGOTTEN, Scalar, UNSURE, VARYING, may_be_known};
use crate::{FxcLimit, OpClass};

impl Machine<'_> {
    /// Brings the present path to the target of a jump.
    pub fn arrive(&mut self, jump: Jump) -> Taken {
        let (control, taint) = (self.flow.deciders(&mut self.code), self.flow.taint_for(jump));
        self.joins[jump as usize].arrive(&mut self.memory, &mut self.code, control, taint);
        Taken { place: Place::default(), control, taint }
    }

    pub fn jump(&mut self, jump: Jump, place: Place) {
        let mut taken = Taken { place, ..self.arrive(jump) };
        if jump == Jump::Return && taken.taint & FORGOTTEN != 0 {
            taken.taint |= VARYING;
        }
        if jump == Jump::Return && self.frame.depth == 1 {
            self.code.keep(taken.control);
        }
        self.note_jump(jump, place);
        let mut jumped = Flow::default();
        jumped.taken[jump as usize] = Some(taken);
        self.flow.take_from(&jumped);
    }

    /// Emits a branch on a value, and gives the flow inside it.
    fn fork(&mut self, on: Scalar, place: Place) -> Flow {
        let node = self.code.emit(Some(OpClass::Branch), 0, Role::Plain);
        self.code.add_use(node, on.node);
        self.code.add_use(node, self.flow.control);
        self.watch.is_costly = true;
        self.deepest = self.deepest.max(Some((self.code.nesting.branches, place)));
        self.sharing.note_branch(on.taint);
        let taint = if may_be_known(on.taint) { on.taint } else { on.taint & !UNSURE };
        self.flow.under(node, taint, place)
    }

    /// Runs each of some paths from the present state, and merges those that go on.
    fn paths<T>(
        &mut self,
        inside: Flow,
        paths: impl IntoIterator<Item = T>,
        run: impl Fn(&mut Self, T) -> Onward,
    ) -> Onward {
        let (mut after, mut join, nesting) = (self.flow, Join::default(), self.code.nesting);
        self.code.nesting.branches += 1;
        let mut mark = self.memory.mark();
        for path in paths {
            self.memory.restore(mark);
            (self.flow, mark) = (inside, self.memory.mark());
            if run(self, path)? {
                let taint = inside.loop_taint;
                join.arrive(&mut self.memory, &mut self.code, inside.control, taint);
            }
            after.take_from(&self.flow);
        }
        (self.flow, self.code.nesting) = (after, nesting);
        Ok(join.finish(&mut self.memory))
    }

    pub fn branch(&mut self, branch: &If, place: Place) -> Onward {
        let condition = self.get(branch.condition).scalar();
        self.visited += 1;
        if let Some(known) = condition.number() {
            return self.run(&branch.arms[usize::from(known == 0.0)]);
        }
        let (inside, nesting) = (self.fork(condition, place), self.code.nesting);
        self.code.nesting.is_flattened |= branch.has_derivative_loop && self.setting.has_attributes;
        // Unlike a `break`, the loop's own test leaves no mark on the next turn.
        let was_unrolling = self.watch.is_unrolling;
        self.watch.is_unrolling &= !branch.is_loop_test;
        let onward = self.paths(inside, &branch.arms, |machine, arm| machine.run(arm));
        self.watch.is_unrolling = was_unrolling;
        self.code.nesting = nesting;
        onward
    }

    pub fn switch(&mut self, switch: &Switch, place: Place) -> Onward {
        let Switch { selector, cases, open_case, continues } = switch;
        // naga writes a switch with one body as a loop that runs once.
        let is_plain_block =
            !self.is_angle() && switch.reached(Scalar::unknown(OUTSIDE, 0)).len() == 1;
        if let Some(discard) = open_case.filter(|_| !is_plain_block) {
            self.refuse(FxcLimit::OpenCase, discard, Some(place));
        }
        if let Some(jump) = continues.filter(|_| self.is_angle()) {
            self.refuse(FxcLimit::ContinueInSwitch, jump, Some(place));
        }
        let (selector, outside) = (self.get(*selector).scalar(), self.flow);
        let outer_join = std::mem::take(&mut self.joins[Jump::LeaveSwitch as usize]);
        self.visited += cases.len() as u64;
        self.flow = outside.inside(&mut self.code);
        if !is_plain_block {
            self.flow.outer_divergence = self.flow.divergence.take().or(outside.outer_divergence);
        }
        let run_case = |machine: &mut Self, first: usize| {
            let chain = std::iter::successors(Some(first), |index| cases[*index].next);
            for index in chain.take(cases.len()) {
                if !machine.run(&cases[index].body)? {
                    return Ok(false);
                }
            }
            machine.arrive(Jump::LeaveSwitch);
            Ok(false)
        };
        let reached = switch.reached(selector);
        if let [only] = reached[..] {
            run_case(self, only)?;
        } else {
            let mut inside = self.fork(selector, place);
            for _ in cases.iter().skip(1).flat_map(|case| &case.values).skip(1) {
                let test = self.code.emit(Some(OpClass::Branch), 0, Role::Plain);
                self.code.add_use(inside.control, test);
            }
            let own = inside.divergence.take();
            let own = own.map(|own| Divergence { is_return_or_switch: true, ..own });
            inside.outer_divergence = own.or(inside.outer_divergence);
            self.paths(inside, reached, run_case)?;
        }
        Ok(self.leave(Jump::LeaveSwitch, outer_join, outside))
    }

    /// Ends the construct that `jump` leaves, and says whether any path goes on from it.
    pub fn leave(&mut self, jump: Jump, outer_join: Join, outside: Flow) -> bool {
        let mut inside = std::mem::replace(&mut self.flow, outside);
        inside.taken[jump as usize] = None;
        self.flow.take_from(&inside);
        std::mem::replace(&mut self.joins[jump as usize], outer_join).finish(&mut self.memory)
    }
}
