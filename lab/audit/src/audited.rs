//! An audit of something that a user named, with the command that replays each witness.

use fp64_lab_glsl::Compile;
use fp64_lab_source::{Diagnostic, Language, ShaderFile, ShaderText, command_line};

use crate::outcome::{Audit, Finding};
use crate::search::Replay;
use crate::subject::Subject;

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
}

impl Audited {
    /// Audits one function of a file, or else all of them. With a `replay`, it only runs that.
    pub fn file(
        file: &ShaderFile,
        function: Option<&str>,
        replay: Option<&Replay>,
        compile: Compile,
        note: impl Fn(String),
    ) -> Result<Self, Diagnostic> {
        let (name, text) = (file.path.display().to_string(), file.read(&note)?);
        Self::text(name, &text, function, replay, &file.arguments(), compile, note)
    }

    /// The same, of a shader that has been read, and that `arguments` name on a command line.
    pub fn text(
        name: String,
        text: &ShaderText,
        function: Option<&str>,
        replay: Option<&Replay>,
        arguments: &[String],
        compile: Compile,
        note: impl Fn(String),
    ) -> Result<Self, Diagnostic> {
        let mut subject = Subject::read(text, function, compile)?;
        subject.naga_defects.iter().for_each(|defect| note(format!("note: {}", defect.one_line())));
        subject.leave_helpers_to_callers();
        Self::of(name, subject, replay, arguments)
    }

    /// Audits a subject that `arguments` name on a command line.
    pub fn of(
        name: String,
        subject: Subject,
        replay: Option<&Replay>,
        arguments: &[String],
    ) -> Result<Self, Diagnostic> {
        let mut audit = match replay {
            Some(replay) => subject.replay(replay)?,
            None => subject.audit(),
        };
        for Finding { function, witness, .. } in &mut audit.findings {
            if let Some(witness) = witness {
                let own = ["--function", function, "--replay", &witness.replay];
                let words = arguments.iter().map(String::as_str).chain(own);
                witness.replay = command_line(["audit"].into_iter().chain(words));
            }
        }
        let overrides = subject.overrides();
        let Subject { language, through_callers, .. } = subject;
        Ok(Self { name, language, audit, overrides, through_callers })
    }
}
