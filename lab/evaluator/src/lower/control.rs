//! Turns calls, branches and loops into scopes, merges and carried values.

use std::{ops::Range, rc::Rc};

use rspirv::spirv::{Op as Opcode, Word};
use rustc_hash::FxHashMap;

use super::blocks::{Block, Function};
use super::{Item, Lowerer, parse::Instruction, shape::ShapeKind, slots::Slots};
use crate::error::{Error, Result};
use crate::ir::{Binary, Op, Scope, ScopeId, ScopeKind, Site, SiteId, Type, Value};
use crate::limits::MAX_NESTING;

/// A branch or a return that has been lowered, and whose target has not.
struct Edge {
    from: Word,
    /// Whether a lane takes it.
    condition: Value,
    scope: ScopeId,
    slots: Slots,
    /// What it returns, or gives to its target's phis.
    values: Vec<Value>,
}

/// Where lanes were when they entered a selection or a loop.
struct Header {
    scope: ScopeId,
    edges_waiting: usize,
}

struct OpenLoop<'m> {
    header: &'m Block<'m>,
    merge: Word,
    scope: ScopeId,
    carried_slots: Vec<(usize, Value)>,
    carried_phis: Vec<Value>,
}

/// The control flow of one call.
#[derive(Default)]
struct Flow<'m> {
    /// By target.
    edges: FxHashMap<Word, Vec<Edge>>,
    returns: Vec<Edge>,
    /// All of both.
    edges_waiting: usize,
    /// By merge block.
    headers: FxHashMap<Word, Header>,
    loops: Vec<OpenLoop<'m>>,
}

impl Flow<'_> {
    fn take(&mut self, target: Word) -> Vec<Edge> {
        let edges = self.edges.remove(&target).unwrap_or_default();
        self.edges_waiting -= edges.len();
        edges
    }
}

impl<'m> Lowerer<'m> {
    /// Inlines a function, and gives the scalars that it returns.
    pub(super) fn call(&mut self, index: usize, arguments: Vec<Item>) -> Result<Vec<Value>> {
        let function = &self.module.functions[index];
        if arguments.len() != function.parameters.len() {
            return Err(Error::malformed(format!("%{} gets the wrong arguments", function.id)));
        }
        self.items.extend(function.parameters.iter().copied().zip(arguments));
        let (scope, origin, depth) = (self.builder.scope, self.builder.origin, self.slots.len());
        let caller = (index != self.entry).then_some(origin.site);
        self.move_to(Site { function: index as u32, caller, ..Site::default() });

        let mut flow = Flow::default();
        for (position, block) in function.blocks.iter().enumerate() {
            if position == 0 || self.arrive(&mut flow, block)? {
                self.open_construct(&mut flow, function, position)?;
                block.body.iter().try_for_each(|instruction| self.instruction(instruction))?;
                self.leave(&mut flow, block)?;
            }
        }
        if !flow.edges.is_empty() || !flow.loops.is_empty() {
            return Err(unstructured());
        }

        self.enter(scope);
        self.builder.origin = origin;
        self.slots.resize(depth);
        flow.returns.iter_mut().for_each(|edge| edge.slots.resize(depth));
        let result = self.shape(function.result_type)?;
        match (self.merge(flow.returns)?, &result.kind) {
            (_, ShapeKind::Void) => Ok(Vec::new()),
            (Some(returned), _) => Ok(returned),
            (None, _) => self.zeros(&result),
        }
    }

    pub(super) fn move_to(&mut self, site: Site) {
        self.builder.origin.site = SiteId::new(self.interface.sites.len());
        self.interface.sites.push(site);
    }

    /// Joins the paths to a block, and says whether there are any.
    fn arrive(&mut self, flow: &mut Flow<'m>, block: &Block) -> Result<bool> {
        if let Some(open) = flow.loops.pop_if(|open| open.merge == block.label) {
            self.close_loop(flow, open)?;
        }
        let mut edges = flow.take(block.label);
        if flow.loops.last().is_some_and(|open| edges.iter().any(|e| e.scope < open.scope)) {
            return Err(unstructured());
        }
        // Unless an edge has left the construct, every lane that entered it is here.
        let header = flow.headers.remove(&block.label);
        let rejoined = header.filter(|header| header.edges_waiting == flow.edges_waiting);
        let condition = match rejoined {
            Some(header) if flow.loops.last().is_none_or(|open| open.scope <= header.scope) => {
                self.enter(header.scope);
                self.builder.condition
            }
            _ => self.gather(&edges)?,
        };
        self.read_phis(block, &mut edges)?;
        let Some(values) = self.merge(edges)? else { return Ok(false) };
        if condition != self.builder.condition {
            self.open_scope(condition, ScopeKind::Branch)?;
        }
        self.define_phis(block, &values)?;
        Ok(true)
    }

