//! What `check` and `reduce` print.

use std::collections::BTreeMap;
use std::fmt::Write;

use fp64_lab_kernel::Language;
use fp64_lab_results::{
    Check, Checked, Difference, Generated, MissingRunner, Reduction, Symptom, Verdict, Verdicts,
};
use fp64_lab_source::command_line;
use serde_json::Value;

use crate::markdown;
use crate::news::counted;
use crate::terminal::{plain, table};

/// The JSON has all of these.
const INPUTS_SHOWN: usize = 6;
const SKIPPED_SHOWN: usize = 8;
const MESSAGE_CHARACTERS: usize = 300;

const VERDICTS: [Verdict; 4] = [Verdict::Pass, Verdict::Fail, Verdict::Error, Verdict::Skipped];

fn number(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(parts) => format!("({})", Vec::from_iter(parts.iter().map(number)).join(", ")),
        other => other.to_string(),
    }
}

/// Targets by runner, as in `fxc (wgpu-fused, wgpu-unfused)`. A runner's name alone stands for all of `among`.
fn targets<'a>(ids: impl IntoIterator<Item = &'a String>, among: &[Checked]) -> String {
    let mut runners: Vec<(&str, Vec<&str>)> = Vec::new();
    for id in ids {
        let (runner, variant) = id.split_once(':').unwrap_or((id, ""));
        match runners.iter_mut().find(|(name, _)| *name == runner) {
            Some((_, variants)) => variants.push(variant),
            None => runners.push((runner, vec![variant])),
        }
    }
    let name = |(runner, variants): (&str, Vec<&str>)| {
        let mut all =
            among.iter().filter_map(|row| row.runner.strip_prefix(runner)?.strip_prefix(':'));
        match all.all(|variant| variants.contains(&variant)) {
            true => runner.to_owned(),
            false => format!("{runner} ({})", variants.join(", ")),
        }
    };
    Vec::from_iter(runners.into_iter().map(name)).join(", ")
}

/// What went wrong, as labelled lines.
pub(crate) fn facts(difference: &Difference, inputs_shown: usize) -> Vec<(&'static str, String)> {
    let Difference { input, output, right, got, message, .. } = difference;
    let Some(output) = output else {
        let words = message.iter().flat_map(|message| message.split_whitespace());
        let message = Vec::from_iter(words).join(" ");
        return vec![("message", message.chars().take(MESSAGE_CHARACTERS).collect())];
    };
    // `a[2]` comes before `a[10]`, and a parameter before the elements of a large buffer.
    let mut input = Vec::from_iter(input);
    input.sort_by_key(|(name, _)| (name.contains('['), name.split('[').next(), name.len()));
    let shown = input.iter().take(inputs_shown).map(|(name, x)| format!("{name} = {}", number(x)));
    let more =
        input.len().checked_sub(inputs_shown + 1).map(|more| format!("and {} more", more + 1));
    let listed = Vec::from_iter(shown.chain(more)).join(", ");
    let right = match right.as_array().map(Vec::as_slice) {
        Some([low, high]) => format!("is from {} to {}", number(low), number(high)),
        _ => format!("= {}", number(right)),
    };
    vec![
        ("input", if listed.is_empty() { "none".to_owned() } else { listed }),
        ("right", format!("{output} {right}")),
        ("got", number(got)),
    ]
}

fn labelled(lines: Vec<(&str, String)>) -> String {
    lines.into_iter().map(|(label, text)| format!("  {label:<12}{}\n", plain(&text))).collect()
}

fn headline(difference: &Difference) -> String {
    let what = match difference.symptom {
        Symptom::WrongValue => "gives a wrong value",
        Symptom::Refused => "is refused",
        Symptom::Crashed => "crashes a tool",
        Symptom::TimedOut => "passes the time limit",
    };
    match &*difference.function {
        "" => format!("The shader {what}"),
        function => format!("`{function}` {what}"),
    }
}

fn verdict_table(verdicts: &Verdicts) -> String {
    let names = VERDICTS.map(|verdict| verdict.to_string());
    let rows = verdicts.0.iter().map(|(runner, counts)| {
        let count = |name| counts.get(name).map(usize::to_string).unwrap_or_default();
        [runner.clone()].into_iter().chain(names.iter().map(count))
    });
    table(["runner"].into_iter().chain(names.iter().map(String::as_str)), rows)
}

