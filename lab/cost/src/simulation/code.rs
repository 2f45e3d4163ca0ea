//! The code that FXC emits, as a graph of what uses what, and the counts of its live part.

use rustc_hash::{FxHashMap, FxHashSet};

use super::FxcCounts;
use super::value::{NO_NODE, Node, Scalar, Taint, Value};
use crate::OpClass;
use crate::graph::REGISTER_COMPONENTS;

/// The flow control around an operation.
#[derive(Clone, Copy, Default)]
pub(super) struct Nesting {
    pub branches: u16,
    pub loops: u16,
    pub is_flattened: bool,
}

/// What an operation is counted as besides its class.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Plain,
    Merge,
    /// A read of a texture, a derivative, or both.
    Pixel {
        is_sample: bool,
        is_derivative: bool,
        is_divergent: bool,
    },
    /// An access at a run-time index to a local array, which the call and slot identify.
    Indexed {
        array: (u32, u32),
        registers: u32,
    },
    WorkgroupRead,
    /// A write of some words to a buffer, within a record that a run-time index picks.
    BufferWrite {
        slot: u32,
        words: u32,
        record_words: u32,
    },
}

#[derive(Clone, Copy, Default)]
pub(super) struct Operation {
    /// Unset for one that is free.
    pub class: Option<OpClass>,
    pub width: u8,
    pub role: Role,
    pub nesting: Nesting,
    /// The head of its list in [`Code::uses`].
    first_use: u32,
}

pub(super) struct Code {
    /// The first stands for [`NO_NODE`].
    pub operations: Vec<Operation>,
    /// Linked lists of a used node and the next entry. The first entry ends every list.
    uses: Vec<(Node, u32)>,
    /// The operations that have effects.
    roots: Vec<Node>,
    size: u32,
    /// What new operations are inside.
    pub nesting: Nesting,
}

/// The lengths of the code's lists at some time.
#[derive(Clone, Copy)]
pub(super) struct CodeMark([usize; 3], u32);

impl Code {
    pub fn new() -> Self {
        let (operations, uses) = (vec![Operation::default()], vec![(NO_NODE, 0)]);
        Self { operations, uses, roots: Vec::new(), size: 0, nesting: Nesting::default() }
    }

    pub fn mark(&self) -> CodeMark {
        CodeMark([self.operations.len(), self.uses.len(), self.roots.len()], self.size)
    }

    /// Drops the code since a mark. No older operation may have gained a use.
    pub fn forget(&mut self, CodeMark([operations, uses, roots], size): CodeMark) {
        self.operations.truncate(operations);
        self.uses.truncate(uses);
        self.roots.truncate(roots);
        self.size = size;
    }

    /// The operations so far that are not free.
    pub fn size(&self) -> u64 {
        self.size.into()
    }

    /// The node that the next operation will be.
    pub fn next(&self) -> Node {
        self.operations.len() as Node
    }

    pub fn emit(&mut self, class: Option<OpClass>, width: u8, role: Role) -> Node {
        let nesting = self.nesting;
        self.size += u32::from(class.is_some());
        self.operations.push(Operation { class, width, role, nesting, first_use: 0 });
        self.next() - 1
    }

    pub fn add_use(&mut self, user: Node, used: Node) {
        let first = &mut self.operations[user as usize].first_use;
        if used != NO_NODE && self.uses[*first as usize].0 != used {
            self.uses.push((used, std::mem::replace(first, 0)));
            *first = self.uses.len() as u32 - 1;
        }
    }

    /// Makes `user` use all of a value, and gives that value's taint.
    pub fn use_value(&mut self, user: Node, value: &Value) -> Taint {
        let mut taint = 0;
        value.each_scalar(&mut |scalar| {
            taint |= scalar.taint;
            self.add_use(user, scalar.node);
        });
        taint
    }

    /// Keeps an operation, whether or not anything uses it.
    pub fn keep(&mut self, node: Node) {
        if node != NO_NODE {
            self.roots.push(node);
        }
    }

    /// A node that stands for two.
    pub fn both(&mut self, first: Node, second: Node) -> Node {
        if first == second || first == NO_NODE || second == NO_NODE {
            return first.max(second);
        }
        let node = self.emit(None, 0, Role::Plain);
        self.add_use(node, first);
        self.add_use(node, second);
        node
    }

