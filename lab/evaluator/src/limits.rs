//! What the evaluator refuses, so that no shader exhausts its time, memory or stack.

/// SPIR-V instructions in the entry point once every call is inlined.
pub const MAX_INLINED_INSTRUCTIONS: usize = 1 << 23;
/// Scalar operations in a lowered program.
pub const MAX_OPERATIONS: usize = 1 << 22;
/// Scalars that lowering may copy between values, variables and branches.
pub const MAX_SCALAR_COPIES: usize = 1 << 26;
/// Calls within calls.
pub const MAX_CALL_DEPTH: usize = 128;
/// Branches and loops within one another, through calls. Code after an early exit is one deeper.
pub const MAX_NESTING: usize = 4096;
/// Arrays and structs within one another.
pub const MAX_TYPE_DEPTH: usize = 64;
/// Scalars in one value, or in one variable that is not a buffer.
pub const MAX_VARIABLE_SCALARS: usize = 1 << 14;
/// Words that one lane holds at a time, with its inputs, outputs and constants.
pub const MAX_LIVE_WORDS: usize = 1 << 16;
/// Steps after which no loop may repeat. A step is one simple operation on a batch of lanes.
pub const MAX_LOOP_STEPS: usize = 1 << 27;
/// The selects that accesses to large variables may cost an analysis, before memory is used instead.
pub const MAX_SELECTS: usize = 1 << 13;
/// Scalars in one variable of a group that runs in lockstep, or in all its registers.
pub const MAX_GROUP_SCALARS: usize = 1 << 22;
/// Operations, summed over a group's invocations, after which no loop of the reference may repeat.
pub const MAX_INVOCATION_STEPS: usize = 1 << 21;
/// Passes of all loops in one invocation of the reference. Mesa cuts loops short at 65,535.
pub const MAX_REFERENCE_PASSES: usize = 10_000;
