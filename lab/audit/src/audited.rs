//! An audit of something that a user named, with the command that replays each witness.

use std::collections::BTreeSet;

use fp64_lab_glsl::Compile;
use fp64_lab_source::{Diagnostic, Language, Range, ShaderFile, command_line, nearest};

use crate::outcome::{Audit, Finding};
use crate::search::Replay;
use crate::subject::Subject;
use crate::{Condition, Row, Unit};

/// What is asked of an audit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Query<'a> {
    /// The one function to audit.
    pub function: Option<&'a str>,
    /// A witness to run again, in place of the search.
    pub replay: Option<&'a Replay>,
    /// The command line's bounds on inputs. They hold over any that the subject has.
    pub ranges: &'a [Range],
    /// What a proof may take for granted of the device, besides what the subject says.
    pub conditions: &'a [Condition],
}

/// One file or library, audited.
#[derive(Clone, Debug)]
pub struct Audited {
    /// Its name.
    pub name: String,
    /// The language that it is written in.
    pub language: Language,
    /// The verdicts, findings and assumptions.
    pub audit: Audit,
    /// Functions that are audited only where this code calls them.
    pub through_callers: Vec<String>,
    /// Overrides, which are audited only at their default values.
    pub overrides: Vec<String>,
    /// The ranges of the query that bound none of its inputs.
    pub idle_ranges: Vec<IdleRange>,
    /// How many real invocations the search had.
    pub real_inputs: usize,
}

/// A range that names no input of a subject.
#[derive(Clone, Debug)]
pub struct IdleRange {
    /// The name that was given.
    pub name: String,
    /// The input whose name is nearest to it.
    pub nearest: Option<String>,
}

impl IdleRange {
    /// Those of some ranges that a subject does not take.
    pub(crate) fn among(ranges: &[Range], subject: &Subject) -> Vec<Self> {
        let idle = |Range { name, .. }: &Range| {
            let scalars = BTreeSet::from_iter(subject.units.iter().flat_map(Unit::input_names));
            let wholes = scalars.iter().flat_map(|scalar| {
                scalar.match_indices(['.', '[']).map(|(at, _)| &scalar[..at]).chain([&**scalar])
            });
            let nearest = nearest(name, BTreeSet::from_iter(wholes)).map(|it| it.to_string());
            Self { name: name.clone(), nearest }
        };
        ranges.iter().filter(|range| !subject.takes(range)).map(idle).collect()
    }

    /// Refuses a range that is idle in each of some subjects.
    pub fn refuse(of_each: &[&[Self]]) -> Result<(), Diagnostic> {
        let all = || of_each.iter().copied().flatten();
        let is_always_idle =
            |one: &&Self| of_each.iter().all(|idle| idle.iter().any(|it| it.name == one.name));
        let Some(Self { name, .. }) = all().find(is_always_idle) else { return Ok(()) };
        let near = all().filter(|it| it.name == *name).filter_map(|it| it.nearest.as_ref());
        let hint = nearest(name, near).map(|meant| format!("; did you mean `{meant}`?"));
        Err(Diagnostic::new(format!(
            "--range names `{name}`, and no parameter, attribute or uniform that the code reads is \
             called that{}",
            hint.unwrap_or_default()
        )))
    }
}

impl Audited {
    /// Audits a file. `rows` are inputs that it really had.
    pub fn file(
        file: &ShaderFile,
        rows: Vec<Row>,
        query: Query,
        compile: Compile,
        note: impl Fn(String),
    ) -> Result<Self, Diagnostic> {
        let mut subject = Subject::read(&file.read(&note)?, query.function, compile)?;
        subject.naga_defects.iter().for_each(|defect| note(format!("note: {}", defect.one_line())));
        subject.conditions.extend(query.conditions);
        subject.leave_helpers_to_callers();
        subject.realistic.rows = rows;
        Self::of(file.path.display().to_string(), subject, query, &file.arguments())
    }

    /// Audits a subject that `arguments` name on a command line.
    pub fn of(
        name: String,
        mut subject: Subject,
        Query { replay, ranges, conditions, .. }: Query,
        arguments: &[String],
    ) -> Result<Self, Diagnostic> {
        subject.realistic.ranges.extend_from_slice(ranges);
        subject.conditions.extend(conditions);
        let (mut audit, idle_ranges) = match replay {
            // A witness is of one function, and its command has the ranges of the whole shader.
            Some(replay) => (subject.replay(replay)?, Vec::new()),
            None => (subject.audit(), IdleRange::among(ranges, &subject)),
        };
        let is_taken = |range: &&Range| idle_ranges.iter().all(|idle| idle.name != range.name);
        let ranges = Vec::from_iter(ranges.iter().filter(is_taken).map(Range::argument));
        write_replays(&mut audit.findings, &[arguments, &ranges].concat());
        let (overrides, real_inputs) = (subject.overrides(), subject.realistic.rows.len());
        let Subject { language, through_callers, .. } = subject;
        Ok(Self { name, language, audit, overrides, through_callers, idle_ranges, real_inputs })
    }
}

/// Makes each witness's replay a whole command, about the subject that `arguments` name.
fn write_replays(findings: &mut [Finding], arguments: &[String]) {
    for Finding { function, witness, .. } in findings {
        if let Some(witness) = witness {
            let own = ["--function", function, "--replay", &witness.replay];
            let words = arguments.iter().map(String::as_str).chain(own);
            witness.replay = command_line(["audit"].into_iter().chain(words));
        }
    }
}