pub(crate) fn missing(runners: &[MissingRunner]) -> String {
    let names = Vec::from_iter(runners.iter().map(|missing| &*missing.runner)).join(", ");
    if names.is_empty() { names } else { format!("Not on this machine: {}\n", plain(&names)) }
}

/// The reasons for which functions or runners were skipped, the commonest first.
fn skipped(check: &Check) -> String {
    let mut reasons: BTreeMap<&str, Vec<&Checked>> = BTreeMap::new();
    for row in check.checked.iter().filter(|row| row.verdict == Verdict::Skipped) {
        reasons.entry(row.message.as_deref().unwrap_or_default()).or_default().push(row);
    }
    let mut reasons = Vec::from_iter(reasons);
    reasons.sort_by_key(|(_, rows)| std::cmp::Reverse(rows.len()));
    let line = |(why, rows): &(&str, Vec<&Checked>)| {
        let mut functions = Vec::from_iter(rows.iter().map(|row| (&row.file, &row.function)));
        functions.dedup();
        let others = (functions.len() > 1).then(|| format!(" and {} more", functions.len() - 1));
        let mut runners = Vec::from_iter(rows.iter().map(|row| &row.runner));
        runners.sort();
        runners.dedup();
        let is_everywhere = check.checked.iter().all(|row| runners.contains(&&row.runner));
        let place = (!is_everywhere).then(|| format!(" on {}", targets(runners, &check.checked)));
        let (others, place) = (others.unwrap_or_default(), place.unwrap_or_default());
        let why = String::from_iter(why.chars().take(MESSAGE_CHARACTERS));
        plain(&format!("skipped `{}`{others}{place}: {why}", functions[0].1)) + "\n"
    };
    let more = reasons.len().saturating_sub(SKIPPED_SHOWN);
    let more = (more > 0).then(|| format!("--format json has {}\n", counted(more, "more reason")));
    reasons.iter().take(SKIPPED_SHOWN).map(line).chain(more).collect()
}

/// The differences in some files, and a count of verdicts. `arguments` name a file to `reduce`.
///
/// It ends in no verdict if nothing differs and too little ran for that to be evidence.
pub fn text(
    check: &Check,
    absent: &[MissingRunner],
    is_evidence: bool,
    arguments: impl Fn(&Difference) -> Vec<String>,
) -> String {
    let mut groups: Vec<Vec<&Difference>> = Vec::new();
    for difference in &check.differences {
        let is_alike = |x: &Difference, y: &Difference| {
            (&x.file, &x.function, &x.blame, x.symptom)
                == (&y.file, &y.function, &y.blame, y.symptom)
        };
        match groups.iter_mut().find(|group| is_alike(group[0], difference)) {
            Some(group) => group.push(difference),
            None => groups.push(vec![difference]),
        }
    }
    let mut out = String::new();
    for group in &groups {
        let first @ Difference { file, line, blame, .. } = group[0];
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        _ = writeln!(out, "{}", plain(&format!("{}{line}: {}", file.display(), headline(first))));
        let on = targets(group.iter().map(|x| &x.runner), &check.checked);
        out += &labelled(
            [vec![("on", on), ("at fault", blame.clone())], facts(first, INPUTS_SHOWN)].concat(),
        );
        out.push('\n');
    }
    let mut verdicts = Verdicts::default();
    verdicts.count(&check.checked);
    out += &(verdict_table(&verdicts) + &skipped(check) + &missing(absent));
    let mut compared = Vec::from_iter(
        check.checked.iter().filter(|row| row.compared > 0).map(|row| (&row.file, &row.function)),
    );
    compared.dedup();
    let functions = counted(compared.len(), "function");
    let Some(first) = check.differences.first() else {
        return if !is_evidence {
            out
        } else {
            format!("{out}\nOK: no difference in {functions}\n")
        };
    };
    let arguments = arguments(first);
    let command = ["reduce"].into_iter().chain(arguments.iter().map(String::as_str));
    let found = counted(groups.len(), "difference");
    format!(
        "{out}\nFAILED: {found}. To shrink the first for a bug report:\n  {}\n",
        plain(&command_line(command))
    )
}

