//! `fp64-lab call`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use fp64_lab_flavors::Uniforms;
use fp64_lab_flavors::call::{Call, Caller, Word};
use fp64_lab_kernel::Job;
use fp64_lab_probes::parse_number;
use fp64_lab_report::terminal;
use fp64_lab_results::{Evidence, Target, Verdict};
use fp64_lab_runners::{RunnerName, Task};
use fp64_lab_translate::Scalar;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::Status;
use crate::options::assignment;
use crate::output;
use crate::shader_file::Reading;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::stages::schedule::{Answer, Schedule, require_within_limits};

/// Run one function of any WGSL file on each runner, and compare it with strict
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab call shader.wgsl two_sum 1e10 1e-10
  fp64-lab call fp64.wgsl mul_fp64 1e8,0 1,5e-9 --set fp64arithmetic.ONE=1 --runner vulkan")]
pub struct Args {
    /// The WGSL file, or a TypeScript or JavaScript file with --export
    file: PathBuf,
    /// The function
    function: String,
    /// One for each parameter; the scalars of a vector, matrix, array or struct are comma-separated
    #[arg(value_name = "ARG")]
    arguments: Vec<String>,
    /// A value for a uniform that the function reads; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    reading: Reading,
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

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let (task, call) = self.prepare()?;
        require_within_limits(&task)?;
        let runners = lab.runners()?;
        let strict =
            RunnerName::Strict.discover(&lab.tools).map_err(|missing| anyhow!(missing.reason))?;
        let reference = Schedule::new(lab, strict[0].as_ref()).run_one(&task).ok();
        let answers: Vec<(&Target, Answer)> = (runners.present.par_iter())
            .map(|runner| (runner.target(), Schedule::new(lab, runner.as_ref()).run_one(&task)))
            .collect();
        let rows: Vec<Row> = (answers.iter())
            .map(|(target, answer)| Row {
                runner: &target.runner,
                variant: target.variant.as_deref(),
                evidence: target.evidence,
                outcome: outcome(&call, answer, reference.as_deref()),
            })
            .collect();
        let json = json!({ "results": rows, "missing_runners": runners.missing });
        let text = || {
            let lines = answers
                .iter()
                .zip(&rows)
                .map(|((target, answer), row)| line(&call, target, answer, row));
            terminal::table(["runner", "values", "against strict"], lines)
        };
        output::answer(&json, text)?;
        Ok(Status::AsExpected)
    }

    fn prepare(&self) -> Result<(Task, Call)> {
        let (whole, defines) = self.reading.read(&self.file)?;
        let mut caller = Caller::new(&whole, &defines)?;
        let call = caller.add(&self.function)?;
        if call.returned.is_empty() && call.written.is_empty() {
            bail!(
                "`{}` returns nothing and takes no pointer, so there is nothing to compare",
                self.function
            );
        }
        let lane = caller.encode(&call, &self.arguments)?;
        let setting = |(name, list): &(String, String)| {
            let numbers =
                list.split(',').map(|text| parse_number(text.trim())).collect::<Result<_, _>>();
            Ok((name.clone(), numbers.with_context(|| format!("cannot set `{name}`"))?))
        };
        let uniforms = Uniforms(self.set.iter().map(setting).collect::<Result<_>>()?);
        caller.fill(&uniforms, "give each a value with --set NAME=VALUE")?;
        Ok((Task::new(Job::new(caller.kernel, [lane])), call))
    }
}

fn outcome<'a>(call: &Call, answer: &'a Answer, reference: Option<&[u32]>) -> Outcome<'a> {
    let lane = match answer {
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

fn line(call: &Call, target: &Target, answer: &Answer, row: &Row) -> [String; 3] {
    let values = answer.as_ref().map(|lane| {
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
