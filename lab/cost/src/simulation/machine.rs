//! Runs statements as FXC does: on what is known when it compiles, emitting code for the rest.

use rustc_hash::FxHashSet;

use super::code::{Code, Role};
use super::flow::Flow;
use super::memory::{Join, Memory};
use super::program::{Action, Jump, Operand, Place, Program, Space, Statement};
use super::read::OUTSIDE;
use super::shared::Sharing;
use super::value::{Node, RUN_TIME, Scalar, UNSET, UNSURE, VARYING, Value};
use super::watch::{Unrolled, Watch};
use super::{Change, FxcCounts, Route};
use crate::{FxcLimit, OpClass};

/// The most statements that one run follows.
const MOST_STEPS: u64 = 4_000_000;
/// The most calls, branches and loops that may be open at once, so that the stack cannot overflow.
const DEEPEST: usize = 200;

/// Why a run cannot go on.
pub(super) enum Stop {
    /// A write to a part that FXC cannot address. Unrolling a loop around it may yet help.
    Unaddressable(Place),
    Refused(Finding),
    /// The run must be made again, letting this statement by.
    Excuse(Place),
    TooLarge,
}

/// A refusal, before its places have names.
#[derive(Clone)]
pub(super) struct Finding {
    pub limit: FxcLimit,
    pub place: Place,
    pub cause: Option<Place>,
}

/// Whether the statement after this one is reached.
pub(super) type Onward = Result<bool, Stop>;

/// One inlined copy of a call.
pub(super) struct Inlined {
    pub place: Place,
    pub callee: usize,
    pub size: u64,
}

/// One call in progress.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    registers: usize,
    /// The slot of its result, which its variables follow.
    pub result: usize,
    /// The calls around it.
    pub depth: usize,
    /// A number that no other call has.
    pub serial: u32,
    /// Where the innermost call with a line is.
    caller: Place,
}

/// What stays the same from one run of a simulation to the next.
pub(super) struct Setting<'a> {
    pub program: &'a Program,
    pub route: Route,
    pub changes: &'a [Change],
    /// The statements that an earlier run refused, and that this one lets by.
    pub excused: FxHashSet<Place>,
    /// The reads of workgroup memory that an earlier run found a write to race with.
    pub racing: FxHashSet<Place>,
    /// Whether ANGLE's `[loop]` and `[flatten]` are on.
    pub has_attributes: bool,
}

pub(super) struct Machine<'a> {
    pub setting: &'a Setting<'a>,
    pub memory: Memory,
    pub code: Code,
    registers: Vec<Value>,
    pub frame: Frame,
    pub flow: Flow,
    /// The target of each kind of [`Jump`].
    pub joins: [Join; 4],
    pub watch: Watch,
    pub sharing: Sharing,
    /// The refusals that hold if their code is not thrown away.
    pub findings: Vec<Finding>,
    pub inlined: Vec<Inlined>,
    pub unrolled: Vec<Unrolled>,
    pub visited: u64,
    /// The counts that are taken as statements run, since the code does not show them.
    pub tally: FxcCounts,
    pub steps: u64,
    pub depth: usize,
    /// Whether ANGLE has taken the derivatives out of this code.
    pub lacks_derivatives: bool,
    /// Set when a loop marked `[loop]` has to be unrolled, after which ANGLE tries without marks.
    pub needs_no_attributes: bool,
    /// Set when a loop's trial run was cut short to save time.
    pub is_partial: bool,
    /// The largest array that is indexed at run time, and the deepest branch, with their places.
    pub largest_array: Option<(u32, Place)>,
    pub deepest: Option<(u16, Place)>,
    calls: u32,
}

impl<'a> Machine<'a> {
    pub fn new(setting: &'a Setting<'a>) -> Self {
        let (mut memory, mut code) = (Memory::default(), Code::new());
        memory.slots.extend(setting.program.globals.iter().map(|global| global.initial.clone()));
        code.emit(None, 0, Role::Plain);
        Self {
            setting,
            memory,
            code,
            registers: Vec::new(),
            frame: Frame::default(),
            flow: Flow::default(),
            joins: Default::default(),
            watch: Watch::default(),
            sharing: Sharing::default(),
            findings: Vec::new(),
            inlined: Vec::new(),
            unrolled: Vec::new(),
            visited: 0,
            tally: FxcCounts::default(),
            steps: 0,
            depth: 0,
            lacks_derivatives: false,
            needs_no_attributes: false,
            is_partial: false,
            largest_array: None,
            deepest: None,
            calls: 0,
        }
    }

    /// Runs the entry point, or a library's function on arguments that are not known.
    pub fn run_root(&mut self, root: usize) -> Result<(), Stop> {
        let program = self.setting.program;
        let is_entry_point = root == program.entry_point;
        let mut arguments = Vec::new();
        for parameter in &program.functions[root].parameters {
            // A caller may well pass a constant for an index or a count.
            let taint = if parameter.is_float { VARYING | RUN_TIME } else { UNSURE };
            let mut value = Value::All(Scalar::unknown(OUTSIDE, taint));
            if parameter.is_pointer {
                let pointer = Value::pointer(self.memory.slots.len(), Space::Registers, 1);
                self.memory.slots.push(std::mem::replace(&mut value, pointer));
            }
            arguments.push(value);
        }
        if !is_entry_point {
            self.frame.depth = 1;
            for (slot, global) in self.memory.slots.iter_mut().zip(&program.globals) {
                if global.space == Space::Registers {
                    *slot = Value::All(Scalar::unknown(OUTSIDE, UNSURE));
                }
            }
        }
        let result = self.inline(root, arguments, program.functions[root].start)?;
        let is_seen = |slot: usize| !is_entry_point || program.globals[slot].space == Space::Output;
        let seen = self.memory.slots.iter().enumerate().filter(|(slot, _)| is_seen(*slot));
        let outputs = self.code.blur(seen.map(|(_, value)| value).chain([&result]));
        self.code.keep(outputs.node);
        Ok(())
    }

