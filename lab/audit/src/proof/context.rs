//! What surrounds the audited code, and which values come from there or go there.

use fp64_lab_evaluator::ir::{Input, Op, Opaque, Program, Type, Value};
use fp64_lab_kernel::Stage;

use super::words::Place;

/// What surrounds the code that is audited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    /// A caller, with float arithmetic of its own on the arguments and the results.
    Called,
    /// Only the code that a driver adds.
    EntryPoint,
}

impl Context {
    /// Whether a value may have been computed by other code that the compiler sees.
    pub(crate) fn supplies(self, program: &Program, value: Value) -> bool {
        let (op, is_called) = (&program[value].op, self == Self::Called);
        match op {
            Op::Load(address) if !program[address.buffer].read_only => is_called,
            Op::Load(_) | Op::Fetch { .. } => is_called && Place::of(program, op).is_none(),
            Op::Opaque(opaque) if opaque.name == Opaque::PRIVATE_VARIABLE => is_called,
            // Drivers link the stages, and naga's Metal code divides a normalized attribute by 255.
            Op::Opaque(opaque) if opaque.name == Opaque::STAGE_INPUT => {
                program.stage() == Some(Stage::Fragment) || program[value].ty.is_float()
            }
            // A driver may finish a filtered sample, or a point's coordinate, in the shader.
            Op::Opaque(_) => program[value].ty.is_float(),
            // Drivers add the half pixel, and flip `y`, in the shader.
            Op::Input(Input::FragCoord(_)) => true,
            _ => false,
        }
    }

    /// Whether an operation hands its operands to a caller.
    pub(crate) fn receives(self, program: &Program, value: Value) -> bool {
        self == Self::Called
            && match &program[value].op {
                Op::Store(..) | Op::Output(..) => true,
                Op::Opaque(opaque) => {
                    program[value].ty == Type::Void && opaque.name == Opaque::PRIVATE_VARIABLE
                }
                _ => false,
            }
    }
}

/// Constructs whose results are new values, and which hand their operands to no other code.
const SEALED: [&str; 15] = [
    Opaque::STAGE_INPUT,
    Opaque::STAGE_OUTPUT,
    "the built-in ",
    Opaque::PRIVATE_VARIABLE,
    "OpImageSample",
    "OpImageFetch",
    "OpImageGather",
    "OpImageDrefGather",
    "OpImageQuery",
    "OpImageWrite",
    "OpSampledImage",
    "OpKill",
    "OpTerminateInvocation",
    "OpControlBarrier",
    "OpMemoryBarrier",
];

/// Whether a construct is one of those.
pub fn is_sealed(opaque: &Opaque) -> bool {
    SEALED.iter().any(|name| opaque.name.starts_with(name))
}