    /// Enters the innermost scope around `edges`, and gives the condition that one is taken.
    fn gather(&mut self, edges: &[Edge]) -> Result<Value> {
        let Some((first, others)) = edges.split_first() else { return Ok(Value::FALSE) };
        let mut common = first.scope;
        for edge in others {
            let mut other = edge.scope;
            while other != common {
                let later = if other > common { &mut other } else { &mut common };
                *later = self.scopes[later.index()].parent.unwrap_or_default();
                self.spend(1)?;
            }
        }
        self.enter(common);
        let conditions = others.iter().map(|edge| edge.condition);
        Ok(conditions.fold(first.condition, |a, b| self.builder.binary(Binary::Or, a, b)))
    }

    /// Sets the variables, and gives the edges' values, as whichever edge was taken has them.
    fn merge(&mut self, edges: Vec<Edge>) -> Result<Option<Vec<Value>>> {
        let mut edges = edges.into_iter();
        let Some(Edge { slots: base, mut values, .. }) = edges.next() else { return Ok(None) };
        self.slots = base.clone();
        // At most one edge is taken, so an edge that agrees with the first needs no merge.
        let base_values = values.clone();
        for edge in edges {
            for (slot, taken) in base.differences(&edge.slots) {
                let merged = self.pick(edge.condition, taken, self.slots.get(slot)?);
                self.slots.set(slot, merged)?;
            }
            for ((value, base), taken) in values.iter_mut().zip(&base_values).zip(edge.values) {
                if taken != *base {
                    *value = self.pick(edge.condition, taken, *value);
                }
            }
            self.spend(values.len())?;
        }
        Ok(Some(values))
    }

    fn pick(&mut self, condition: Value, taken: Value, otherwise: Value) -> Value {
        self.builder.push(Op::Merge(condition, taken, otherwise), self.builder[otherwise].ty)
    }

    fn read_phis(&mut self, block: &Block, edges: &mut [Edge]) -> Result<()> {
        for phi in block.phis() {
            let shape = self.result_shape(phi)?;
            let pairs = phi.words.as_chunks().0.iter().map(|&[value, from]| (from, value));
            let sources: FxHashMap<Word, Word> = pairs.collect();
            for edge in &mut *edges {
                let source =
                    sources.get(&edge.from).ok_or_else(|| phi.malformed("lacks a path"))?;
                let scalars = self.data(*source)?.scalars;
                self.check_types(phi, &shape, &scalars)?;
                edge.values.extend(&*scalars);
            }
        }
        Ok(())
    }

    fn define_phis(&mut self, block: &Block, mut values: &[Value]) -> Result<()> {
        block.phis().try_for_each(|phi| {
            let scalars = values.split_off(..self.result_shape(phi)?.scalars);
            self.define(phi, scalars.unwrap_or_default())
        })
    }

    fn open_scope(&mut self, condition: Value, kind: ScopeKind) -> Result<()> {
        let parent = self.builder.scope;
        let depth = self.scope_depths[parent.index()] + 1;
        Error::check(depth, MAX_NESTING, "branches, loops and early exits within one another")?;
        self.scopes.push(Scope { parent: Some(parent), condition, kind });
        self.scope_depths.push(depth);
        self.enter(ScopeId::new(self.scopes.len() - 1));
        Ok(())
    }

    /// Notes a selection's or a loop's header, and starts the loop.
    fn open_construct(
        &mut self,
        flow: &mut Flow<'m>,
        function: &'m Function<'m>,
        position: usize,
    ) -> Result<()> {
        let header = &function.blocks[position];
        let Some(declaration) = header.merge else { return Ok(()) };
        let merge = declaration.word(0)?;
        let entered = Header { scope: self.builder.scope, edges_waiting: flow.edges_waiting };
        flow.headers.insert(merge, entered);
        if declaration.opcode() != Opcode::LoopMerge {
            return Ok(());
        }

        self.open_scope(self.builder.condition, ScopeKind::Loop)?;
        let blocks = function.blocks[position..].iter().take_while(|block| block.label != merge);
        let mut carried_slots = Vec::new();
        for slot in self.written_variables(function, blocks)?.into_iter().flatten() {
            let carried = self.builder.carry(self.slots.get(slot)?);
            self.slots.set(slot, carried)?;
            carried_slots.push((slot, carried));
        }
        let mut carried_phis = Vec::new();
        for phi in header.phis() {
            let initial = self.data(phi.result())?.scalars;
            carried_phis.extend(initial.iter().map(|&scalar| self.builder.carry(scalar)));
        }
        self.define_phis(header, &carried_phis)?;
        let scope = self.builder.scope;
        flow.loops.push(OpenLoop { header, merge, scope, carried_slots, carried_phis });
        Ok(())
    }

