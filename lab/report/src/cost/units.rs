//! Numbers and names, as the report writes them.

use std::ffi::OsStr;
use std::path::Path;

use fp64_lab_kernel::Backend;
pub(super) use fp64_lab_results::units::{predicted, seconds};
use fp64_lab_results::{CostRow, CostVerdict, Counts, Measurement};

/// A size, with its verdict unless that is `ok`.
pub(super) fn size(size: u64, verdict: CostVerdict) -> String {
    match verdict {
        CostVerdict::Ok => size.to_string(),
        verdict => format!("{size} {verdict}"),
    }
}

/// The same with FXC's time, for a table that has no room for its range. [`legend`] explains it.
pub(super) fn cost(row: &CostRow) -> String {
    let time = match (&row.counts.measured, row.counts.fxc_predicted_seconds) {
        (Some(Measurement::Compiled { seconds: time, .. }), _) => seconds(*time),
        (Some(Measurement::Stopped { seconds: time }), _) => format!("over {}", seconds(*time)),
        (Some(Measurement::TimedOut { .. }), _) => "timed out".to_owned(),
        (Some(Measurement::Refused { .. }), _) => "refused".to_owned(),
        (None, Some(_)) if row.counts.is_refused() => "~refused".to_owned(),
        (None, Some(time)) => format!("~{}", seconds(time)),
        (None, None) => return size(row.size, row.verdict),
    };
    match row.verdict {
        CostVerdict::Ok => format!("{} ({time})", row.size),
        verdict => format!("{} ({time}) {verdict}", row.size),
    }
}

/// Says which of the times that [`cost`] wrote are measured, and how far the rest may be out.
pub(super) fn legend<'a>(shown: impl Iterator<Item = &'a Counts>, fxc: Option<&str>) -> String {
    let (mut is_measured, mut factors) = (false, None::<[f64; 2]>);
    for counts in shown {
        is_measured |= counts.measured.is_some();
        let time = counts.fxc_predicted_seconds.filter(|_| counts.measured.is_none());
        if let Some(time) = time {
            let [low, high] =
                counts.fxc_predicted_range.map_or([1.0; 2], |it| it.map(|x| x / time));
            factors = Some(factors.map_or([low, high], |all| [all[0].min(low), all[1].max(high)]));
        }
    }
    let predicted = factors.map(|[low, high]| match low < high {
        true => format!(
            " A time with ~ is predicted: most such shaders take FXC {low:.1} to {high:.1} \
             times that."
        ),
        false => " A time with ~ is predicted for FXC.".to_owned(),
    });
    let which = if predicted.is_some() { "Other times" } else { "Times" };
    let measured =
        is_measured.then(|| format!(" {which} are measured with {}.", fxc.unwrap_or("FXC")));
    predicted.into_iter().chain(measured).collect()
}

/// A path without its folder.
pub(super) fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(OsStr::to_str).unwrap_or(path)
}

/// A row's flavor or shader, or its file without the folder.
pub(super) fn short_name<'a>(row: &CostRow<'a>) -> &'a str {
    if row.subject.is_none() { file_name(row.name) } else { row.name }
}

/// A row among those of several files. GLSL's entry point is always `main`, so it goes unsaid.
pub(super) fn label(name: &str, entry_point: &str) -> String {
    match entry_point == "main" && (name.ends_with(".vert") || name.ends_with(".frag")) {
        true => name.to_owned(),
        false => format!("{name} {entry_point}"),
    }
}

pub(super) fn language(backend: Backend) -> &'static str {
    match backend {
        Backend::Msl => "MSL",
        Backend::Hlsl => "HLSL",
        Backend::Spirv => "SPIR-V",
        Backend::Glsl => "GLSL",
    }
}
