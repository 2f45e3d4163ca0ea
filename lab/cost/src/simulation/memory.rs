//! The values of variables, with a journal of writes.
//!
//! The journal lets a branch be undone and two paths be merged in a time that follows what they
//! wrote, and not the number of variables.

use rustc_hash::FxHashMap;

use super::code::Code;
use super::value::{Node, Taint, Value};

#[derive(Default)]
pub(super) struct Memory {
    /// The module's variables, and then those of each call in progress.
    pub slots: Vec<Value>,
    /// Each write's slot, and the value that it replaced.
    journal: Vec<(usize, Value)>,
    /// For each slot, the last search that found it.
    found_in: Vec<u32>,
    searches: u32,
}

impl Memory {
    /// The present, for [`Memory::changes_since`].
    pub fn mark(&self) -> usize {
        self.journal.len()
    }

    pub fn write(&mut self, slot: usize, value: Value) {
        if self.slots[slot] != value {
            self.journal.push((slot, std::mem::replace(&mut self.slots[slot], value)));
        }
    }

    /// The slots that have been written since a mark, with the values that they had then.
    pub fn changes_since(&mut self, mark: usize) -> Vec<(usize, Value)> {
        self.searches += 1;
        self.found_in.resize(self.slots.len(), 0);
        let is_first = |(slot, _): &&(usize, Value)| {
            let found_in = self.found_in.get_mut(*slot);
            found_in.is_some_and(|last| std::mem::replace(last, self.searches) != self.searches)
        };
        self.journal[mark..].iter().filter(is_first).cloned().collect()
    }

    /// Restores the values at a mark, by writes that a [`Join`] sees.
    pub fn restore(&mut self, mark: usize) {
        for (slot, value) in self.changes_since(mark) {
            self.write(slot, value);
        }
    }

    /// Restores the values at a mark, and forgets that they changed.
    pub fn forget(&mut self, mark: usize) {
        self.restore(mark);
        self.journal.truncate(mark);
    }
}

/// A place where paths meet, such as the end of an `if`, a loop or a function.
#[derive(Clone, Default)]
pub(super) struct Join {
    /// The mark of the latest arrival.
    latest: Option<usize>,
    /// The merged values of the slots that differ between arrivals.
    merged: FxHashMap<usize, Value>,
    /// What decides between the arrivals.
    pub control: Node,
    pub taint: Taint,
}

impl Join {
    /// Adds the present values, as those of a path that `control` chooses.
    pub fn arrive(&mut self, memory: &mut Memory, code: &mut Code, control: Node, taint: Taint) {
        self.taint |= taint;
        self.control = code.both(self.control, control);
        for (slot, before) in self.latest.map(|mark| memory.changes_since(mark)).unwrap_or_default()
        {
            let merged = self.merged.entry(slot).or_insert(before);
            if *merged != memory.slots[slot] {
                *merged = code.merge(merged, &memory.slots[slot], self.control, self.taint);
            }
        }
        self.latest = Some(memory.mark());
    }

    /// Gives memory the merged values, and says whether any path arrived.
    pub fn finish(mut self, memory: &mut Memory) -> bool {
        let Some(mark) = self.latest else { return false };
        for (slot, before) in memory.changes_since(mark) {
            self.merged.entry(slot).or_insert(before);
        }
        for (slot, value) in self.merged {
            memory.write(slot, value);
        }
        true
    }
}
