//! Memory that invocations share, with FXC's checks of barriers and races.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Role;
use super::machine::{Finding, Machine};
use super::program::{Computation, Effect, Operand, Place, Space};
use super::value::{
    CARRIED, Node, Pointer, SHARED, Scalar, Taint, UNSET, VARYING, Value, WRITABLE,
};
use crate::fxc::FXC_MAX_WORKGROUP_BYTES;
use crate::{FxcLimit, OpClass};

/// A variable's slot, with the first index into it if that is known.
type Part = (usize, Option<u32>);

fn part(pointer: &Pointer) -> Part {
    (pointer.slot, pointer.path.first().and_then(|(index, _)| *index))
}

fn overlap(first: Part, second: Part) -> bool {
    first.0 == second.0 && first.1.zip(second.1).is_none_or(|(first, second)| first == second)
}

/// What has been done to workgroup memory.
#[derive(Default)]
pub(super) struct Sharing {
    /// What has been written since the last barrier.
    written: FxHashSet<Part>,
    /// The reads since the last barrier that were taken to be uniform.
    trusted: FxHashSet<(Part, Place)>,
    /// The reads that a later write proved not to be.
    pub racing: FxHashSet<Place>,
    /// Whether a branch has depended on a read that was taken to be uniform.
    pub has_trusted_branch: bool,
    /// The barriers that some invocations miss, each with the first node that can run after it.
    /// FXC drops such a barrier if no read of workgroup memory follows.
    pub barriers: Vec<(Finding, Node)>,
    /// The derivatives that depend on writable memory.
    pub derivatives: Vec<(Node, Place)>,
    /// The first branch on writable memory under which a pixel may have been discarded.
    pub discarded_since: Option<Node>,
    /// The bytes of each variable that has been used, with its first use.
    used: FxHashMap<usize, (u64, Place)>,
}

impl Sharing {
    /// The workgroup memory that has been read.
    pub fn bytes(&self) -> u64 {
        self.used.values().fold(0, |sum, (bytes, _)| sum.saturating_add(*bytes))
    }

    pub fn note_branch(&mut self, taint: Taint) {
        self.has_trusted_branch |= taint & (SHARED | VARYING) == SHARED;
    }

    fn note_write(&mut self, written: Part) {
        if self.written.insert(written) {
            let racing = self.trusted.iter().filter(|(read, _)| overlap(*read, written));
            self.racing.extend(racing.map(|(_, place)| *place));
        }
    }
}

