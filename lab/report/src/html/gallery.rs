//! What each flavor drew on each runner.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fp64_lab_results::{Cell, Picture, Results, Verdict};
use serde::Serialize;

use crate::order::distinct;

/// Levels in one cycle of the palette, from dark to light, so that it reads without colour.
const BANDS: u8 = 24;

#[derive(Serialize)]
pub(super) struct Gallery<'a> {
    /// Each column's flavor and probe.
    columns: Vec<(&'a str, &'a str)>,
    rows: Vec<(String, Vec<Option<Frame>>)>,
    /// Each distinct picture once, as a PNG in base 64.
    images: Vec<String>,
}

#[derive(Serialize)]
struct Frame {
    image: usize,
    verdict: Verdict,
    outcome: String,
}

impl<'a> Gallery<'a> {
    pub(super) fn new(results: &'a Results) -> Self {
        let drawn: Vec<&Cell> =
            results.cells.iter().filter(|cell| cell.picture.is_some()).collect();
        let columns = distinct(drawn.iter().map(|cell| (cell.subject.name(), cell.probe.as_str())));
        let by_place: HashMap<_, &Cell> =
            drawn.iter().map(|c| ((&*c.target, (c.subject.name(), &*c.probe)), *c)).collect();
        let (mut images, mut numbers) = (Vec::new(), HashMap::new());
        let mut frame = |cell: &'a Cell| {
            let picture = cell.picture.as_ref()?;
            let image = *numbers.entry(picture).or_insert_with(|| {
                images.push(BASE64_STANDARD.encode(png(picture).unwrap_or_default()));
                images.len() - 1
            });
            Some(Frame { image, verdict: cell.verdict, outcome: cell.outcome() })
        };
        let mut rows = Vec::new();
        for id in results.targets.iter().map(|target| target.id()) {
            let cell = |column: &(&str, &str)| by_place.get(&(id.as_str(), *column)).copied();
            let frames: Vec<_> = columns.iter().map(|column| frame(cell(column)?)).collect();
            if frames.iter().any(Option::is_some) {
                rows.push((id, frames));
            }
        }
        Self { columns, rows, images }
    }
}

fn png(picture: &Picture) -> Option<Vec<u8>> {
    let levels = picture.levels();
    let height = levels.len().checked_div(picture.width)?;
    let colour = |level: u8| {
        let light = f32::from(level % BANDS) / f32::from(BANDS - 1);
        [light.powf(0.9) * 1.25, light.powf(0.7), 0.35 + 0.5 * light]
            .map(|part| (part.min(1.0) * 255.0) as u8)
    };
    let mut file = Vec::new();
    let mut encoder =
        png::Encoder::new(&mut file, picture.width.try_into().ok()?, height.try_into().ok()?);
    encoder.set_color(png::ColorType::Rgb);
    let pixels: Vec<u8> = levels.into_iter().flat_map(colour).collect();
    encoder.write_header().ok()?.write_image_data(&pixels).ok()?;
    Some(file)
}
