//! Memory that invocations share, with FXC's checks of barriers and races.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Role;
use super::machine::{Finding, Machine};
use super::program::{Operand, Place, Space};
use super::value::{CARRIED, Node, Pointer, SHARED, Taint, VARYING, Value};
use crate::fxc::FXC_MAX_WORKGROUP_BYTES;
use crate::{FxcLimit, OpClass};

/// What has been done to workgroup memory.
#[derive(Default)]
pub(super) struct Sharing {
    /// The slots that have been written since the last barrier.
    written: FxHashSet<usize>,
    /// The reads of each slot since the last barrier that were taken to be uniform.
    trusted: FxHashMap<usize, FxHashSet<Place>>,
    /// The reads that a later write proved not to be.
    pub racing: FxHashSet<Place>,
    /// Whether a branch has depended on a read that was taken to be uniform.
    pub has_trusted_branch: bool,
    /// The barriers that some invocations miss, each with the first node that can run after it.
    /// FXC drops such a barrier if no read of workgroup memory follows.
    pub barriers: Vec<(Finding, Node)>,
    /// The bytes of each variable that has been used, with its first use.
    used: FxHashMap<usize, (u64, Place)>,
}

impl Sharing {
    pub fn has_branched_on(&mut self, taint: Taint) {
        self.has_trusted_branch |= taint & (SHARED | VARYING) == SHARED;
    }

    fn note_write(&mut self, slot: usize) {
        self.written.insert(slot);
        self.racing.extend(self.trusted.remove(&slot).unwrap_or_default());
    }
}

impl Machine<'_> {
    /// A read is uniform only if no write to its variable lies between the same two barriers.
    pub fn read_workgroup(&mut self, pointer: &Pointer, place: Place) -> (Node, Taint) {
        self.visited += 1;
        let sharing = &mut self.sharing;
        sharing.used.entry(pointer.slot).or_insert((pointer.size, place));
        let races = sharing.written.contains(&pointer.slot) || self.setting.racing.contains(&place);
        sharing.trusted.entry(pointer.slot).or_default().insert(place);
        if races {
            sharing.racing.insert(place);
        }
        let node = self.code.emit(Some(OpClass::Memory), 1, Role::WorkgroupRead);
        (node, if races { SHARED | VARYING } else { SHARED })
    }

    pub fn note_atomic(&mut self, pointer: &Pointer, node: Node) {
        if pointer.space == Space::Workgroup {
            self.code.operations[node as usize].role = Role::WorkgroupRead;
            self.sharing.note_write(pointer.slot);
        }
    }

    pub fn write_shared(&mut self, pointer: &Pointer, value: &Value, place: Place) {
        let is_workgroup = pointer.space == Space::Workgroup;
        if is_workgroup {
            self.sharing.note_write(pointer.slot);
        }
        let limit = if is_workgroup { FxcLimit::WorkgroupRace } else { FxcLimit::ResourceRace };
        self.write_to(&Value::All(pointer.index), value, limit, place);
    }

    pub fn write_texel(&mut self, operands: &[Operand], place: Place) {
        if let [_, address, value, ..] = operands {
            let [address, value] = [address, value].map(|operand| self.get(*operand).clone());
            self.write_to(&address, &value, FxcLimit::ResourceRace, place);
        }
    }

    /// FXC refuses a write when it can see that a whole group writes different values to one place.
    fn write_to(&mut self, address: &Value, value: &Value, limit: FxcLimit, place: Place) {
        if self.setting.program.group_size > 1
            && address.taint() & (VARYING | SHARED | CARRIED) == 0
            && value.taint() & (VARYING | SHARED) != 0
            && self.flow.of_invocations().is_none()
            && self.flow.taint & SHARED == 0
        {
            self.refuse(limit, place, None);
        }
        self.effect(OpClass::Memory, [address, value]);
    }

    pub fn barrier(&mut self, is_workgroup_only: bool, place: Place) {
        self.effect(OpClass::Other, []);
        if is_workgroup_only {
            self.sharing.written.clear();
            self.sharing.trusted.clear();
        }
        let Some(divergence) = self.flow.of_invocations() else { return };
        let limit = match divergence.is_return_or_switch {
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

    /// The refusals that depend on which reads of workgroup memory are live.
    pub fn workgroup_findings(&self, last_uses: &[usize]) -> Vec<Finding> {
        let mut nodes = self.code.operations.iter().zip(last_uses);
        let last_read = nodes.rposition(|(it, used)| it.role == Role::WorkgroupRead && *used > 0);
        let barriers = self.sharing.barriers.iter();
        let needed = barriers.filter(|(_, first)| last_read >= Some(*first as usize));
        let mut findings: Vec<_> = needed.map(|(finding, _)| finding.clone()).collect();
        let used = || self.sharing.used.values();
        let bytes = used().fold(0, |sum: u64, (bytes, _)| sum.saturating_add(*bytes));
        if let Some(&(_, place)) = used().max().filter(|_| bytes > FXC_MAX_WORKGROUP_BYTES) {
            findings.push(Finding { limit: FxcLimit::WorkgroupMemory(bytes), place, cause: None });
        }
        findings
    }
}