impl Machine<'_> {
    /// A read is uniform only if no write to its variable lies between the same two barriers.
    pub fn read_workgroup(&mut self, pointer: &Pointer, place: Place) -> (Node, Taint) {
        self.visited += 1;
        let sharing = &mut self.sharing;
        sharing.used.entry(pointer.slot).or_insert((pointer.size, place));
        let races = pointer.index.taint & VARYING != 0
            || self.setting.racing.contains(&place)
            || sharing.written.iter().any(|written| overlap(*written, part(pointer)));
        if races {
            sharing.racing.insert(place);
        } else {
            sharing.trusted.insert((part(pointer), place));
        }
        let node = self.code.emit(Some(OpClass::Memory), 1, Role::WorkgroupRead);
        (node, if races { SHARED | VARYING } else { SHARED })
    }

    pub fn note_atomic(&mut self, pointer: &Pointer, node: Node) {
        if pointer.space == Space::Workgroup {
            self.code.operations[node as usize].role = Role::WorkgroupRead;
            self.code.use_value(node, &self.memory.slots[pointer.slot]);
            self.sharing.note_write(part(pointer));
        }
    }

    pub fn write_shared(&mut self, pointer: &Pointer, value: &Value, place: Place) {
        let is_workgroup = pointer.space == Space::Workgroup;
        if is_workgroup {
            self.sharing.note_write(part(pointer));
        }
        let limit = if is_workgroup { FxcLimit::WorkgroupRace } else { FxcLimit::ResourceRace };
        let write = self.write_to(&Value::All(pointer.index), value, limit, place);
        if is_workgroup {
            // It is live only if a live read may follow.
            self.code.use_value(write, &self.memory.slots[pointer.slot]);
            self.memory.write(pointer.slot, Value::All(Scalar::unknown(write, 0)));
        } else {
            let [words, record_words] = [pointer.words, pointer.record_words.unwrap_or(0)]
                .map(|words| words.try_into().unwrap_or(u32::MAX));
            self.code.operations[write as usize].role =
                Role::BufferWrite { slot: pointer.slot as u32, words, record_words };
            self.code.keep(write);
        }
    }

    pub fn write_texel(&mut self, operands: &[Operand], place: Place) {
        if let [_, address, value, ..] = operands {
            let [address, value] = [address, value].map(|operand| self.get(*operand).clone());
            let write = self.write_to(&address, &value, FxcLimit::ResourceRace, place);
            self.code.keep(write);
        }
    }

    /// FXC refuses a write when it can see that a whole group writes different values to one place.
    fn write_to(&mut self, address: &Value, value: &Value, limit: FxcLimit, place: Place) -> Node {
        if self.setting.program.group_size > 1
            && self.watch.outermost_kept.is_none()
            && address.taint() & (VARYING | SHARED | CARRIED) == 0
            && value.taint() & (VARYING | SHARED) != 0
            && self.flow.of_invocations().is_none()
            && self.flow.taint & SHARED == 0
        {
            self.refuse(limit, place, None);
        }
        self.effect(OpClass::Memory, [address, value])
    }

    pub fn barrier(&mut self, is_workgroup_only: bool, place: Place) {
        let barrier = self.effect(OpClass::Other, []);
        self.code.keep(barrier);
        if is_workgroup_only {
            self.sharing.written.clear();
            self.sharing.trusted.clear();
        }
        let Some(divergence) = self.flow.of_invocations() else { return };
        let limit = match divergence.is_return_or_switch {
            _ if divergence.taint & UNSET != 0 => FxcLimit::BarrierAfterEarlyResult,
            true => FxcLimit::BarrierAfterReturn,
            false => FxcLimit::BarrierInBranch,
        };
        let cause = Some(divergence.place);
        if is_workgroup_only {
            let first = self.watch.outermost_kept.unwrap_or(self.code.next());
            self.sharing.barriers.push((Finding { limit, place, cause }, first));
        } else {
            self.refuse(limit, place, cause);
        }
    }

    /// Helper pixels cannot read what may be written, so no derivative may depend on that: not by its
    /// operands, nor by being of a value that is computed where such a read decides the flow.
    pub fn check_derivative(
        &mut self,
        computation: &Computation,
        node: Node,
        taint: Taint,
        place: Place,
    ) {
        let since =
            self.flow.writable_since().into_iter().chain(self.sharing.discarded_since).min();
        let mut is_undefined = taint & WRITABLE != 0;
        for operand in computation.operands.iter().filter(|_| since.is_some()) {
            let is_later = |it: Scalar| since.is_some_and(|since| it.node > since);
            // A sample's first operand joins the texture and the sampler, and is no value.
            if Some(operand) != computation.operands.first()
                || computation.effect == Effect::Derivative
            {
                self.get(*operand).each_scalar(&mut |it| is_undefined |= is_later(it));
            }
        }
        if is_undefined {
            self.sharing.derivatives.push((node, place));
        }
    }

    /// The refusals that depend on what is live.
    pub fn live_findings(&self, last_uses: &[usize]) -> Vec<Finding> {
        let mut nodes = self.code.operations.iter().zip(last_uses);
        let last_read = nodes.rposition(|(it, used)| it.role == Role::WorkgroupRead && *used > 0);
        let barriers = self.sharing.barriers.iter();
        let needed = barriers.filter(|(_, first)| last_read >= Some(*first as usize));
        let mut findings: Vec<_> = needed.map(|(finding, _)| finding.clone()).collect();
        let live =
            self.sharing.derivatives.iter().filter(|(node, _)| last_uses[*node as usize] > 0);
        findings.extend(live.map(|&(_, place)| Finding {
            limit: FxcLimit::DerivativeOfWritable,
            place,
            cause: None,
        }));
        let bytes = self.sharing.bytes();
        if let Some(&(_, place)) =
            self.sharing.used.values().max().filter(|_| bytes > FXC_MAX_WORKGROUP_BYTES)
        {
            findings.push(Finding { limit: FxcLimit::WorkgroupMemory(bytes), place, cause: None });
        }
        findings
    }
}
