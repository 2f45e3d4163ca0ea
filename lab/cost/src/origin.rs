//! The way back from generated code to the user's own names and lines.

use fp64_lab_kernel::Language;
use fp64_lab_source::{LineStarts, Location, Source, wgsl_tokens};
use rustc_hash::FxHashMap;

use crate::CallGraph;

/// The source that some code was generated from.
pub struct Origin<'a> {
    /// Its graph, in which each call has its line and column.
    pub(crate) lined: Option<&'a CallGraph>,
    pub(crate) language: Language,
    source: &'a Source,
    starts: LineStarts,
    /// The offset at which each function is first named.
    declared: FxHashMap<&'a str, usize>,
}

impl<'a> Origin<'a> {
    /// `source` must start the shader that `lined` is of.
    pub fn new(lined: Option<&'a CallGraph>, source: &'a Source, language: Language) -> Self {
        let text = source.text();
        let declared = match language {
            Language::Wgsl => declarations(wgsl_tokens(text), |before| before == "fn"),
            Language::Glsl => declarations(
                fp64_lab_glsl::tokens(text).map(|token| (token.start, token.text(text))),
                |before| before == "]" || before.starts_with(|c: char| c.is_alphabetic()),
            ),
        };
        Self { lined, language, source, starts: LineStarts::new(text), declared }
    }

    /// The user's place for a line and a column of the lined graph.
    pub(crate) fn place(&self, line: u32, column: u32) -> Option<Location> {
        // Only the tokens of expanded GLSL have a place in the file, and not the space before them.
        let indent = if self.language == Language::Glsl { column.saturating_sub(1) } else { 0 };
        self.source.locate(self.starts.start(line as usize)? + indent as usize)
    }

    /// The user's name for a function, which naga may have ended with `_`, or with `_` and a number.
    pub(crate) fn name<'n>(&self, written: &'n str) -> &'n str {
        let stem = written.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('_');
        let is_declared = |name: &&str| self.declares(name);
        Some(written).filter(is_declared).or(stem.filter(is_declared)).unwrap_or(written)
    }

    /// Whether a function is the user's, and not one that a translator or the lab added.
    pub(crate) fn declares(&self, name: &str) -> bool {
        self.declared.contains_key(name)
    }

    /// Where the user declares a function.
    pub(crate) fn declaration(&self, name: &str) -> Option<Location> {
        self.source.locate(*self.declared.get(name)?)
    }

    /// The line and column of each call from one function to another, in the lined graph.
    pub(crate) fn sites(&self, caller: &str, callee: &str) -> Vec<(u32, u32)> {
        let functions = self.lined.map_or(&[][..], |lined| &lined.functions);
        // Overloads share a name, and so their call sites.
        let calls = functions.iter().filter(|it| it.name == caller).flat_map(|it| &it.calls);
        calls
            .filter(|call| functions[call.callee].name == callee)
            .filter_map(|it| it.place)
            .collect()
    }
}

/// Each name that stands outside all braces, before `(` and after a token that `may_precede` one.
fn declarations<'a>(
    tokens: impl Iterator<Item = (usize, &'a str)>,
    may_precede: fn(&str) -> bool,
) -> FxHashMap<&'a str, usize> {
    let (mut declared, mut depth) = (FxHashMap::default(), 0_usize);
    let (mut before, mut last) = ("", (0, ""));
    for (offset, token) in tokens {
        match token {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            "(" if depth == 0 && may_precede(before) => {
                _ = declared.entry(last.1).or_insert(last.0)
            }
            _ => {}
        }
        (before, last) = (last.1, (offset, token));
    }
    declared
}
