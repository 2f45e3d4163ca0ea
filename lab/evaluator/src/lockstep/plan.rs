//! Lists the steps of a program's live operations, and gives their values registers.

use std::ops::Range;

use crate::ir::{Op, Program, ScopeId, ScopeKind, Type, Value};

/// One step of a group of invocations.
#[derive(Clone, Copy)]
pub enum Step {
    /// Picks the lanes that run a scope. If there are none, the next step is `skip`.
    Enter {
        scope: ScopeId,
        skip: usize,
    },
    Run(Value),
    /// Starts the loop at this place in [`Plan::loops`].
    Begin(usize),
    /// Ends a pass of the innermost loop, with the condition for another.
    Repeat(Value),
}

/// A value that changes from one pass of a loop to the next.
pub struct Carried {
    pub value: Value,
    pub initial: Value,
    pub next: Value,
}

pub struct Loop {
    pub condition: Value,
    pub carried: Vec<Carried>,
    /// The part of [`Plan::conditions`] that it computes.
    pub conditions: Range<usize>,
    /// Its steps, from its `Begin` to its `Repeat`.
    pub steps: Range<usize>,
    /// Its operations.
    values: Range<Value>,
}

pub struct Plan<'p> {
    pub program: &'p Program,
    pub steps: Vec<Step>,
    pub loops: Vec<Loop>,
    pub constants: Vec<Value>,
    /// The conditions that are read in lanes which may not have computed them, and are false there.
    pub conditions: Vec<Value>,
    /// The register of each value.
    pub registers: Vec<u32>,
    /// The type of each register. It never holds another, so a lane's stale value is still of it.
    pub types: Vec<Type>,
}

impl<'p> Plan<'p> {
    pub fn new(program: &'p Program) -> Self {
        let mut plan = Self {
            program,
            steps: Vec::new(),
            loops: Vec::new(),
            constants: Vec::new(),
            conditions: Vec::new(),
            registers: vec![0; program.size()],
            types: Vec::new(),
        };
        let liveness = program.liveness();
        let values = program.operations().map(|(value, _)| value);
        let live: Vec<Value> = values.filter(|value| liveness[value.index()]).collect();
        plan.list_steps(&live);
        plan.land_skips();
        plan.find_conditions(&live);
        plan.allocate(&live);
        plan
    }

    fn list_steps(&mut self, live: &[Value]) {
        let program = self.program;
        let (mut open, mut current) = (Vec::<(ScopeId, usize)>::new(), None);
        for &value in live {
            let (op, scope) = (&program[value].op, program[value].scope);
            if let Op::Constant(_) = op {
                self.constants.push(value);
                continue;
            }
            if current.replace(scope) != Some(scope) {
                let innermost = open.last().map(|&(scope, _)| scope);
                let unopened = program.enclosing(scope).take_while(|&s| Some(s) != innermost);
                let loops: Vec<_> =
                    unopened.filter(|&s| program[s].kind == ScopeKind::Loop).collect();
                for scope in loops.into_iter().rev() {
                    open.push((scope, self.loops.len()));
                    self.loops.push(Loop {
                        condition: program[scope].condition,
                        carried: Vec::new(),
                        conditions: 0..0,
                        steps: self.steps.len()..0,
                        values: value..value,
                    });
                    self.steps.push(Step::Begin(self.loops.len() - 1));
                }
                self.steps.push(Step::Enter { scope, skip: 0 });
            }
            match (op, open.last()) {
                (&Op::Carried { initial, next }, Some(&(_, index))) => {
                    self.loops[index].carried.push(Carried { value, initial, next });
                }
                (&Op::Repeat(again), Some(&(_, index))) => {
                    self.steps.push(Step::Repeat(again));
                    self.loops[index].steps.end = self.steps.len();
                    self.loops[index].values.end = value;
                    open.pop();
                    current = None;
                }
                _ => self.steps.push(Step::Run(value)),
            }
        }
    }

