//! GitHub workflow commands that mark the user's own lines.

use std::path::Path;

use fp64_lab_results::join::Base;
use fp64_lab_results::{Results, Severity};

use crate::markdown::clipped;
use crate::news::{Story, counted, gap_details, gaps, reading, stories};
use crate::repair::repairs;
use crate::reproduce::reproduce;
use crate::terminal::plain;

/// GitHub keeps this many annotations of each level from one step.
const PER_STEP: usize = 10;
const LINE_CHARACTERS: usize = 400;

/// An error for each likely cause of regressions, a notice for each of improvements, and a warning
/// for each of results that are accepted but worse than `base` had.
///
/// `in_repository` gives a file's path from the repository's top folder, if it is in there.
pub fn annotations(
    results: &Results,
    base: Option<&Base>,
    in_repository: impl Fn(&Path) -> Option<String>,
) -> String {
    let own = [
        (results, Severity::Regression, "error", "regression"),
        (results, Severity::Improvement, "notice", "improvement"),
    ];
    let accepted =
        base.map(|base| (&base.accepted, Severity::Regression, "warning", "accepted regression"));
    let mut out = String::new();
    for (results, severity, level, noun) in own.into_iter().chain(accepted) {
        let (stories, repairs) = (stories(results, severity), repairs(results));
        let shown = if stories.len() > PER_STEP { PER_STEP - 1 } else { stories.len() };
        let (shown, rest) = stories.split_at(shown);
        for story in shown {
            let title = format!("fp64-lab {noun}: {}", story.first.subject);
            let mut properties = vec![("title", clipped(&title, 200))];
            let mut lines = message(results, story);
            if let Some(at) = &story.first.location {
                match in_repository(&at.file) {
                    Some(file) => {
                        properties.extend([("file", file), ("line", at.line.to_string())])
                    }
                    None => lines.insert(1, format!("at {at}")),
                }
            }
            let told = || story.others.iter().chain([&story.first]);
            if let Some(repair) = repairs.iter().find(|one| told().any(|it| *it == one.finding)) {
                lines.insert(0, repair.to_string());
            }
            out += &command(level, &properties, &lines);
        }
        if !rest.is_empty() {
            let count = rest.iter().map(|story| 1 + story.others.len()).sum();
            let line = format!("See the summary for {}", counted(count, &format!("more {noun}")));
            out += &command(level, &[("title", "fp64-lab".to_owned())], &[line]);
        }
    }
    let details = gap_details(results);
    // A green job's summary often goes unread.
    if !details.is_empty() && !results.has_regressions() {
        let title = format!("fp64-lab: {}", gaps(results).join("; "));
        let line = |(subject, said)| clipped(&format!("{subject} {said}"), LINE_CHARACTERS);
        let lines: Vec<String> = details.into_iter().map(line).collect();
        out += &command("notice", &[("title", title)], &lines);
    }
    out
}

fn message(results: &Results, story: &Story) -> Vec<String> {
    let said = format!("{} {}", story.first.subject, story.first.message);
    let mut lines = vec![clipped(&said, LINE_CHARACTERS)];
    lines.extend(story.cell.and_then(reading));
    if !story.others.is_empty() {
        lines.push(format!("and {} more like it", story.others.len()));
    }
    lines.extend(story.cell.map(|cell| reproduce(results, cell)));
    lines
}

fn command(level: &str, properties: &[(&str, String)], lines: &[String]) -> String {
    let data = |text: &str| plain(text).replace('%', "%25");
    let property = |(name, value): &(&str, String)| {
        format!("{name}={}", data(value).replace(':', "%3A").replace(',', "%2C"))
    };
    let properties: Vec<String> = properties.iter().map(property).collect();
    let lines: Vec<String> = lines.iter().map(|line| data(line)).collect();
    format!("::{level} {}::{}\n", properties.join(","), lines.join("%0A"))
}
