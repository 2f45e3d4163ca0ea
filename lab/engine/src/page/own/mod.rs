//! A page for the user's own code: a shader's functions, or a capture's draws.
//!
//! The page runs jobs as it does for flavors. Its header has a [`Survey`], which holds the right
//! results, and which it copies into the file that it saves. So that file can be judged anywhere,
//! whatever has since become of the shader.

mod calls;
mod draws;
mod function;
mod inputs;
mod margins;
mod read;
mod rounding;
mod shader;
mod survey;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail};
use fp64_lab_kernel::{Fault, Job, Kernel};
use fp64_lab_page::{Document, Header, Route, Shaders, job_digest};
use fp64_lab_results::Results;
use fp64_lab_runners::Task;
use rayon::prelude::*;

pub use self::draws::write_capture;
pub(super) use self::read::judge_survey;
pub use self::shader::write_shader;
use self::survey::{Asks, Question, Survey, digest_of};
use super::write::{self, Page};
use crate::lab::Lab;
use crate::notes::note;
use crate::selection::Selection;

/// A question, with the jobs that ask it.
struct Asked {
    question: Question,
    jobs: Vec<Job>,
    /// Where those can run.
    routes: Vec<Route>,
}

/// The APIs and stages that `--runner` leaves.
fn selected_routes(selection: &Selection) -> Result<Vec<Route>> {
    if selection.names_subjects() || !selection.probes.is_empty() || selection.shard.is_some() {
        bail!(
            "a page of a file has no flavors, probes or shards; give the file or those, not both"
        );
    }
    write::routes(&selection.runners)
}

/// The page of the questions about the file or folder at `path`.
fn page(lab: &Lab, path: &Path, is_capture: bool, asked: Vec<Asked>) -> Result<Page> {
    let mut seen = HashSet::new();
    let jobs = asked.iter().flat_map(|one| one.jobs.iter().map(|job| (job, &one.routes)));
    let jobs = Vec::from_iter(jobs.filter(|(job, _)| seen.insert(job_digest(job))));
    let alike = jobs.par_chunk_by(|one, next| has_same_code(one.0, next.0));
    let translated: Vec<_> = alike.flat_map_iter(|jobs| translated(lab, jobs)).collect();
    let mut shaders = translated.iter().flat_map(Shaders::values).peekable();
    let refusal = shaders.peek().and_then(|first| first.as_ref().err()).map(Fault::to_string);
    if !shaders.any(Result::is_ok) {
        let unasked = asked.iter().find_map(|one| one.question.why_not_asked());
        let why = refusal.or(unasked).unwrap_or("none of those runners takes it".to_owned());
        bail!("the page would run nothing of {}: {why}", path.display());
    }
    let mut document = Document::default();
    for ((job, _), shaders) in jobs.into_iter().zip(translated) {
        // No budget applies: this is code that the user's own page gives to phones.
        document.add_job(job, shaders, &[], None);
    }

    let questions = Vec::from_iter(asked.into_iter().map(|one| one.question));
    for question in &questions {
        let gaps = question.gaps.iter().map(|gap| format!("`{}`: {gap}", question.name));
        question.why_not_asked().into_iter().chain(gaps).for_each(|it| note(format!("note: {it}")));
    }
    let is_asked = |question: &&Question| !matches!(question.asks, Asks::Nothing(_));
    let asks = questions.iter().filter(is_asked).map(|one| one.name.clone()).collect();
    let survey = Survey { path: path.to_owned(), digest: digest_of(path)?, is_capture, questions };
    let header = Header::of_survey(lab.tools.translator.name(), serde_json::to_value(survey)?);
    let html = document.html(&Results::default(), header, lab.tools.time_limit)?;
    Ok(Page::of(&document, html, asks))
}

/// The shaders of jobs that have one code. What the lab cannot translate is no fault of a device.
fn translated(lab: &Lab, jobs: &[(&Job, &Vec<Route>)]) -> Vec<Shaders> {
    let task = Task::new(jobs[0].0.clone());
    let shader = |job, route: &Route| {
        let lack = |why: Fault| Fault::Unsupported(why.to_string());
        (*route, write::shader_like(lab, job, &task, *route).map_err(lack))
    };
    jobs.iter()
        .map(|(job, routes)| routes.iter().map(|route| shader(job, route)).collect())
        .collect()
}

fn has_same_code(Job { kernel: one, .. }: &Job, Job { kernel: other, .. }: &Job) -> bool {
    let parts = |it: &Kernel| (it.input_words, it.output_words, it.glsl_bindings());
    (&one.library, &one.helpers, &one.body) == (&other.library, &other.helpers, &other.body)
        && parts(one) == parts(other)
}
