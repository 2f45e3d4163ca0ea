//! Runs one group of invocations, each operation in every lane that reaches it before the next.
//!
//! A condition is true, false or unknown. A lane runs whatever it may reach, and what it then writes
//! is either the old value or the new.

use fp64_lab_kernel::Place;

use super::memory::Memories;
use super::plan::{Loop, Plan, Step};
use crate::ir::small::truncate;
use crate::ir::{Op, Source, Type, Value};
use crate::limits::{
    MAX_GROUP_SCALARS, MAX_INVOCATION_STEPS, MAX_LOOP_STEPS, MAX_REFERENCE_PASSES,
};
use crate::{Domain, Error, Undefined};

/// Whose program a machine runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The reference's, which gives up on an input that the language leaves undefined.
    Reference,
    /// A compiler's, which always gives some answer.
    Compiled,
}

/// Why a whole group stopped.
pub enum Halt {
    Undefined(Undefined),
    Error(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// A word of a stage input, and how far interpolation may move it.
pub struct Given {
    pub word: u32,
    pub tolerance: f64,
}

/// Gives a component of an input in a lane, if the job has it.
pub type Inputs<'a> = &'a dyn Fn(usize, Source, usize) -> Option<Given>;

/// What is known of one invocation besides its values.
#[derive(Clone)]
pub struct Lane<S> {
    pub undefined: Option<Undefined>,
    pub has_ended: bool,
    pub is_discarded: Option<bool>,
    pub outputs: Vec<(Place, u32, Type, S)>,
    passes: usize,
    /// The loops that it is in but may not have entered.
    doubts: usize,
}

/// A lane that runs the current scope.
#[derive(Clone, Copy)]
pub struct Active {
    pub lane: usize,
    /// Whether it surely does.
    pub is_sure: bool,
}

/// A loop that is running.
struct Running<'a> {
    plan: &'a Loop,
    /// The lanes of the loop around it, or of the whole group.
    outside: Vec<usize>,
    /// The lanes that may not have entered it.
    doubtful: Vec<usize>,
}

pub struct Machine<'a, D: Domain> {
    pub plan: &'a Plan<'a>,
    pub domain: &'a D,
    pub role: Role,
    pub memories: Memories<'a, D>,
    pub lanes: Vec<Lane<D::Scalar>>,
    /// Whether the lanes are the pixels of a quad, and so have derivatives.
    pub is_quad: bool,
    pub active: Vec<Active>,
    pub width: usize,
    /// Each register's lanes, side by side.
    registers: Vec<D::Scalar>,
    /// The lanes that are still in the innermost loop.
    looping: Vec<usize>,
    steps: usize,
}

/// The type in which a domain holds a value. A handle is its resource's number.
pub fn held_as(ty: Type) -> Type {
    if matches!(ty, Type::Handle | Type::Void) { Type::I32 } else { ty }
}

impl<'a, D: Domain> Machine<'a, D> {
    /// A machine for groups of `width` invocations.
    pub fn new(plan: &'a Plan<'a>, memories: Memories<'a, D>, width: usize) -> Result<Self, Error> {
        let domain = memories.domain;
        let scalars = plan.types.len().saturating_mul(width);
        Error::check(scalars, MAX_GROUP_SCALARS, "values in a workgroup at a time")?;
        let mut registers = Vec::with_capacity(scalars);
        for &ty in &plan.types {
            registers.resize(registers.len() + width, domain.exactly(held_as(ty), 0));
        }
        let mut machine = Self {
            plan,
            domain,
            role: memories.role,
            memories,
            lanes: Vec::new(),
            is_quad: false,
            active: Vec::new(),
            width,
            registers,
            looping: Vec::new(),
            steps: 0,
        };
        for &value in &plan.constants {
            if let Op::Constant(bits) = plan.program[value].op {
                let ty = machine.type_of(value);
                let (start, bits) = (machine.start(value), truncate(ty, bits));
                machine.registers[start..start + width].fill(domain.exactly(ty, bits));
            }
        }
        Ok(machine)
    }

    #[inline]
    fn start(&self, value: Value) -> usize {
        self.plan.registers[value.index()] as usize * self.width
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        held_as(self.plan.program[value].ty)
    }

    #[inline]
    pub fn get(&self, value: Value, lane: usize) -> D::Scalar {
        self.registers[self.start(value) + lane]
    }

    #[inline]
    pub fn set(&mut self, value: Value, lane: usize, scalar: D::Scalar) {
        let start = self.start(value);
        self.registers[start + lane] = scalar;
    }

    /// Computes a value in every active lane from its operands there.
    #[inline]
    pub fn map<const N: usize>(
        &mut self,
        result: Value,
        operands: [Value; N],
        compute: impl Fn([D::Scalar; N]) -> D::Scalar,
    ) {
        let (result, starts) = (self.start(result), operands.map(|operand| self.start(operand)));
        for &Active { lane, .. } in &self.active {
            self.registers[result + lane] =
                compute(starts.map(|start| self.registers[start + lane]));
        }
    }

    /// An integer of at most 32 bits, if it can have only one value.
    pub fn word(&self, value: Value, lane: usize) -> Option<u32> {
        self.domain.known(self.type_of(value), self.get(value, lane)).map(|bits| bits as u32)
    }

    fn truth(&self, condition: Value, lane: usize) -> Option<bool> {
        truth(self.domain, self.get(condition, lane))
    }

