//! The page of a capture's draws, and how far a device moved their vertices.
//!
//! The jobs and the judge are those of `check CAPTURE`. `web/movements.js` has the same judge.

use std::collections::BTreeMap;

use anyhow::Result;
use fp64_lab_kernel::{Fault, Job, Language, Stage};
use fp64_lab_page::{Api, Route, job_digest};
use fp64_lab_results::{Clip, Movement, Positions};
use fp64_lab_source::ShaderFile;
use serde::{Deserialize, Serialize};

use super::survey::{Asks, Question};
use super::{Asked, Page, page, selected_routes};
use crate::lab::Lab;
use crate::replay::{DrawJob, draw_jobs};
use crate::selection::Selection;
use crate::shader_input::read_capture;

/// The draws of one vertex shader.
#[derive(Serialize, Deserialize)]
pub(super) struct Draws {
    /// The most pixels that a vertex may move.
    pub threshold: f64,
    pub draws: Vec<Draw>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Draw {
    /// Its place in the capture, from 0.
    pub number: usize,
    /// The digest of its job, which has a lane for each sampled vertex.
    pub job: String,
    /// The words of a lane's output. The first four are its position.
    pub stride: usize,
    pub positions: Positions,
}

/// What a device made of some draws.
pub(super) struct Moved<'d> {
    /// The vertices that are in view.
    pub compared: usize,
    /// Those of them that moved past the threshold.
    pub visible: usize,
    /// The one that moved furthest, with the position that it got.
    pub worst: (&'d Draw, Movement, Clip),
}

/// The page of the capture in `folder`. A vertex may move by `threshold` pixels.
pub fn write_capture(
    lab: &Lab,
    selection: &Selection,
    folder: &ShaderFile,
    threshold: f64,
) -> Result<Page> {
    let (routes, capture) = (selected_routes(selection)?, read_capture(folder)?);
    let folder = &folder.path;
    let mut by_shader: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for DrawJob { draw, file, job, .. } in draw_jobs(lab, &capture, folder) {
        by_shader.entry(file).or_default().push((draw, job));
    }
    anyhow::ensure!(!by_shader.is_empty(), "{} has no draw to run", folder.display());
    let mut arguments = vec!["page".to_owned(), folder.display().to_string()];
    if threshold != fp64_lab_results::VISIBLE_PIXELS {
        arguments.push(format!("--pixels={threshold}"));
    }
    let asked = by_shader.into_iter().map(|(file, draws)| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (asks, jobs, mut gaps) = ask(draws, threshold);
        gaps.extend(capture.missing.iter().cloned());
        let is_own = |route: &Route| jobs.first().is_some_and(|job| *route == route_of(job));
        let routes = routes.iter().copied().filter(is_own).collect();
        let (arguments, predictions) = (arguments.clone(), Vec::new());
        let question = Question { name, location: None, arguments, predictions, gaps, asks };
        Asked { question, jobs, routes }
    });
    page(lab, folder, true, asked.collect())
}

/// A draw runs where its page ran it.
fn route_of(job: &Job) -> Route {
    match job.kernel.language {
        Language::Wgsl => (Api::Webgpu, Stage::Vertex),
        Language::Glsl => (Api::Webgl2, Stage::Vertex),
    }
}

/// A draw's number, with its job or the reason why it has none.
type Numbered = (usize, Result<(Job, Positions), String>);

fn ask(all: Vec<Numbered>, threshold: f64) -> (Asks, Vec<Job>, Vec<String>) {
    let (count, mut draws, mut jobs) = (all.len(), Vec::new(), Vec::new());
    let mut reasons: BTreeMap<String, usize> = BTreeMap::new();
    for (number, job) in all {
        match job {
            Ok((job, positions)) => {
                let stride = job.kernel.output_words;
                draws.push(Draw { number, job: job_digest(&job), stride, positions });
                jobs.push(job);
            }
            Err(why) => *reasons.entry(why).or_default() += 1,
        }
    }
    if draws.is_empty() {
        return (Asks::Nothing(Vec::from_iter(reasons.into_keys()).join("; ")), jobs, Vec::new());
    }
    let gap = |(why, lost)| format!("{lost} of its {count} draws cannot be run: {why}");
    let mut gaps = Vec::from_iter(reasons.into_iter().map(gap));
    let is_unseen = |Draw { positions, .. }: &&Draw| {
        positions.movements(&positions.right).is_some_and(|compared| compared.is_empty())
    };
    let unseen = draws.iter().filter(is_unseen).count();
    if (1..draws.len()).contains(&unseen) {
        gaps.push(format!("{unseen} of its {count} draws have no sampled vertex in view"));
    }
    (Asks::Draws(Draws { threshold, draws }), jobs, gaps)
}

impl Draws {
    /// Whether its parts fit each other, as those of a file that was damaged may not.
    pub fn is_whole(&self) -> bool {
        self.threshold >= 0.0 && self.draws.iter().all(|draw| draw.stride >= 4)
    }

    /// Holds each job's `answer` against its positions. A visible move counts even if another job
    /// gave no words.
    pub fn judge<'a>(
        &self,
        answer: impl Fn(&str) -> Result<&'a [u32], Fault>,
    ) -> Result<Moved<'_>, Fault> {
        let (mut all, mut fault) = (Vec::new(), None);
        for draw in &self.draws {
            let placed = answer(&draw.job).and_then(|words| {
                let lanes = words.chunks_exact(draw.stride);
                let got = Vec::from_iter(lanes.filter_map(|lane| lane.first_chunk().copied()));
                let movements = draw.positions.movements(&got);
                let movements = movements
                    .ok_or_else(|| Fault::failed("the device left some results unwritten"))?;
                Ok(movements.into_iter().map(move |one| (draw, one, got[one.vertex])))
            });
            match placed {
                Ok(placed) => all.extend(placed),
                Err(why) => _ = fault.get_or_insert(why),
            }
        }
        let movements = Vec::from_iter(all.iter().map(|(_, movement, _)| *movement));
        let visible = movements.iter().filter(|one| one.is_visible(self.threshold)).count();
        let worst = Movement::worst(&movements);
        match (fault, all.iter().find(|(_, movement, _)| Some(*movement) == worst)) {
            (Some(fault), _) if visible == 0 => Err(fault),
            (_, Some(&worst)) => Ok(Moved { compared: all.len(), visible, worst }),
            _ => Err(Fault::Unsupported("none of its sampled vertices is in view".to_owned())),
        }
    }
}
