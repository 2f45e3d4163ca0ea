//! Runs one invocation of any program and keeps every value, with inputs made up on demand.
//!
//! The evaluator's own machine needs a job, which a user's entry point does not have.

use fp64_lab_evaluator::ir::{
    Address, Binary, Input, Op, Program, ResourceId, Type, Value, fused_multiply_add,
};
use fp64_lab_kernel::{TEXEL_WORDS, TEXTURE_WIDTH};

/// Passes of all loops together, after which an invocation is given up.
const MAX_PASSES: usize = 1024;
/// Operations after which no loop repeats.
const MAX_STEPS: usize = 1 << 20;

/// Passes of one loop, and of all loops, whose values are kept.
const KEPT_PASSES: (usize, usize) = (2, 16);

/// Where a value enters or leaves a program. A rewrite keeps these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Port {
    /// A word of a resource.
    Memory(ResourceId, u32),
    /// An operand or the result of the program's nth opaque operation.
    Opaque(u32, u32),
    /// A channel of the fragment.
    Channel(u32),
    /// A component of the fragment's position, or of the invocation's id.
    Position(u8),
    /// One of a resource's measures, by its number.
    Extent(ResourceId, u8),
}

impl Port {
    /// What a position or a measure is in the first invocation of one of the lab's kernels.
    pub fn in_kernel(self, ty: Type) -> Option<u64> {
        match self {
            Self::Position(_) if ty == Type::F32 => Some(0.5_f32.to_bits().into()),
            Self::Position(_) => Some(0),
            Self::Extent(..) => Some(TEXTURE_WIDTH as u64),
            _ => None,
        }
    }
}

/// A value that a program hands out.
#[derive(Clone, Copy)]
pub struct Output {
    pub value: Value,
    pub ty: Type,
    pub bits: u64,
}

/// The last value written to each port, in the ports' order.
///
/// Most programs write in that order, so a list is quicker than a tree.
#[derive(Default)]
pub struct Outputs(Vec<(Port, Output)>);

impl Outputs {
    pub fn iter(&self) -> impl Iterator<Item = (&Port, &Output)> {
        self.0.iter().map(|(port, output)| (port, output))
    }

    pub fn values(&self) -> impl Iterator<Item = &Output> {
        self.0.iter().map(|(_, output)| output)
    }

    pub fn get(&self, port: &Port) -> Option<&Output> {
        self.position(port).ok().map(|index| &self.0[index].1)
    }

    fn insert(&mut self, port: Port, output: Output) {
        match self.position(&port) {
            Ok(index) => self.0[index].1 = output,
            Err(index) => self.0.insert(index, (port, output)),
        }
    }

    fn position(&self, port: &Port) -> Result<usize, usize> {
        match self.0.last() {
            Some((last, _)) if last < port => Err(self.0.len()),
            _ => self.0.binary_search_by_key(port, |&(port, _)| port),
        }
    }
}

/// One invocation.
pub struct Trace {
    /// Each value as it was last computed, or zero.
    pub values: Vec<u64>,
    /// The values so far at the end of some early passes. A loop's last pass often skips its body.
    passes: Vec<Vec<u64>>,
    pub outputs: Outputs,
    /// Whether every loop came to its own end.
    pub finished: bool,
    /// Operations visited.
    pub steps: usize,
}

impl Trace {
    /// Sets of values that held at one time. Each may stop short of the program's end.
    pub fn states(&self) -> impl Iterator<Item = &[u64]> {
        self.passes.iter().chain([&self.values]).map(Vec::as_slice)
    }
}

/// A program, ready to be traced.
pub struct Tracer<'p> {
    program: &'p Program,
    order: Vec<Value>,
    /// By scope, the first operation within it.
    starts: Vec<usize>,
    /// By operation, the next one that is outside its scope.
    exits: Vec<usize>,
    /// By operation, how many opaque ones come before it.
    ordinals: Vec<u32>,
}