    /// Gives up on a lane of the reference. A compiler's output runs on.
    pub fn give_up(&mut self, lane: usize, why: Undefined) {
        if self.role == Role::Reference {
            self.lanes[lane].undefined.get_or_insert(why);
            self.lanes[lane].has_ended = true;
        }
    }

    /// Runs the next workgroup, or the invocations of a draw.
    pub fn run_group(&mut self, inputs: Inputs) -> Result<(), Halt> {
        let plan = self.plan;
        let fresh = Lane {
            undefined: None,
            has_ended: false,
            is_discarded: Some(false),
            outputs: Vec::new(),
            passes: 0,
            doubts: 0,
        };
        self.lanes = vec![fresh; self.width];
        self.looping = (0..self.width).collect();
        self.steps = 0;
        self.memories.start_group();
        self.clear(&plan.conditions);
        let (mut next, mut running) = (0, Vec::new());
        while let Some(&step) = plan.steps.get(next) {
            next += 1;
            match step {
                Step::Run(value) => {
                    self.steps += self.active.len();
                    self.run(value, inputs)?;
                }
                Step::Enter { scope, skip } => {
                    self.enter(plan.program[scope].condition);
                    if self.active.is_empty() {
                        next = skip;
                    }
                }
                Step::Begin(index) => {
                    let begun = &plan.loops[index];
                    self.enter(begun.condition);
                    if self.active.is_empty() {
                        next = begun.steps.end;
                    } else {
                        running.push(self.begin(begun));
                    }
                }
                Step::Repeat(again) => {
                    let Some(innermost) = running.pop() else { continue };
                    if self.repeat(innermost.plan, again)? {
                        next = innermost.plan.steps.start + 1;
                        running.push(innermost);
                    } else {
                        self.finish(innermost);
                    }
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, condition: Value) {
        let start = self.start(condition);
        self.active.clear();
        for &lane in &self.looping {
            let holds = truth(self.domain, self.registers[start + lane]);
            if holds != Some(false) && !self.lanes[lane].has_ended {
                let is_sure = holds.is_some() && self.lanes[lane].doubts == 0;
                self.active.push(Active { lane, is_sure });
            }
        }
    }

    fn clear(&mut self, conditions: &[Value]) {
        let no = condition(self.domain, Some(false));
        for &value in conditions {
            let start = self.start(value);
            self.looping.iter().for_each(|lane| self.registers[start + lane] = no);
        }
    }

    /// A lane that may not enter a loop runs it as if it did, or its exit could never be known.
    fn begin(&mut self, plan: &'a Loop) -> Running<'a> {
        let lanes: Vec<usize> = self.active.iter().map(|active| active.lane).collect();
        let mut doubtful = lanes.clone();
        doubtful.retain(|&lane| self.truth(plan.condition, lane).is_none());
        for &lane in &doubtful {
            self.set(plan.condition, lane, condition(self.domain, Some(true)));
            self.lanes[lane].doubts += 1;
        }
        for carried in &plan.carried {
            self.map(carried.value, [carried.initial], |[initial]| initial);
        }
        let outside = std::mem::replace(&mut self.looping, lanes);
        Running { plan, outside, doubtful }
    }

    /// Readies the lanes that take another pass, and says whether there are any.
    fn repeat(&mut self, plan: &Loop, again: Value) -> Result<bool, Halt> {
        if self.role == Role::Compiled && self.steps > MAX_LOOP_STEPS {
            return Err(Error::EndlessLoop.into());
        }
        self.steps += self.looping.len() * (1 + plan.carried.len());
        let (mut looping, mut values) = (std::mem::take(&mut self.looping), Vec::new());
        looping.retain(|&lane| {
            self.lanes[lane].passes += 1;
            match self.truth(again, lane) {
                _ if self.lanes[lane].has_ended => {}
                Some(false) => return false,
                None => self.give_up(lane, Undefined::Indeterminate),
                _ if self.lanes[lane].passes > MAX_REFERENCE_PASSES
                    || self.steps > MAX_INVOCATION_STEPS =>
                {
                    self.give_up(lane, Undefined::Endless);
                }
                Some(true) => {}
            }
            values.clear();
            values.extend(plan.carried.iter().map(|carried| self.get(carried.next, lane)));
            for (carried, &scalar) in plan.carried.iter().zip(&values) {
                self.set(carried.value, lane, scalar);
            }
            !self.lanes[lane].has_ended
        });
        self.looping = looping;
        self.clear(&self.plan.conditions[plan.conditions.clone()]);
        Ok(!self.looping.is_empty())
    }

    fn finish(&mut self, Running { plan, outside, doubtful }: Running) {
        let unknown = condition(self.domain, None);
        for lane in doubtful {
            self.lanes[lane].doubts -= 1;
            self.set(plan.condition, lane, unknown);
            for &inner in &self.plan.conditions[plan.conditions.clone()] {
                if self.truth(inner, lane) == Some(true) {
                    self.set(inner, lane, unknown);
                }
            }
        }
        self.looping = outside;
    }
}

/// Whether a condition holds, if that is known.
#[inline]
pub fn truth<D: Domain>(domain: &D, condition: D::Scalar) -> Option<bool> {
    domain.known(Type::Bool, condition).map(|bits| bits != 0)
}

/// The reverse of [`truth`].
#[inline]
pub fn condition<D: Domain>(domain: &D, truth: Option<bool>) -> D::Scalar {
    match truth {
        Some(holds) => domain.exactly(Type::Bool, if holds { u32::MAX.into() } else { 0 }),
        None => domain.anything(Type::Bool),
    }
}
