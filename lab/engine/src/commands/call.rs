//! Runs one function of any shader on each runner, and compares it with `strict`.

use anyhow::{Context, Result, bail};
use fp64_lab_call::{Call, Caller, Uniforms, Word, listed};
use fp64_lab_kernel::{Job, contain_panic};
use fp64_lab_report::terminal;
use fp64_lab_results::{Evidence, MissingRunner, Target, Verdict};
use fp64_lab_runners::Task;
use fp64_lab_source::parse_number;
use fp64_lab_source::{Language, ShaderText};
use fp64_lab_translate::Scalar;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::glsl_call::GlslCall;
use crate::execute::Schedule;
use crate::lab::Lab;
use crate::notes::note;
use crate::plan::{Output, checked, require_within_limits};
use crate::selection::Selection;

/// A function, and what to call it with.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The shader or library.
    pub text: &'a ShaderText,
    /// The function's name.
    pub function: &'a str,
    /// For each parameter, its scalars with commas between them.
    pub arguments: &'a [String],
    /// For each uniform that the function reads, its name and its scalars.
    pub uniforms: &'a [(String, String)],
    /// The value of every other uniform that it reads.
    pub fill: Option<f64>,
}

/// What each runner gave for one call.
pub struct Outputs {
    call: Call,
    /// The words from `strict`, if it can run the function.
    reference: Option<Vec<u32>>,
    by_target: Vec<(Target, Output)>,
    missing_runners: Vec<MissingRunner>,
    /// The uniforms that were not given, with the value that each got.
    filled: Vec<(String, f64)>,
}

#[derive(Serialize)]
struct Row<'a> {
    runner: &'a str,
    variant: Option<&'a str>,
    evidence: Evidence,
    #[serde(flatten)]
    outcome: Outcome<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outcome<'a> {
    Values {
        values: Vec<serde_json::Value>,
        written: Vec<serde_json::Value>,
        same_as_strict: Option<bool>,
    },
    None {
        verdict: Verdict,
        message: &'a str,
    },
}

impl Request<'_> {
    /// Makes the call on the selected runners.
    pub fn run(self, lab: &Lab, selection: &Selection) -> Result<Outputs> {
        let (task, call, filled) = self.prepare(lab)?;
        let filled = filled.into_iter().zip(self.fill.into_iter().cycle()).collect();
        require_within_limits(&task)?;
        let runners = lab.runners(selection)?;
        let reference = checked(&task.job, contain_panic(|| task.run_strict())).ok();
        let by_target = (runners.present.par_iter())
            .map(|runner| Schedule::new(lab, runner.as_ref(), lab.settings.policy))
            .map(|schedule| (schedule.target().clone(), schedule.run_one(&task)))
            .collect();
        Ok(Outputs { call, reference, by_target, missing_runners: runners.missing, filled })
    }

    fn prepare(self, lab: &Lab) -> Result<(Task, Call, Vec<String>)> {
        let Self { text, function, arguments, uniforms, fill } = self;
        let setting = |(name, list): &(String, String)| {
            let numbers =
                list.split(',').map(|text| parse_number(text.trim())).collect::<Result<_, _>>();
            Ok((name.clone(), numbers.with_context(|| format!("cannot set `{name}`"))?))
        };
        let mut uniforms = Uniforms(uniforms.iter().map(setting).collect::<Result<_>>()?);
        let encode = |call: &Call, source| {
            if call.returned.is_empty() && call.written.is_empty() {
                bail!(
                    "`{function}` returns nothing and takes no pointer or `out` parameter, so there \
                     is nothing to compare"
                );
            }
            Ok(call.encode(source, arguments)?)
        };
        let how = "give each a value with --set NAME=VALUE, or all of them one with --fill VALUE";
        if text.language == Language::Glsl {
            let GlslCall { source, mut kernel, call, globals } =
                GlslCall::new(lab, text, function)?;
            let lane = encode(&call, &source)?;
            let filled =
                fill.map(|value| uniforms.set_rest(&globals, &source, value)).transpose()?;
            kernel.resources = uniforms.fill(&globals, &source, how)?;
            return Ok((Task::new(Job::new(kernel, [lane])), call, filled.unwrap_or_default()));
        }
        let mut caller = Caller::new(&text.source, &text.defines)?;
        let call = caller.add(function)?;
        let lane = encode(&call, &caller.source)?;
        let filled = fill.map(|value| caller.set_rest(&mut uniforms, value)).transpose()?;
        caller.fill(&uniforms, how)?;
        caller.defects()?.iter().for_each(|defect| note(format!("note: {}", defect.one_line())));
        Ok((Task::new(Job::new(caller.kernel, [lane])), call, filled.unwrap_or_default()))
    }
}