    /// Every variable that `blocks` may change.
    fn written_variables(
        &mut self,
        function: &Function,
        blocks: impl Iterator<Item = &'m Block<'m>>,
    ) -> Result<Vec<Range<usize>>> {
        let mut written = Vec::new();
        let mut calls = false;
        for instruction in blocks.flat_map(|block| block.body) {
            self.spend(1)?;
            match instruction.opcode() {
                Opcode::Load | Opcode::AccessChain | Opcode::InBoundsAccessChain => continue,
                Opcode::FunctionCall => calls = true,
                _ => {}
            }
            for id in instruction.ids() {
                if let Some(Item::Pointer(pointer)) = self.items.get(&function.root(id)) {
                    written.extend(pointer.variable());
                }
            }
        }
        if calls {
            written.extend_from_slice(&self.writable_globals);
        }
        written.sort_unstable_by_key(|variable| variable.start);
        written.dedup_by_key(|variable| variable.start);
        Ok(written)
    }

    fn close_loop(&mut self, flow: &mut Flow<'m>, open: OpenLoop) -> Result<()> {
        let mut back_edges = flow.take(open.header.label);
        self.read_phis(open.header, &mut back_edges)?;
        self.enter(open.scope);
        let again = match &back_edges[..] {
            [] => Value::FALSE,
            [edge] => {
                for (slot, carried) in open.carried_slots {
                    self.builder.set_next(carried, edge.slots.get(slot)?);
                }
                for (&carried, &next) in open.carried_phis.iter().zip(&edge.values) {
                    self.builder.set_next(carried, next);
                }
                edge.condition
            }
            _ => return Err(unstructured()),
        };
        self.builder.push(Op::Repeat(again), Type::Void);

        // Lanes that left the loop go on only once it has ended.
        let outside = self.scopes[open.scope.index()].parent.unwrap_or_default();
        let waiting = flow.edges.values_mut().flatten().chain(&mut flow.returns);
        waiting.filter(|edge| edge.scope >= open.scope).for_each(|edge| edge.scope = outside);
        flow.headers.retain(|_, header| header.scope < open.scope);
        self.enter(outside);
        self.spend(flow.edges_waiting + flow.headers.len())
    }

    /// Lowers a block's terminator.
    fn leave(&mut self, flow: &mut Flow<'m>, block: &Block) -> Result<()> {
        let (terminator, here) = (block.terminator, self.builder.condition);
        let targets = match (terminator.opcode(), terminator.words) {
            (Opcode::Branch, &[target]) => vec![(target, here)],
            (Opcode::BranchConditional, &[_, accept, reject, ..]) if accept == reject => {
                vec![(accept, here)]
            }
            (Opcode::BranchConditional, &[condition, accept, reject, ..]) => {
                let (taken, not_taken) = self.fork(self.scalar(condition)?);
                vec![(reject, not_taken), (accept, taken)]
            }
            (Opcode::Switch, _) => self.switch(terminator)?,
            (Opcode::Return | Opcode::ReturnValue, returned) => {
                let scalars = returned.first().map(|&id| self.data(id)).transpose()?;
                let scalars = scalars.map_or(Rc::default(), |data| data.scalars);
                let edge = self.edge(flow, block, here)?;
                flow.returns.push(Edge { values: scalars.to_vec(), ..edge });
                Vec::new()
            }
            (Opcode::Unreachable, _) => Vec::new(),
            (Opcode::Kill | Opcode::TerminateInvocation, _) if self.is_lockstep() => {
                self.kill();
                Vec::new()
            }
            _ => return self.opaque(terminator),
        };
        for (target, condition) in targets {
            let edge = self.edge(flow, block, condition)?;
            flow.edges.entry(target).or_default().push(edge);
        }
        Ok(())
    }

    fn edge(&mut self, flow: &mut Flow, from: &Block, condition: Value) -> Result<Edge> {
        self.spend(self.slots.cost())?;
        flow.edges_waiting += 1;
        let (scope, slots) = (self.builder.scope, self.slots.clone());
        Ok(Edge { from: from.label, condition, scope, slots, values: Vec::new() })
    }

    /// Splits the lanes that are here into those where `condition` holds and the rest.
    fn fork(&mut self, condition: Value) -> (Value, Value) {
        let here = self.builder.condition;
        let taken = match here {
            Value::TRUE => condition,
            _ => self.builder.binary(Binary::And, here, condition),
        };
        (taken, self.builder.binary(Binary::AndNot, here, condition))
    }

    fn switch(&mut self, switch: &Instruction) -> Result<Vec<(Word, Value)>> {
        let (selector, default) = (self.scalar(switch.word(0)?)?, switch.word(1)?);
        let mut targets = Vec::new();
        let mut unmatched = self.builder.condition;
        for (literal, target) in switch.literals().zip(switch.ids().skip(2)) {
            let literal = self.builder.constant(self.builder[selector].ty, literal);
            let matches = self.builder.binary(Binary::Equal, selector, literal);
            targets.push((target, self.builder.binary(Binary::And, unmatched, matches)));
            unmatched = self.builder.binary(Binary::AndNot, unmatched, matches);
        }
        targets.insert(0, (default, unmatched));
        Ok(targets)
    }
}

fn unstructured() -> Error {
    Error::malformed("its control flow is not structured")
}
