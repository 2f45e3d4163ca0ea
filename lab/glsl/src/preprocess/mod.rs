//! The preprocessor, as ANGLE has it, with `#include`.
//!
//! The crates that exist for this keep either no place for a macro's tokens or none for its use,
//! and both are needed: one to edit the author's text, and the other to point at it.

mod conditions;
mod include;
mod macros;
mod output;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use fp64_lab_source::{Diagnostic, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use self::conditions::Group;
use self::macros::Macro;
use crate::token::{Kind, Token, with_line_breaks};
use crate::{Options, Version};

/// The most tokens that are read from files, and copied for macros, in all.
const MAX_TOKENS: usize = 1 << 22;

type Result<T> = std::result::Result<T, Diagnostic>;

/// The active text of a shader, with its macros expanded.
pub(crate) struct Expanded {
    /// Mapped to where each token was written.
    pub source: Source,
    /// Mapped to where each token was used.
    pub as_used: Source,
    /// With each outermost call of a macro as one piece.
    pub as_called: Source,
    /// What its `#version` says.
    pub version: Option<Version>,
    pub driver_tests: Vec<Diagnostic>,
    pub included: Vec<PathBuf>,
    /// The outermost calls that other defines may expand in another way.
    pub variable_calls: FxHashSet<(PathBuf, Range<usize>)>,
}

/// A token's bytes in one of the files.
#[derive(Clone, Copy)]
struct Place {
    file: usize,
    start: usize,
    end: usize,
}

/// A token on its way through the preprocessor.
#[derive(Clone)]
struct Lexeme {
    text: Rc<str>,
    kind: Kind,
    written: Place,
    /// The outermost use of the macro whose body holds it.
    used: Option<Place>,
    /// The outermost call that it came from, as body or as argument, through its `)`.
    call: Option<Place>,
    /// White space or a comment is before it.
    is_spaced: bool,
    starts_line: bool,
    /// It named a macro inside that macro's own expansion, so it is never expanded.
    is_final: bool,
}

struct Preprocessor<'a> {
    options: &'a Options<'a>,
    /// The version to take if none is stated.
    assumed: Version,
    stated: Option<Version>,
    files: Vec<Source>,
    /// For each file, the byte at which each later line starts, with continued lines joined.
    line_starts: Vec<Vec<usize>>,
    included: Vec<PathBuf>,
    /// The files that said `#pragma once`.
    once: FxHashSet<PathBuf>,
    macros: FxHashMap<Rc<str>, Rc<Macro>>,
    /// The extensions that are required, whose macros every driver that takes the shader defines.
    required: FxHashSet<Rc<str>>,
    /// The macros that a branch which is not taken defines or removes.
    redefined: FxHashSet<Rc<str>>,
    /// The file and the byte of each use of a macro that depends on the defines.
    variable_uses: BTreeSet<(usize, usize)>,
    groups: Vec<Group>,
    driver_tests: Vec<Diagnostic>,
    /// What `#line` adds to `__LINE__`, and what it sets `__FILE__` to.
    renumbering: (i64, i32),
    /// Text that is not yet expanded, since a macro's arguments may run across an `#if`.
    pending: Vec<Lexeme>,
    output: Vec<Lexeme>,
    spent: usize,
}

pub(crate) fn expand(source: &Source, options: &Options, assumed: Version) -> Result<Expanded> {
    let mut preprocessor = Preprocessor {
        options,
        assumed,
        stated: None,
        files: Vec::new(),
        line_starts: Vec::new(),
        included: Vec::new(),
        once: FxHashSet::default(),
        macros: macros::given(options.defines),
        required: FxHashSet::default(),
        redefined: FxHashSet::default(),
        variable_uses: BTreeSet::new(),
        groups: Vec::new(),
        driver_tests: Vec::new(),
        renumbering: (0, 0),
        pending: Vec::new(),
        output: Vec::new(),
        spent: 0,
    };
    preprocessor.file(source, 0)?;
    preprocessor.flush()?;
    preprocessor.finish()
}