impl<'p> Tracer<'p> {
    pub fn new(program: &'p Program) -> Self {
        let mut starts = vec![usize::MAX; program.scopes().len()];
        let (mut ordinals, mut opaque) = (Vec::new(), 0);
        for (value, operation) in program.operations() {
            for scope in program.enclosing(operation.scope) {
                if starts[scope.index()] != usize::MAX {
                    break;
                }
                starts[scope.index()] = value.index();
            }
            ordinals.push(opaque);
            opaque += u32::from(matches!(operation.op, Op::Opaque(_)));
        }
        let order: Vec<Value> = program.operations().map(|(value, _)| value).collect();
        let mut exits = vec![0; order.len()];
        for (value, operation) in program.operations().rev() {
            let is_inside =
                |&later: &Value| program.is_within(program[later].scope, operation.scope);
            let mut exit = value.index() + 1;
            while order.get(exit).is_some_and(is_inside) {
                exit = exits[exit];
            }
            exits[value.index()] = exit;
        }
        Self { program, order, starts, exits, ordinals }
    }

    /// Runs the first invocation. `input` is given each port that is read, and its reader.
    pub fn run(&self, input: impl FnMut(Port, Value) -> u64) -> Trace {
        self.run_keeping(KEPT_PASSES.1, input, |_, _| None)
    }

    /// As [`Self::run`], but with no states other than the last.
    pub fn run_to_end(&self, input: impl FnMut(Port, Value) -> u64) -> Trace {
        self.run_keeping(0, input, |_, _| None)
    }

    /// The same, but `alter` sees the values after each operation, and may replace its result.
    pub fn run_altered(
        &self,
        input: impl FnMut(Port, Value) -> u64,
        alter: impl Fn(Value, &[u64]) -> Option<u64>,
    ) -> Trace {
        self.run_keeping(0, input, alter)
    }

    fn run_keeping(
        &self,
        most_passes: usize,
        mut input: impl FnMut(Port, Value) -> u64,
        alter: impl Fn(Value, &[u64]) -> Option<u64>,
    ) -> Trace {
        let values = vec![0; self.order.len()];
        let mut trace = Trace {
            values,
            passes: Vec::new(),
            outputs: Outputs::default(),
            finished: true,
            steps: 0,
        };
        let (mut position, mut passes) = (0, 0);
        let mut repeating = vec![false; self.starts.len()];
        while let Some(&value) = self.order.get(position) {
            let operation = &self.program[value];
            let scope = operation.scope.index();
            let runs =
                scope == 0 || trace.values[self.program[operation.scope].condition.index()] != 0;
            if !runs {
                // Most of a branchy program lies off the path, and is passed over a scope at a time.
                let exit = self.exits[position];
                trace.values[position..exit].fill(0);
                trace.steps += exit - position;
                position = exit;
                continue;
            }
            position += 1;
            trace.steps += 1;
            match operation.op {
                Op::Carried { .. } if repeating[scope] => {}
                Op::Repeat(again) => {
                    let again = trace.values[again.index()] != 0;
                    passes += usize::from(again);
                    trace.finished &= !again || (passes < MAX_PASSES && trace.steps < MAX_STEPS);
                    repeating[scope] = again && trace.finished;
                    if repeating[scope] {
                        let kept = trace.passes.iter().filter(|pass| pass.len() == position);
                        if kept.count() < KEPT_PASSES.0 && trace.passes.len() < most_passes {
                            trace.passes.push(trace.values[..position].to_vec());
                        }
                        position = self.starts[scope];
                        self.carry(value, &mut trace.values);
                    } else if again {
                        self.write_carried(value, &mut trace);
                    }
                }
                _ => {
                    trace.values[value.index()] = self.step(value, &mut trace, &mut input);
                    if let Some(bits) = alter(value, &trace.values) {
                        trace.values[value.index()] = bits;
                    }
                }
            }
        }
        trace
    }

