//! What lies on either side of a fence, with only moves and removed fences between.
//!
//! This is a guess at the proof's answer that costs a few steps, where a proof costs the whole
//! program. A wrong guess can keep a needless fence, and can never lose a needed one.

use std::collections::BTreeMap;

use fp64_lab_evaluator::ir::{Binary, Op, Program, SiteId, Type, Unary, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Context;
use crate::graph::Role;

/// A program with a fence at every site.
pub struct Paths<'p> {
    program: &'p Program,
    context: Context,
    /// The site of each operation that is one of those fences.
    pub sites: FxHashMap<Value, usize>,
    /// By site, the live copies of its fence.
    pub copies: BTreeMap<usize, Vec<Value>>,
    /// By value, the live operations that take it.
    users: Vec<Vec<Value>>,
}

/// The bits that an operation would hide, if it has the form of a fence.
pub fn fenced_bits(program: &Program, value: Value) -> Option<Value> {
    let Op::Binary(Binary::Add | Binary::Or, bits, word) = program[value].op else { return None };
    let Op::Unary(Unary::Bitcast, float) = program[bits].op else { return None };
    (program[float].ty == Type::F32 && !matches!(program[word].op, Op::Constant(_))).then_some(bits)
}

impl<'p> Paths<'p> {
    pub fn new(program: &'p Program, context: Context, sites: FxHashMap<Value, usize>) -> Self {
        let (live, mut users) = (program.liveness(), vec![Vec::new(); program.size()]);
        let mut copies: BTreeMap<usize, Vec<Value>> = BTreeMap::new();
        for (value, operation) in program.operations() {
            let copies = sites.get(&value).map(|&site| copies.entry(site).or_default());
            if live[value.index()] {
                operation.op.operands().for_each(|operand| users[operand.index()].push(value));
                copies.into_iter().for_each(|copies| copies.push(value));
            }
        }
        Self { program, context, sites, copies, users }
    }

    /// Whether float code would feed float code if a site, which is not `kept`, had no fence.
    pub fn needs(&self, site: usize, kept: &[bool]) -> bool {
        let role = |value: Value| Role::of(&self.program[value].op);
        let is_result = |value| role(value) == Role::Arithmetic;
        let reads = |value| role(value).reads_floats();
        let is_choice = |value| role(value) == Role::Chooser;
        let is_supplied = |value| self.context.supplies(self.program, value);
        let receives = |value| self.context.receives(self.program, value);
        self.copies[&site].iter().any(|&fence| {
            let parts = |source: &dyn Fn(Value) -> bool, user: &dyn Fn(Value) -> bool| {
                self.comes_from(fence, kept, source) && self.goes_to(fence, kept, user)
            };
            let is_added = matches!(self.program[fence].op, Op::Binary(Binary::Add, ..));
            parts(&is_result, &|user| reads(user) || receives(user))
                || parts(&is_supplied, &reads)
                // A chosen operand still has its fence's word, which the next function adds again.
                || (is_added && parts(&is_choice, &receives))
        })
    }

    /// Whether a site's value comes from, or goes to, an operation at one of some places.
    pub fn touches(&self, site: usize, kept: &[bool], places: &FxHashSet<SiteId>) -> bool {
        let is_there = |value: Value| places.contains(&self.program[value].origin.site);
        let touches = |&fence: &Value| {
            self.goes_to(fence, kept, is_there) || self.comes_from(fence, kept, is_there)
        };
        self.copies.get(&site).is_some_and(|copies| copies.iter().any(touches))
    }

    /// Whether a site's fence lies on another, or under one that the source had already.
    pub fn is_stacked(&self, site: usize, kept: &[bool]) -> bool {
        let is_fence = |value| fenced_bits(self.program, value).is_some();
        self.copies[&site].iter().any(|&fence| {
            self.comes_from(fence, kept, is_fence)
                || self.goes_to(fence, kept, |x| is_fence(x) && !self.sites.contains_key(&x))
        })
    }

    /// The values that an operation hands on as they are, give or take the sign.
    fn moved(&self, value: Value, kept: &[bool]) -> Vec<Value> {
        match self.program[value].op {
            Op::Unary(Unary::Bitcast | Unary::FNegate | Unary::FAbs, a) => vec![a],
            Op::Select(_, a, b) | Op::Merge(_, a, b) | Op::Carried { initial: a, next: b } => {
                vec![a, b]
            }
            Op::Binary(_, bits, _) if self.sites.get(&value).is_some_and(|&site| !kept[site]) => {
                vec![bits]
            }
            _ => Vec::new(),
        }
    }

    fn comes_from(&self, fence: Value, kept: &[bool], is_end: impl Fn(Value) -> bool) -> bool {
        let first = fenced_bits(self.program, fence).into_iter().collect();
        search(first, |value| {
            let sources = self.moved(value, kept);
            (!(sources.is_empty() && is_end(value))).then_some(sources)
        })
    }

    fn goes_to(&self, fence: Value, kept: &[bool], is_end: impl Fn(Value) -> bool) -> bool {
        search(vec![fence], |value| {
            let users = self.users[value.index()].iter().copied();
            let (moves, others): (Vec<Value>, Vec<Value>) =
                users.partition(|&user| self.moved(user, kept).contains(&value));
            (!others.into_iter().any(&is_end)).then_some(moves)
        })
    }
}

/// Whether a walk comes to a value for which `next` gives `None`.
fn search(mut pending: Vec<Value>, next: impl Fn(Value) -> Option<Vec<Value>>) -> bool {
    let mut seen = FxHashSet::default();
    while let Some(value) = pending.pop() {
        let Some(further) = next(value) else { return true };
        pending.extend(further.into_iter().filter(|&value| seen.insert(value)));
    }
    false
}