impl Preprocessor<'_> {
    fn version(&self) -> Version {
        self.stated.unwrap_or(self.assumed)
    }

    fn at(&self, place: Place, message: impl Into<String>) -> Diagnostic {
        self.files[place.file].diagnostic(Some(place.start..place.end), message)
    }

    fn error<T>(&self, lexeme: &Lexeme, message: impl Into<String>) -> Result<T> {
        Err(self.at(lexeme.used.unwrap_or(lexeme.written), message))
    }

    fn spend(&mut self, tokens: usize, culprit: &Lexeme) -> Result<()> {
        self.spent += tokens;
        if self.spent > MAX_TOKENS {
            let message = format!("macros and includes pass the limit of {MAX_TOKENS} tokens");
            return self.error(culprit, message);
        }
        Ok(())
    }

    /// Reads one file, which `depth` others include.
    fn file(&mut self, source: &Source, depth: usize) -> Result<()> {
        let continuations = source.text().match_indices("\\\n");
        let joined = source.replaced(continuations.map(|(at, _)| (at..at + 2, String::new())));
        let (text, file, outer) = (joined.text().to_owned(), self.files.len(), self.groups.len());
        self.files.push(joined);
        let length = |line: &str| line.strip_suffix("\\\n").unwrap_or(line).len();
        let ends = source.text().split_inclusive('\n').scan(0, |end, line| {
            *end += length(line);
            Some(*end)
        });
        self.line_starts.push(ends.collect());
        let (mut line, mut last_end) = (Vec::new(), 0);
        for Token { kind, start, end } in with_line_breaks(&text) {
            if &text[start..end] == "\n" {
                self.line(std::mem::take(&mut line), outer, depth)?;
                continue;
            }
            let lexeme = Lexeme {
                text: text[start..end].into(),
                kind,
                written: Place { file, start, end },
                used: None,
                call: None,
                is_spaced: start > last_end,
                starts_line: line.is_empty(),
                is_final: false,
            };
            if &*lexeme.text == "/*" {
                return self.error(&lexeme, "this comment is never closed");
            }
            self.spend(1, &lexeme)?;
            line.push(lexeme);
            last_end = end;
        }
        self.line(line, outer, depth)?;
        match self.groups.get(outer) {
            Some(open) => Err(self.at(open.place, "this condition has no `#endif`")),
            None => Ok(()),
        }
    }

    /// Reads one line of a file that started within `outer` conditions.
    fn line(&mut self, line: Vec<Lexeme>, outer: usize, depth: usize) -> Result<()> {
        let (name, rest) = match &line[..] {
            [] => return Ok(()),
            [hash] if &*hash.text == "#" => return Ok(()),
            [hash, name, rest @ ..] if &*hash.text == "#" => (name, rest),
            _ => {
                self.note_content();
                if self.is_active() {
                    self.pending.extend(line);
                }
                return Ok(());
            }
        };
        if self.conditional(name, rest, outer)? {
            return Ok(());
        }
        if &*name.text != "extension" {
            self.note_content();
        }
        if !self.is_active() {
            let changed = rest.first().filter(|_| matches!(&*name.text, "define" | "undef"));
            self.redefined.extend(changed.map(|changed| changed.text.clone()));
            return Ok(());
        }
        match (&*name.text, &texts(rest)[..]) {
            ("define", _) => self.flush().and_then(|()| self.define(name, rest)),
            ("undef", _) => self.flush().and_then(|()| self.undefine(name, rest)),
            ("include", _) => self.include(name, rest, depth),
            ("line", _) => self.renumber(name, rest),
            ("error", words) => self.error(name, format!("#error {}", words.join(" "))),
            ("pragma", ["once"]) => {
                self.once.extend(self.identity(name.written));
                Ok(())
            }
            ("pragma", [tool @ ("glslify" | "mapbox" | "maplibre"), ":", ..]) => {
                let message = format!(
                    "this line is for {tool}'s assembler; give the shader that it puts together"
                );
                self.error(name, message)
            }
            ("pragma", _) => self.keep(line),
            ("extension", [extension, ":", behaviour]) => {
                if *behaviour == "require" {
                    self.required.insert((*extension).into());
                }
                self.keep(line)
            }
            ("extension", _) => self.error(name, "expected `#extension NAME : BEHAVIOR`"),
            ("version", words) => {
                let version = Version::stated(words).or_else(|why| self.error(name, why))?;
                // The parts of one source may each state it.
                match self.stated.replace(version) {
                    None if self.output.is_empty() && self.pending.is_empty() => self.keep(line),
                    earlier if earlier.unwrap_or(self.assumed) == version => Ok(()),
                    _ => self.error(name, "`#version` must come before all other code"),
                }
            }
            (other, _) => self.error(name, format!("GLSL has no directive `#{other}`")),
        }
    }

    /// Passes a directive on to the compiler, on a line of its own.
    fn keep(&mut self, line: Vec<Lexeme>) -> Result<()> {
        self.flush()?;
        let line_break = line.last().map(|last| Lexeme { text: "\n".into(), ..last.clone() });
        self.output.extend(line.into_iter().chain(line_break));
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let pending = std::mem::take(&mut self.pending);
        let expanded = self.expand(pending, false)?;
        let is_stray = |lexeme: &&Lexeme| {
            let is_allowed = |c: char| "+-*/%<>=!~&|^?:;,.()[]{}".contains(c);
            lexeme.kind == Kind::Symbol && !lexeme.text.starts_with(is_allowed)
        };
        if let Some(stray) = expanded.iter().find(is_stray) {
            let message = match &*stray.text {
                "##" => "WebGL's preprocessor cannot paste tokens with `##`".to_owned(),
                other => format!("`{}` cannot appear in GLSL", other.escape_debug()),
            };
            return Err(self.at(stray.written, message));
        }
        self.output.extend(expanded);
        Ok(())
    }

    fn line_number(&self, place: Place) -> i64 {
        1 + self.line_starts[place.file].partition_point(|&start| start <= place.start) as i64
    }

    fn renumber(&mut self, directive: &Lexeme, rest: &[Lexeme]) -> Result<()> {
        self.flush()?;
        let numbers = self.expand(rest.to_vec(), false)?;
        let number = |at: usize| numbers.get(at).and_then(|x| x.text.parse::<i32>().ok());
        let Some(line) = number(0) else { return self.error(directive, "expected a line number") };
        let shift = i64::from(line) - 1 - self.line_number(directive.written);
        self.renumbering = (shift, number(1).unwrap_or(self.renumbering.1));
        Ok(())
    }
}

fn texts(lexemes: &[Lexeme]) -> Vec<&str> {
    lexemes.iter().map(|lexeme| &*lexeme.text).collect()
}
