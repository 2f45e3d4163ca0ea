//! Runs one lane an operation at a time, so that each float result can be seen and changed.

use fp64_lab_evaluator::ir::{Address, Extent, Op, Program, ResourceId, Value, fused_multiply_add};
use fp64_lab_kernel::{INPUT_BINDING, Resource};

use crate::case::Lane;

/// Far more than a generated program takes. The reducer can make a loop endless.
const MAX_STEPS: usize = 200_000;

/// A program of one input texel and one output texel, with the contents of its resources.
pub struct Tracer {
    pub program: Program,
    resources: Vec<Resource>,
    /// The operations that an output depends on.
    live: Vec<Value>,
}

impl Tracer {
    pub fn new(program: Program, resources: Vec<Resource>) -> Self {
        let is_live = program.liveness();
        let values = program.operations().map(|(value, _)| value);
        let live = values.filter(|value| is_live[value.index()]).collect();
        Self { program, resources, live }
    }

    pub fn live(&self) -> &[Value] {
        &self.live
    }

    /// The lane's output, unless it does not end.
    ///
    /// `watch` is given each operation that runs, with every value so far, and gives its result.
    pub fn run(&self, input: Lane, mut watch: impl FnMut(Value, &[u64]) -> u64) -> Option<Lane> {
        let program = &self.program;
        let (mut values, mut output) = (vec![0; program.size()], Lane::default());
        let (mut position, mut repeating) = (0, vec![false; program.scopes().len()]);
        for _ in 0..MAX_STEPS {
            let Some(&value) = self.live.get(position) else { return Some(output) };
            position += 1;
            let scope = program[value].scope;
            let condition = program[scope].condition;
            if condition != Value::TRUE && values[condition.index()] == 0 {
                values[value.index()] = 0;
                continue;
            }
            match program[value].op {
                Op::Carried { .. } if repeating[scope.index()] => {}
                Op::Repeat(again) => {
                    repeating[scope.index()] = values[again.index()] != 0;
                    if repeating[scope.index()] {
                        let is_inside = |&it: &Value| program.is_within(program[it].scope, scope);
                        position = self.live.iter().position(is_inside)?;
                        let last_pass = values.clone();
                        for &it in self.live.iter().filter(|&&it| program[it].scope == scope) {
                            if let Op::Carried { next, .. } = program[it].op {
                                values[it.index()] = last_pass[next.index()];
                            }
                        }
                    }
                }
                Op::Store(at, stored) => output[word(at, &values)] = values[stored.index()] as u32,
                _ => {
                    values[value.index()] = self.result(value, &values, &input)?;
                    values[value.index()] = watch(value, &values);
                }
            }
        }
        None
    }

    fn result(&self, value: Value, values: &[u64], input: &Lane) -> Option<u64> {
        let (program, bits) = (&self.program, |operand: Value| values[operand.index()]);
        let contents = |resource: ResourceId| match program[resource].binding {
            Some(INPUT_BINDING) => &input[..],
            binding => {
                let found = self.resources.iter().find(|it| Some(it.binding) == binding);
                found.map_or(&input[..], |it| &it.words)
            }
        };
        let read = |resource, at: usize| contents(resource).get(at).map_or(0, |&it| it.into());
        Some(match program[value].op {
            Op::Constant(constant) => constant,
            Op::Input(_) | Op::Handle(_) => 0,
            Op::Unary(op, a) => op.apply(program[a].ty, program[value].ty, bits(a)),
            Op::Binary(op, a, b) => op.apply(program[a].ty, bits(a), bits(b)),
            Op::Fma(a, b, c) => fused_multiply_add(program[value].ty, bits(a), bits(b), bits(c)),
            Op::Select(when, a, b) | Op::Merge(when, a, b) => {
                bits(if bits(when) != 0 { a } else { b })
            }
            Op::Carried { initial, .. } => bits(initial),
            Op::Load(at) => read(at.buffer, word(at, values)),
            Op::Fetch { image, at, channel } if at.map(bits) == [0; 3] => {
                read(image, channel.into())
            }
            Op::Fetch { .. } => 0,
            Op::Extent(buffer, Extent::Words) => contents(buffer).len() as u64,
            Op::Extent(..) => 1,
            _ => return None,
        })
    }
}

fn word(at: Address, values: &[u64]) -> usize {
    at.offset as usize + at.index.map_or(0, |index| values[index.index()] as usize)
}
