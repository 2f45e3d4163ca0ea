//! Looks for the faults that one rewrite on random inputs does not show.
//!
//! Each kind has a module that says what evidence it needs. All of them end in the same test: the
//! program is run with and without the fault on realistic inputs, and its results must differ.

mod amplified;
mod domain;
mod eye;
mod half;
mod nan;
mod pairs;
mod quotient;
mod reduction;
mod report;
mod scene;
mod stage;

use fp64_lab_evaluator::ir::{Program, Value};

pub use self::nan::self_comparison;
pub use self::report::{Seen, replay, search, settings};
use self::stage::{Sample, Stage};
use crate::graph::number;
use crate::outcome::{Harm, Rule};

/// What a device does to a program. It is given each operation and the values so far, among which
/// is that operation's own, and may give other bits for it.
type Deviation<'p> = Box<dyn Fn(Value, &[u64]) -> Option<u64> + 'p>;

/// How much is known of the code around a unit.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Setting {
    /// Other audited code calls it. That code shows what it is given, and what its results are for.
    Helper,
    /// It is an entry point, or stands unused beside one.
    Shader,
    /// It is offered to callers that the audit cannot see.
    Library,
}

/// A fault, and an input on which it changes a result.
struct Harmed<'p> {
    /// The operation to blame.
    at: Value,
    harm: Harm,
    message: String,
    /// What the device does, as `before -> after`.
    change: String,
    /// The operations that must be fenced.
    operations: Vec<Value>,
    sample: Sample,
    /// What the author meant, where the code as written has no meaning.
    meant: Option<Deviation<'p>>,
    wrong: Deviation<'p>,
}

impl Harmed<'_> {
    fn rule(&self) -> Rule {
        match self.harm {
            Harm::RelativeToEye => Rule::Reassociate,
            Harm::ErrorTerm => Rule::Factor,
            Harm::NanTest => Rule::AssumeFinite,
            Harm::HalfOverflow => Rule::Precision,
            Harm::InexactQuotient => Rule::Reciprocal,
            Harm::Domain => Rule::Domain,
            Harm::Amplified => Rule::Accuracy,
        }
    }
}

/// The faults of one unit.
fn find<'p>(stage: &Stage<'p>, setting: Setting) -> Vec<Harmed<'p>> {
    let mut found = eye::find(stage);
    found.extend(reduction::find(stage));
    found.extend(nan::find(stage));
    if setting > Setting::Helper {
        found.extend(half::find(stage));
        found.extend(quotient::find(stage, setting));
        found.extend(domain::find(stage));
        found.extend(amplified::find(stage));
    }
    found
}

/// An `f32` among a trace's values.
fn float(values: &[u64], value: Value) -> f32 {
    f32::from_bits(values[value.index()] as u32)
}

fn bits(x: f32) -> u64 {
    x.to_bits().into()
}

/// A deviation that changes one operation.
fn only<'p>(at: Value, result: impl Fn(&[u64]) -> f32 + 'p) -> Deviation<'p> {
    Box::new(move |value, values| (value == at).then(|| bits(result(values))))
}

/// SPIR-V's name for the built-in that an operation is a part of.
fn built_in(program: &Program, value: Value) -> Option<&'static str> {
    program[value].origin.compound.map(|compound| program.compound_name(compound))
}

/// A value of any type among a trace's values.
fn scalar(program: &Program, values: &[u64], value: Value) -> f64 {
    number(program[value].ty, values[value.index()])
}
