//! One function or entry point to check, and the cases that it gets.

use std::collections::BTreeMap;
use std::path::PathBuf;

use fp64_lab_evaluator::Undefined;
use fp64_lab_kernel::{Fault, Job, Language, Stage, contain_panic};
use fp64_lab_runners::{Task, Translator};
use fp64_lab_translate::{Dialect, Translation};

use crate::entry::EntryCall;
use crate::field::Field;
use crate::lanes::LaneCall;
use crate::trial::Trial;
use crate::values::{Values, covers, suits};

/// How many cases a function or an entry point gets. Those of a lesser effort are among a greater's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    pub(crate) lanes: usize,
    /// Each costs a compile on every runner.
    pub(crate) uniform_sets: usize,
    pub(crate) dispatches: usize,
}

impl Effort {
    /// For a user's shader: enough that each parameter meets every edge.
    pub const THOROUGH: Self = Self { lanes: 512, uniform_sets: 4, dispatches: 16 };
    /// For a generated program, where another program finds more than more cases would.
    pub const QUICK: Self = Self { lanes: 64, uniform_sets: 1, dispatches: 8 };
}

/// Which cases to make, and from what.
#[derive(Clone, Copy)]
pub struct Cases<'a> {
    /// The values.
    pub values: &'a Values,
    /// How many.
    pub effort: Effort,
    /// The number of the only one, if the others are not wanted.
    pub only: Option<usize>,
}

impl Cases<'_> {
    pub(crate) fn includes(&self, number: usize) -> bool {
        self.only.is_none_or(|only| only == number)
    }

    /// Words that hold each field's value in a case.
    pub(crate) fn fill(&self, fields: &[Field], words: usize, number: usize) -> Vec<u32> {
        let mut words = vec![0; words];
        for field in fields {
            field.write(&mut words, self.values.bits(&field.path, field.scalar, number, 0));
        }
        words
    }
}

/// A function or an entry point.
pub struct Unit {
    /// The shader that it is in.
    pub file: PathBuf,
    /// Its name.
    pub name: String,
    /// The line on which it starts.
    pub line: Option<usize>,
    /// Whether it is an entry point.
    pub is_entry_point: bool,
    /// How to run it, or why it cannot be run.
    pub(crate) call: Result<AnyCall, Fault>,
}

pub(crate) enum AnyCall {
    Lanes(LaneCall),
    Entry(EntryCall),
}

/// A unit's trials, and the cases that were left out of them.
#[derive(Default)]
pub(crate) struct Planned {
    pub trials: Vec<Trial>,
    pub left_out: BTreeMap<Undefined, usize>,
}

impl Planned {
    /// What is expected of a case, unless it is undefined, which is counted.
    pub fn keep<T>(&mut self, expected: Result<T, Undefined>) -> Option<T> {
        expected.map_err(|why| *self.left_out.entry(why).or_default() += 1).ok()
    }
}

impl Unit {
    /// A function that a lane kernel calls, or else the reason why it cannot.
    pub fn of_function(file: PathBuf, name: String, call: Result<LaneCall, Fault>) -> Self {
        Self { file, name, line: None, is_entry_point: false, call: call.map(AnyCall::Lanes) }
    }

    /// A whole shader that naga's front end does not take.
    pub fn unparsed(file: PathBuf, name: String, why: Fault) -> Self {
        Self::of_function(file, name, Err(why))
    }

    pub(crate) fn is_glsl(&self) -> bool {
        matches!(&self.call, Ok(AnyCall::Lanes(call)) if call.kernel.language == Language::Glsl)
    }

    /// Whether naga's front end took its shader.
    pub fn is_parsed(&self) -> bool {
        !matches!(self.call, Err(Fault::Untranslated(_) | Fault::Panicked(_)))
    }

    /// The code that a translator writes for it, with the lab's caller if it is a function.
    pub fn translate(
        &self,
        translator: &Translator,
        dialect: Dialect,
    ) -> Result<Translation, Fault> {
        match self.call.as_ref().map_err(Clone::clone)? {
            AnyCall::Lanes(LaneCall { kernel, .. }) => {
                let stage =
                    if dialect == Dialect::GlslEs300 { Stage::Fragment } else { Stage::Compute };
                let task = Task::new(Job::new(kernel.clone(), [[0; 0]]));
                contain_panic(|| translator.translate(&task, stage, dialect))
            }
            AnyCall::Entry(call) => translator.translate_entry(&call.task(), dialect),
        }
    }

    /// Whether a range names one of its inputs, and holds a value of that one's type.
    pub fn takes(&self, range: &fp64_lab_source::Range) -> bool {
        let inputs = match &self.call {
            Ok(AnyCall::Lanes(call)) => call.inputs(),
            Ok(AnyCall::Entry(call)) => call.inputs(),
            Err(_) => Vec::new(),
        };
        inputs
            .iter()
            .flatten()
            .any(|field| covers(range, &field.path) && suits(range, field.scalar))
    }

    /// Makes its cases, and runs the reference on them.
    pub(crate) fn plan(&self, cases: Cases) -> Result<Planned, Fault> {
        contain_panic(|| match self.call.as_ref().map_err(Clone::clone)? {
            AnyCall::Lanes(call) => call.plan(cases),
            AnyCall::Entry(call) => call.plan(cases),
        })
    }
}