    /// Points each `Enter` past the scopes within its own, but not into or out of a loop.
    fn land_skips(&mut self) {
        let is_within = self.program.nesting();
        let mut waiting: Vec<(usize, ScopeId)> = Vec::new();
        for at in 0..=self.steps.len() {
            let entered = match self.steps.get(at) {
                Some(Step::Run(_)) => continue,
                Some(&Step::Enter { scope, .. }) => Some(scope),
                _ => None,
            };
            let is_left = |outer| !entered.is_some_and(|inner| is_within(inner, outer));
            while let Some((start, scope)) = waiting.pop_if(|(_, outer)| is_left(*outer)) {
                self.steps[start] = Step::Enter { scope, skip: at };
            }
            waiting.extend(entered.map(|scope| (at, scope)));
        }
    }

    fn find_conditions(&mut self, live: &[Value]) {
        let (program, is_within) = (self.program, self.program.nesting());
        let escaping = live.iter().flat_map(|&user| {
            let (is_within, scope) = (&is_within, program[user].scope);
            let operands = program[user].op.operands().filter(|&a| program[a].ty == Type::Bool);
            operands.filter(move |&a| !is_within(scope, program[a].scope))
        });
        let of_scopes = program.scopes().iter().map(|scope| scope.condition);
        let is_computed = |value: &Value| {
            !matches!(program[*value].op, Op::Constant(_) | Op::Carried { .. })
                && live.binary_search(value).is_ok()
        };
        self.conditions = escaping.chain(of_scopes).filter(is_computed).collect();
        self.conditions.sort_unstable();
        self.conditions.dedup();
        for found in &mut self.loops {
            let place = |value| self.conditions.partition_point(|&condition| condition < value);
            found.conditions = place(found.values.start)..place(found.values.end);
        }
    }

    /// The last operation during which each value is needed.
    fn last_uses(&self, live: &[Value]) -> Vec<Value> {
        let mut last = vec![Value::TRUE; self.program.size()];
        let (mut loops, mut open) = (self.loops.iter().peekable(), Vec::<&Loop>::new());
        for &user in live {
            while open.pop_if(|inner| inner.values.end < user).is_some() {}
            open.extend(std::iter::from_fn(|| loops.next_if(|next| next.values.start <= user)));
            last[user.index()] = last[user.index()].max(user);
            let is_carried = matches!(self.program[user].op, Op::Carried { .. });
            for operand in self.program[user].op.operands() {
                // What comes from outside a loop is needed in every pass, and what is carried at its end.
                let outermost = open.iter().find(|around| operand < around.values.start);
                let around = outermost.or(open.last().filter(|_| is_carried));
                let until = around.map_or(user, |around| around.values.end);
                last[operand.index()] = last[operand.index()].max(until);
            }
        }
        last
    }

    fn allocate(&mut self, live: &[Value]) {
        let (program, last_uses) = (self.program, self.last_uses(live));
        let is_pinned = |value: Value| {
            matches!(program[value].op, Op::Constant(_) | Op::Carried { .. })
                || self.conditions.binary_search(&value).is_ok()
        };
        let mut ending: Vec<Value> = live.iter().copied().filter(|&v| !is_pinned(v)).collect();
        ending.sort_by_key(|value| std::cmp::Reverse(last_uses[value.index()]));
        let mut free = vec![Vec::new(); Type::Handle as usize + 1];
        for &value in live {
            while let Some(ended) = ending.pop_if(|ended| last_uses[ended.index()] < value) {
                free[program[ended].ty as usize].push(self.registers[ended.index()]);
            }
            let ty = program[value].ty;
            let reused = if is_pinned(value) { None } else { free[ty as usize].pop() };
            self.registers[value.index()] = reused.unwrap_or_else(|| {
                self.types.push(ty);
                self.types.len() as u32 - 1
            });
        }
    }
}
