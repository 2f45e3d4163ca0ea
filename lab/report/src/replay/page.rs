//! The page of a replay, which draws the right and the displaced positions over each other.

use fp64_lab_results::{Displacement, MissingRunner, PlacedVertex, Replay};
use minijinja::value::Serde;
use minijinja::{Error, context};
use serde::Serialize;

use super::causes::{COLUMNS, Cause, by_runner, gaps, pixels, verdict};
use crate::html::render;

/// The longer side of a picture, in its own units.
const SIDE: f64 = 320.0;
/// The fewest pixels across a close-up, and how many times the displacement it spans.
const LEAST_SPAN: f64 = 4.0;
const SPANS: f64 = 3.0;
/// A close-up of more pixels than this has no grid of them.
const MOST_GRID_LINES: f64 = 48.0;

#[derive(Serialize)]
struct Section {
    place: String,
    headline: String,
    is_modelled: bool,
    code: Option<String>,
    facts: Vec<(&'static str, String)>,
    pictures: Vec<Picture>,
}

/// A part of the viewport, in the picture's units.
#[derive(Serialize)]
struct Picture {
    caption: String,
    size: [f64; 2],
    /// The edges between columns of pixels, and between rows.
    grid: [Vec<f64>; 2],
    /// The worst vertex comes last, so that it is on top.
    marks: Vec<Mark>,
}

#[derive(Serialize)]
struct Mark {
    right: Option<[f64; 2]>,
    got: Option<[f64; 2]>,
    is_worst: bool,
    title: String,
}

fn rounded(number: f64) -> f64 {
    // A browser draws nothing of a line that ends too far away.
    (number.clamp(-1e5, 1e5) * 100.0).round() / 100.0
}

impl Picture {
    fn new(of: &Displacement, caption: String, corner: [f64; 2], size: [f64; 2]) -> Self {
        let scale = SIDE / size[0].max(size[1]);
        let place = |at: [f64; 2]| [0, 1].map(|axis| rounded((at[axis] - corner[axis]) * scale));
        let mark = |x: &PlacedVertex| Mark {
            right: x.right.map(place),
            got: x.got.map(place),
            is_worst: x.vertex == of.vertex,
            title: match x.right.and(x.got) {
                Some(_) => format!("Vertex {}: {}", x.vertex, pixels(x.pixels)),
                None => format!("Vertex {} is in only one place", x.vertex),
            },
        };
        let mut marks = Vec::from_iter(of.vertices.iter().map(mark));
        marks.sort_by_key(|mark| mark.is_worst);
        let grid = [0, 1].map(|axis| {
            let count = if size[axis] <= MOST_GRID_LINES { size[axis].ceil() as usize } else { 0 };
            let edge = |step| rounded((corner[axis].ceil() + step as f64 - corner[axis]) * scale);
            (0..count).map(edge).collect()
        });
        Self { caption, size: size.map(|side| rounded(side * scale)), grid, marks }
    }

    /// The whole viewport, and a close-up of the worst vertex if that shows more.
    fn all(of: &Displacement) -> Vec<Self> {
        let [width, height] = of.viewport;
        let caption = format!("Draw {} on {}, {width} by {height} px", of.draw, of.runner);
        let mut pictures = vec![Self::new(of, caption, [0.0; 2], of.viewport)];
        let worst = of.vertices.iter().find(|placed| placed.vertex == of.vertex);
        let span = (of.pixels * SPANS).max(LEAST_SPAN).ceil();
        if let Some((right, got)) = worst.and_then(|placed| placed.right.zip(placed.got))
            && span < width.max(height)
        {
            let corner = [0, 1].map(|axis| (right[axis] + got[axis] - span) / 2.0);
            let squares = if span <= MOST_GRID_LINES { ". Each square is a pixel" } else { "" };
            let caption = format!("The {span} px around the worst vertex{squares}");
            pictures.push(Self::new(of, caption, corner, [span; 2]));
        }
        pictures
    }
}

/// One file that needs no network. `incomplete` says why no displacement is still no pass.
pub fn page(
    replay: &Replay,
    page: &str,
    absent: &[MissingRunner],
    incomplete: Option<&str>,
) -> Result<String, Error> {
    let section = |cause: &Cause| Section {
        place: cause.place(),
        headline: cause.headline(),
        is_modelled: cause.is_modelled(),
        code: cause.worst().cause.as_ref().map(|cause| format!("{:.2000}", cause.text)),
        facts: cause.facts(),
        pictures: Picture::all(cause.worst()),
    };
    let sections = Vec::from_iter(Cause::all(replay).iter().map(section));
    let verdict = verdict(replay, incomplete.is_none());
    render(
        include_str!("replay.html"),
        context! {
            page,
            has_failed => !replay.differences.is_empty(),
        is_complete => incomplete.is_none(),
            verdict => verdict.as_deref().or(incomplete).unwrap_or_default(),
            sections => Serde(sections),
            columns => Serde(COLUMNS),
            rows => Serde(by_runner(replay)),
            gaps => Serde(gaps(replay)),
            missing_runners => Serde(absent),
        },
    )
}