/// Each new cause with its shader, and a line for each known one.
pub fn generated(generated: &Generated, absent: &[MissingRunner], is_evidence: bool) -> String {
    let (new, known): (Vec<_>, Vec<_>) = generated.causes.iter().partition(|cause| cause.is_new);
    let mut out = String::new();
    for (cause, difference) in
        new.iter().filter_map(|cause| Some((cause, cause.difference.as_ref()?)))
    {
        let programs = counted(cause.programs.len(), "program");
        _ = writeln!(out, "{}: {}, in {programs}", plain(&cause.name), headline(difference));
        let who = vec![("on", cause.runners.join(", ")), ("at fault", cause.tool.clone())];
        out += &labelled([who, facts(difference, INPUTS_SHOWN)].concat());
        out.extend(cause.shader.lines().map(|line| format!("    {}\n", plain(line))));
        out.push('\n');
    }
    if !known.is_empty() {
        let rows =
            known.iter().map(|x| [x.name.clone(), x.tool.clone(), x.programs.len().to_string()]);
        out += &(table(["known fault", "in", "programs"], rows) + "\n");
    }
    let programs = counted(generated.programs as usize, "program");
    let verdict = match new.len() {
        0 if !is_evidence => "Nothing new".to_owned(),
        0 => "OK: no new cause".to_owned(),
        count => format!("FAILED: {}", counted(count, "new cause")),
    };
    // Some skips are to be expected. A route that skips most programs may have stopped working.
    let many = generated.skipped.iter().filter_map(|(runner, reasons)| {
        let (why, _) = reasons.iter().max_by_key(|(_, count)| **count)?;
        let count: usize = reasons.values().sum();
        let line =
            format!("{runner} skipped {count}, most often because: {why:.MESSAGE_CHARACTERS$}");
        (count * 2 > generated.programs as usize).then(|| plain(&line) + "\n")
    });
    let table = verdict_table(&generated.verdicts) + &String::from_iter(many);
    let absent = missing(absent);
    format!("{out}{table}{absent}\n{verdict} in {programs} from seed {}\n", generated.seed)
}

/// A bug report in Markdown.
pub fn bug_report(reduction: &Reduction) -> String {
    let Reduction { shader, difference, checked, .. } = reduction;
    let language = if reduction.language == Language::Glsl { "glsl" } else { "wgsl" };
    let with = |verdicts: &[Verdict]| {
        let rows = checked.iter().filter(|row| verdicts.contains(&row.verdict));
        targets(rows.map(|row| &row.runner), checked)
    };
    let mut rows = vec![("at fault", difference.blame.clone())];
    rows.extend(facts(difference, usize::MAX - 1));
    rows.push(("wrong on", with(&[Verdict::Fail, Verdict::Error])));
    rows.push(("right on", with(&[Verdict::Pass])));
    rows.push(("runner", difference.runner.clone()));
    let versions = reduction.target.iter().flat_map(|target| target.versions());
    // GLSL reaches a compiler as it is written, except on its way to MSL.
    let is_translated = language == "wgsl" || difference.blame.starts_with("naga");
    let versions = versions.filter(|(role, _)| is_translated || *role != "translator");
    rows.extend(versions.map(|(role, version)| (role, version.to_owned())));
    rows.push(("fp64-lab", env!("CARGO_PKG_VERSION").to_owned()));
    rows.extend(reduction.known.clone().map(|name| ("known as", name)));
    rows.extend(reduction.workaround.clone().map(|what| ("workaround", what)));
    rows.retain(|(_, text)| !text.is_empty());
    let mut out = format!("## {}\n\n", plain(&headline(difference)));
    _ = write!(
        out,
        "{}\n{}",
        markdown::fenced(language, shader),
        markdown::fenced("text", &labelled(rows))
    );
    if let Some((backend, code)) = &reduction.code {
        let fenced = markdown::fenced(&backend.to_string(), code);
        _ = writeln!(out, "\n### Generated code\n\n{}", fenced.trim_end());
    }
    out
}
