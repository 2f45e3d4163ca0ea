//! Writes random WGSL programs that are valid, end, and are well defined.
//!
//! A program is a library with a function named `test`, or else has one entry point named `main`.
//! Each one uses a random part of the language, so that no common construct crowds out the rest and
//! no one fault of a compiler spoils many programs. This is known as swarm testing.
//!
//! Four rules keep a program sound:
//!
//! - An expression is either a run-time one or a constant, and the generator always knows which. A
//!   constant operand comes from values that cannot make the compiler refuse the program.
//! - Each loop has a counter that only the loop changes, and each index is brought into bounds.
//! - Integers and branches depend only on floats that no rounding has touched.
//! - An invocation writes only its own part of shared memory, and reads the rest between barriers.

mod calls;
mod constants;
mod control_flow;
mod declarations;
mod entry_points;
mod expressions;
mod features;
mod generator;
mod hazards;
mod library;
mod names;
mod random;
mod statements;
mod tables;
mod templates;
mod types;

use std::ops::RangeInclusive;

use features::Feature;
use generator::Generator;
use random::Random;

/// How long a program is. A short one compiles quickly, and is nearly fit for a bug report.
const LINES: RangeInclusive<usize> = 10..=60;
const MOST_BYTES: usize = 3500;

/// The program that a seed stands for. It is the same on every machine.
pub fn program(seed: u64) -> String {
    write(seed, |random| Generator::new(random))
}

/// A program with an entry point, of which FXC refuses about one in four.
///
/// It is for compiling alone. It may race, take derivatives and barriers where only some invocations
/// do, and loop for billions of passes.
pub fn program_for_fxc(seed: u64) -> String {
    write(seed, |random| Generator::for_fxc(random))
}

fn write(seed: u64, start: impl Fn(&Random) -> Generator<'_>) -> String {
    let random = Random::new(seed);
    loop {
        let mut generator = start(&random);
        if generator.has(Feature::EntryPoint) {
            generator.entry_point();
        } else {
            generator.library();
        }
        let text = generator.finish();
        if LINES.contains(&text.lines().count()) && text.len() <= MOST_BYTES {
            return text;
        }
    }
}