    /// Makes outputs of the floats that a loop had come to when it was given up.
    fn write_carried(&self, repeat: Value, trace: &mut Trace) {
        let body = &self.order[self.starts[self.program[repeat].scope.index()]..repeat.index()];
        let is_float = |x: &&Value| self.program[**x].ty == Type::F32;
        let carried = body
            .iter()
            .filter(is_float)
            .filter(|&&x| matches!(self.program[x].op, Op::Carried { .. }));
        for (&value, number) in carried.zip(0..) {
            let output = Output { value, ty: Type::F32, bits: trace.values[value.index()] };
            trace.outputs.insert(Port::Opaque(u32::MAX, number), output);
        }
    }

    /// Gives a loop's carried values their next ones, all at once.
    fn carry(&self, repeat: Value, values: &mut [u64]) {
        let scope = self.program[repeat].scope;
        let body = self.order[self.starts[scope.index()]..repeat.index()].iter();
        let carried = body.filter_map(|&value| match self.program[value].op {
            Op::Carried { next, .. } if self.program[value].scope == scope => {
                Some((value, values[next.index()]))
            }
            _ => None,
        });
        for (value, bits) in carried.collect::<Vec<_>>() {
            values[value.index()] = bits;
        }
    }

    fn step(
        &self,
        value: Value,
        trace: &mut Trace,
        input: &mut impl FnMut(Port, Value) -> u64,
    ) -> u64 {
        let Trace { values, outputs, .. } = trace;
        let (program, ty) = (self.program, self.program[value].ty);
        let bits = |operand: Value| values[operand.index()];
        let word = |at: Address| {
            Port::Memory(at.buffer, at.offset.wrapping_add(at.index.map_or(0, bits) as u32))
        };
        let mut write = |port, operand: Value| {
            outputs.insert(
                port,
                Output { value: operand, ty: program[operand].ty, bits: bits(operand) },
            );
            0
        };
        match program[value].op {
            Op::Constant(constant) => constant,
            Op::Unary(op, a) => op.apply(program[a].ty, ty, bits(a)),
            // naga's SPIR-V has this for `!=`, which is true of a NaN everywhere else.
            Op::Binary(Binary::FLessOrGreater, a, b) => {
                Binary::FEqual.apply(program[a].ty, bits(a), bits(b)) ^ u64::from(u32::MAX)
            }
            Op::Binary(op, a, b) => op.apply(program[a].ty, bits(a), bits(b)),
            Op::Fma(a, b, c) => fused_multiply_add(ty, bits(a), bits(b), bits(c)),
            Op::Select(when, a, b) | Op::Merge(when, a, b) => {
                bits(if bits(when) != 0 { a } else { b })
            }
            Op::Carried { initial, .. } => bits(initial),
            Op::Input(Input::FragCoord(axis) | Input::InvocationId(axis)) => {
                input(Port::Position(axis), value)
            }
            Op::Input(_) | Op::Handle(_) | Op::Repeat(_) => 0,
            Op::Extent(resource, extent) => input(Port::Extent(resource, extent as u8), value),
            Op::Load(at) => match outputs.get(&word(at)) {
                Some(written) => written.bits,
                None => input(word(at), value),
            },
            Op::Fetch { image, at: [x, ..], channel } => {
                let first = (bits(x) as u32).wrapping_mul(TEXEL_WORDS as u32);
                input(Port::Memory(image, first + u32::from(channel)), value)
            }
            Op::Store(at, stored) => write(word(at), stored),
            Op::Output(channel, stored) => write(Port::Channel(channel), stored),
            Op::Opaque(_) if ty != Type::Void => {
                input(Port::Opaque(self.ordinals[value.index()], 0), value)
            }
            Op::Opaque(ref opaque) if opaque.name == "OpKill" => {
                write(Port::Opaque(self.ordinals[value.index()], 0), Value::TRUE)
            }
            Op::Opaque(ref opaque) => {
                for (index, &operand) in (0..).zip(&opaque.operands) {
                    write(Port::Opaque(self.ordinals[value.index()], index), operand);
                }
                0
            }
        }
    }
}