impl Outputs {
    /// What `--format json` prints.
    pub fn json(&self) -> impl Serialize {
        let filled =
            self.filled.iter().map(|(name, value)| json!({ "name": name, "value": value }));
        json!({
            "results": self.rows(),
            "missing_runners": self.missing_runners,
            "filled": Vec::from_iter(filled),
        })
    }

    /// A table for a person.
    pub fn text(&self) -> String {
        let lines = (self.by_target.iter().zip(self.rows()))
            .map(|((target, output), row)| line(&self.call, target, output, &row));
        let table = terminal::table(["runner", "values", "against strict"], lines);
        let Some((_, value)) = self.filled.first() else { return table };
        let names = Vec::from_iter(self.filled.iter().map(|(name, _)| name.clone()));
        format!("{}\n\nFilled with {value}: {}\n", table.trim_end(), listed(&names))
    }

    fn rows(&self) -> Vec<Row<'_>> {
        let rows = self.by_target.iter().map(|(target, output)| Row {
            runner: &target.runner,
            variant: target.variant.as_deref(),
            evidence: target.evidence,
            outcome: outcome(&self.call, output, self.reference.as_deref()),
        });
        rows.collect()
    }
}

fn outcome<'a>(call: &Call, output: &'a Output, reference: Option<&[u32]>) -> Outcome<'a> {
    let lane = match output {
        Ok(lane) => lane,
        Err((cause, message)) => return Outcome::None { verdict: cause.verdict(), message },
    };
    let number = |word: &Word| match word.value(lane) {
        value if word.scalar != Scalar::F32 => json!(value as i64),
        value if value.is_finite() => json!(value),
        value => json!(value.to_string()),
    };
    let all_agree =
        |right| call.returned.iter().chain(&call.written).all(|word| word.agrees(lane, right));
    let result = if call.returned.is_empty() { &call.written } else { &call.returned };
    Outcome::Values {
        values: result.iter().map(number).collect(),
        written: call.written.iter().map(number).collect(),
        same_as_strict: reference.map(all_agree),
    }
}

fn line(call: &Call, target: &Target, output: &Output, row: &Row) -> [String; 3] {
    let values = output.as_ref().map(|lane| {
        let number = |word: &Word| match word.scalar {
            Scalar::F32 => format!("{:?}", word.value(lane) as f32),
            _ => word.value(lane).to_string(),
        };
        let written = call.written.iter().map(|word| format!("{}={}", word.path, number(word)));
        call.returned.iter().map(number).chain(written).collect::<Vec<_>>().join(", ")
    });
    let comparison = match row.outcome {
        Outcome::Values { same_as_strict: Some(true), .. } => "same".to_owned(),
        Outcome::Values { same_as_strict: Some(false), .. } => "DIFFERS".to_owned(),
        Outcome::Values { same_as_strict: None, .. } => "strict cannot run it".to_owned(),
        Outcome::None { verdict, message } => format!("{verdict}: {message}"),
    };
    [target.id(), values.unwrap_or_default(), comparison]
}