    /// An unknown value that is made from others at no cost.
    pub fn blur<'a>(&mut self, values: impl IntoIterator<Item = &'a Value>) -> Scalar {
        let node = self.emit(None, 0, Role::Plain);
        let taint = values.into_iter().fold(0, |taint, value| taint | self.use_value(node, value));
        Scalar::unknown(node, taint)
    }

    /// The value that is one of two, as `control` chooses.
    pub fn merge(&mut self, first: &Value, second: &Value, control: Node, taint: Taint) -> Value {
        let node = self.emit(None, 0, Role::Merge);
        self.add_use(node, control);
        first.zip(second, &mut |a, b| {
            if a == (Scalar { written_in: a.written_in, ..b }) {
                return Scalar { written_in: a.written_in.max(b.written_in), ..a };
            }
            self.add_use(node, a.node);
            self.add_use(node, b.node);
            let width = &mut self.operations[node as usize].width;
            *width = width.saturating_add(1);
            let taint = taint | a.taint | b.taint;
            Scalar::within((a.low.min(b.low), a.high.max(b.high)), node, taint)
        })
    }

    fn used_by(&self, user: usize) -> impl Iterator<Item = usize> {
        let first = self.uses[self.operations[user].first_use as usize];
        let entries =
            std::iter::successors(Some(first), |(_, next)| Some(self.uses[*next as usize]));
        entries.map(|(used, _)| used as usize).take_while(|used| *used != NO_NODE as usize)
    }

    /// For each operation that reaches an effect, the last one that uses it. The rest have 0.
    pub fn last_uses(&self) -> Vec<usize> {
        let mut last_uses = vec![0; self.operations.len()];
        let mut waiting: Vec<usize> = self.roots.iter().map(|root| *root as usize).collect();
        waiting.iter().for_each(|root| last_uses[*root] = *root);
        while let Some(user) = waiting.pop() {
            for used in self.used_by(user) {
                if last_uses[used] == 0 {
                    waiting.push(used);
                }
                last_uses[used] = last_uses[used].max(user);
            }
        }
        last_uses
    }

    /// Adds the code's counts to those that were taken as it was emitted.
    pub fn counts(&self, last_uses: &[usize], mut counts: FxcCounts) -> FxcCounts {
        let mut arrays = FxHashSet::default();
        let mut written = FxHashMap::<u32, u64>::default();
        let mut ending = vec![0_u64; self.operations.len()];
        let (mut components, mut most_components) = (0, 0);
        for (node, operation) in self.operations.iter().enumerate() {
            let Operation { class, width, role, nesting, .. } = *operation;
            let (width, last_use) = (u64::from(width), last_uses[node]);
            class.into_iter().for_each(|class| counts.emitted.record(class, width.max(1), 1));
            if last_use == 0 {
                continue;
            }
            components -= ending[node];
            if last_use > node {
                ending[last_use] += width;
                components += width;
                most_components = most_components.max(components);
            }
            match role {
                Role::Plain | Role::WorkgroupRead => {}
                Role::Merge => counts.merges += 1,
                Role::Pixel { is_sample, is_derivative, is_divergent } => {
                    counts.samples += u64::from(is_sample);
                    counts.derivatives += u64::from(is_derivative);
                    counts.divergent_derivatives += u64::from(is_derivative && is_divergent);
                }
                // A record that is written member by member costs as much as one written whole.
                Role::BufferWrite { slot, words, record_words } => {
                    let total = written.entry(slot).or_default();
                    *total += u64::from(words);
                    let in_record = u64::from(record_words.max(words)).min(*total);
                    counts.largest_write = counts.largest_write.max(in_record);
                }
                Role::Indexed { array, registers } => {
                    counts.array_elements += u64::from(registers) * u64::from(arrays.insert(array));
                }
            }
            let Some(class) = class else { continue };
            counts.live.record(class, width.max(1), 1);
            counts.float_scalars += u64::from(class == OpClass::Float) * width.max(1);
            counts.looped += u64::from(nesting.loops);
            counts.branched += u64::from(nesting.branches);
            counts.flattened += u64::from(nesting.is_flattened);
            counts.nesting = counts.nesting.max((nesting.branches + nesting.loops).into());
        }
        counts.temporaries = most_components.div_ceil(REGISTER_COMPONENTS) + counts.array_elements;
        counts
    }
}