    pub fn get(&self, operand: Operand) -> &Value {
        match operand {
            Operand::Constant(index) => &self.setting.program.constants[index as usize],
            Operand::Register(index) => &self.registers[self.frame.registers + index as usize],
        }
    }

    pub fn is_angle(&self) -> bool {
        self.setting.route == Route::Angle
    }

    /// Notes a refusal, unless the last one was the same.
    pub fn refuse(&mut self, limit: FxcLimit, place: Place, cause: Option<Place>) {
        if self.findings.last().is_none_or(|last| last.place != place) {
            self.findings.push(Finding { limit, place, cause });
        }
    }

    pub fn run(&mut self, statements: &[Statement]) -> Onward {
        self.steps += statements.len() as u64 + 1;
        if self.steps > MOST_STEPS || self.depth > DEEPEST {
            return Err(Stop::TooLarge);
        }
        self.depth += 1;
        let mut onward = Ok(true);
        for statement in statements {
            onward = self.statement(statement);
            if !matches!(onward, Ok(true)) {
                break;
            }
        }
        self.depth -= 1;
        onward
    }

    fn statement(&mut self, Statement { place, action }: &Statement) -> Onward {
        // The functions that naga adds have no lines.
        let place =
            if place.line == 0 && self.frame.depth > 1 { self.frame.caller } else { *place };
        match action {
            Action::Let(register, expression) => {
                let value = self.evaluate(expression, place)?;
                self.registers[self.frame.registers + register] = value;
            }
            Action::Store(pointer, value) => self.store(*pointer, *value, place)?,
            Action::WriteTexel(operands) => self.write_texel(operands, place),
            Action::Barrier { is_workgroup_only } => self.barrier(*is_workgroup_only, place),
            Action::Discard => {
                self.watch.is_costly = true;
                self.sharing.discarded_since =
                    self.sharing.discarded_since.or(self.flow.writable_since());
                let discard = self.effect(OpClass::Other, []);
                self.code.keep(discard);
            }
            Action::If(branch) => return self.branch(branch, place),
            Action::Switch(switch) => return self.switch(switch, place),
            Action::Loop(each) => return self.run_loop(each, place),
            Action::Jump(jump, value) => {
                if let Some(value) = value {
                    self.set_result(*value);
                }
                self.jump(*jump, place);
                return Ok(false);
            }
            Action::TooDeep => return Err(Stop::TooLarge),
        }
        Ok(true)
    }

    /// After an early `return`, FXC takes the result for one that may
    /// never have been set, and so for one that varies.
    fn set_result(&mut self, value: Operand) {
        let mut value = self.get(value).clone();
        if self.flow.taken[Jump::Return as usize].is_some() {
            value =
                value.zip(&value, &mut |it, _| Scalar { taint: it.taint | VARYING | UNSET, ..it });
        }
        self.memory.write(self.frame.result, value);
    }

    /// Emits an operation that must happen only where its statement is reached.
    pub fn effect<'v>(
        &mut self,
        class: OpClass,
        values: impl IntoIterator<Item = &'v Value>,
    ) -> Node {
        let deciders = self.flow.deciders(&mut self.code);
        let node = self.code.emit(Some(class), 0, Role::Plain);
        self.code.add_use(node, deciders);
        values.into_iter().for_each(|value| _ = self.code.use_value(node, value));
        self.visited += 1;
        node
    }

    /// Runs a function's body in place of a call, and gives its result.
    pub fn inline(
        &mut self,
        index: usize,
        arguments: Vec<Value>,
        place: Place,
    ) -> Result<Value, Stop> {
        let function = &self.setting.program.functions[index];
        self.calls += 1;
        self.steps += function.locals.len() as u64;
        let frame = Frame {
            registers: self.registers.len(),
            result: self.memory.slots.len(),
            depth: self.frame.depth + 1,
            serial: self.calls,
            caller: place,
        };
        self.registers.extend(arguments);
        self.registers.resize(frame.registers + function.registers, Value::ZERO);
        self.memory.slots.push(Value::ZERO);
        for (register, local) in &function.locals {
            let pointer = Value::pointer(self.memory.slots.len(), local.space, local.size);
            self.registers[frame.registers + register] = pointer;
            self.memory.slots.push(local.initial.clone());
        }
        let (caller, outside) = (std::mem::replace(&mut self.frame, frame), self.flow);
        let outer_join = std::mem::take(&mut self.joins[Jump::Return as usize]);
        self.flow = Flow { taint: 0, loop_taint: 0, ..outside.inside(&mut self.code) };
        let onward = self.run(&function.body);
        if matches!(onward, Ok(true)) {
            if let Some(discard) = function.open_end.filter(|_| !self.is_angle()) {
                self.refuse(FxcLimit::NoReturn, discard, None);
            }
            self.arrive(Jump::Return);
        }
        self.leave(Jump::Return, outer_join, outside);
        let result = self.memory.slots[frame.result].clone();
        self.memory.slots.truncate(frame.result);
        self.registers.truncate(frame.registers);
        self.frame = caller;
        onward.map(|_| result)
    }
}
