//! Runs a shader on one runner, and gives its results.

use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use fp64_lab_glsl::{Function, Glsl, Options, Storage, Type, Word};
use fp64_lab_kernel::{Binding, BindingKind, Case, EntryJob, Stage};
use fp64_lab_runners::{Allowance, EntryTask, Runner, RunnerName, Tools};
use fp64_lab_source::Source;
use fp64_lab_translate::Shader;
use serde_json::Value;

use crate::harmful::Dispatch;
use crate::support::{Project, Ran};

/// A GLSL shader whose `main` has become a function, with attributes or varyings as parameters.
pub struct Callable(pub Glsl);

impl Callable {
    pub fn new(file: &str, text: &str) -> Self {
        let stage = Some(if file.ends_with(".vert") { Stage::Vertex } else { Stage::Fragment });
        let options = Options { defines: &Default::default(), include: &[], stage };
        let glsl = Glsl::read(&Source::from_text(file, text), &options).unwrap();
        Self(with_zeroed_outputs(glsl).with_main_as_function().unwrap())
    }

    pub fn main(&self) -> &Function {
        self.0.functions.last().unwrap()
    }
}

/// An output that `main` leaves unwritten could hold anything, and would read as a difference.
fn with_zeroed_outputs(glsl: Glsl) -> Glsl {
    let outputs = glsl.globals.iter().filter(|global| global.storage == Storage::Output);
    let words = outputs.flat_map(|one| glsl.words(&one.variable.name, &one.variable.ty).unwrap());
    let zero = |Word { path, scalar }| format!("{path} = {}(0); ", Type::Scalar(scalar));
    let zeros = String::from_iter(words.map(zero));
    let start = glsl.main().unwrap().body.start + 1;
    glsl.edited(vec![(start..start, zeros)]).unwrap()
}

/// The answer of `fp64-lab call`, or its message.
pub fn call(file: &str, text: &str, arguments: &str, runner: &str) -> Result<Value, String> {
    let project = Project::empty();
    project.write(file, text);
    let line = format!("call {file} {arguments} --runner {runner} --format json");
    let ran = Ran::from(project.command(&line).output().unwrap());
    serde_json::from_str(&ran.out).map_err(|_| ran.err)
}

/// The results in that answer, or why the runner gave none.
pub fn results(answer: Value) -> Result<Vec<f64>, String> {
    let row = &answer["results"][0];
    let number = |x: &Value| x.as_f64().unwrap_or_else(|| x.as_str().unwrap().parse().unwrap());
    let values = row["values"].as_array().ok_or_else(|| row["message"].to_string())?;
    Ok(values.iter().map(number).collect())
}

/// What the last buffer holds after one workgroup has run.
pub fn dispatch(text: &str, how: &Dispatch, runner: &str) -> Result<Vec<f64>, String> {
    static RUNNERS: LazyLock<Vec<Box<dyn Runner>>> = LazyLock::new(|| {
        let allowance = Allowance::new(Duration::from_secs(120));
        let tools = Tools::built_in(Path::new(env!("CARGO_BIN_EXE_fp64-lab")), allowance);
        let names = [RunnerName::Strict, RunnerName::MslLlvm];
        names.iter().flat_map(|name| name.discover(&tools).unwrap()).collect()
    });
    let count = how.buffers.len() as u32;
    let binding = |binding| {
        let kind = BindingKind::Storage { writable: binding + 1 == count };
        Binding { name: format!("buffer {binding}"), binding, kind }
    };
    let words = |runs: &Vec<(usize, f32)>| {
        runs.iter().flat_map(|(count, value)| vec![value.to_bits(); *count]).collect()
    };
    let contents = how.buffers.iter().map(words).collect();
    let job = EntryJob {
        source: text.to_owned(),
        entry_point: how.entry.clone(),
        stage: Stage::Compute,
        workgroup_size: [how.size, 1, 1],
        bindings: (0..count).map(binding).collect(),
        inputs: Vec::new(),
        outputs: Vec::new(),
        cases: vec![Case { contents, inputs: Vec::new(), workgroups: [1; 3] }],
    };
    let task = EntryTask::new(job, Arc::new(Shader::parse(text).unwrap()));
    let runner = RUNNERS.iter().find(|one| one.target().id() == runner).unwrap();
    let answers = runner.run_entry(&task).map_err(|fault| fault.to_string())?;
    let last = answers[0].contents.last().unwrap();
    Ok(last.iter().map(|word| f32::from_bits(*word).into()).collect())
}
