//! Tells one cause of differences from another, by what is left of a shader once it is reduced.

use std::collections::BTreeSet;

use fp64_lab_results::{Difference, Symptom};
use fp64_lab_source::{parse_number, wgsl_tokens};
use serde::{Deserialize, Serialize};

/// Nearly every shader has these, so they say nothing of a cause.
const COMMONPLACE: [&str; 16] = [
    "fn",
    "return",
    "let",
    "var",
    "true",
    "false",
    "function",
    "group",
    "binding",
    "compute",
    "workgroup_size",
    "location",
    "builtin",
    "read",
    "read_write",
    "=",
];
const DECLARING: [&str; 7] = ["fn", "let", "var", "const", "override", "struct", "alias"];
/// A message is cut to this, since its end tends to quote the shader.
const MESSAGE_CHARACTERS: usize = 120;

/// What all the differences of one cause have in common.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    /// The runners that show it, each as `runner` or `runner:variant`.
    pub runners: Vec<String>,
    /// How they go wrong.
    pub symptoms: Vec<Symptom>,
    /// The [`constructs`] or names that the reduced shader has. One may be a choice, such as `/ or %`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    /// A part of the [`gist`] of the tool's message, which may be a choice too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// A target's runner, without its variant.
fn runner_of(target: &str) -> &str {
    target.split(':').next().unwrap_or(target)
}

impl Signature {
    /// The signature of a reduced shader's differences, which have one symptom.
    pub fn of(reduced: &str, first: &Difference, all: &[Difference]) -> Self {
        let alike = all.iter().filter(|other| other.symptom == first.symptom).chain([first]);
        let runners = BTreeSet::from_iter(alike.map(|other| runner_of(&other.runner).to_owned()));
        Self {
            runners: runners.into_iter().collect(),
            symptoms: vec![first.symptom],
            needs: constructs(reduced).into_iter().filter(|_| first.message.is_none()).collect(),
            message: first.message.as_deref().map(gist),
        }
    }

    /// Whether a difference has this cause, given the reduced shader that shows it.
    pub fn explains(&self, difference: &Difference, reduced: &str) -> bool {
        let Difference { runner, symptom, message, .. } = difference;
        let is_told = |choice: &String| {
            let told = gist(message.as_deref().unwrap_or_default());
            choice.split(" or ").any(|part| told.contains(part))
        };
        self.symptoms.contains(symptom)
            && self.runners.iter().any(|own| own == runner || own == runner_of(runner))
            && self.message.as_ref().is_none_or(is_told)
            && self.is_met_by(reduced)
    }

    fn is_met_by(&self, shader: &str) -> bool {
        let has = constructs(shader);
        let is_name = |word: &str| {
            word.starts_with(char::is_alphabetic) && wgsl_tokens(shader).any(|(_, x)| x == word)
        };
        let is_met =
            |need: &String| need.split(" or ").any(|one| has.contains(one) || is_name(one));
        // A cause that names nothing must not explain everything.
        (has.is_empty() || !self.needs.is_empty() || self.message.is_some())
            && self.needs.iter().all(is_met)
    }
}

/// A tool's message without the names, numbers and places that differ from shader to shader.
pub fn gist(message: &str) -> String {
    let line = message.lines().find(|line| line.to_lowercase().contains("error"));
    let line = line.or(message.lines().next()).unwrap_or_default();
    let mut is_quoted = false;
    let line = line.replace("'s ", "s ");
    let unquoted = line.chars().filter(|c| {
        let is_quote = matches!(c, '\'' | '"' | '`');
        is_quoted ^= is_quote;
        !is_quoted && !is_quote
    });
    let unquoted = String::from_iter(unquoted);
    let is_code = |word: &str| word.starts_with('X') && word.ends_with(':');
    let words = unquoted.split_whitespace().filter(|word| {
        is_code(word)
            || !word.contains(|c: char| c.is_ascii_digit() || matches!(c, '/' | '\\' | '%'))
    });
    Vec::from_iter(words).join(" ").chars().take(MESSAGE_CHARACTERS).collect()
}

/// The keywords, operators, kinds of type and built-in functions in a shader that `reduce` laid out.
pub fn constructs(wgsl: &str) -> BTreeSet<String> {
    let tokens = Vec::from_iter([""].into_iter().chain(wgsl_tokens(wgsl).map(|(_, token)| token)));
    let declared = tokens.windows(3).filter_map(|three| match three {
        [before, name, after] if DECLARING.contains(before) || *after == ":" => Some(*name),
        [">", name, "=" | ";"] => Some(*name),
        _ => None,
    });
    let declared = BTreeSet::from_iter(declared);
    let words = tokens.windows(3).filter_map(|three| match *three {
        [_, "break", "if"] => Some("break if"),
        [".", word, _] if word.len() > 1 && word.chars().all(|c| "xyzwrgba".contains(c)) => {
            Some("swizzle")
        }
        ["break", "if", _] | [".", _, _] => None,
        [ty, "(", ")"] if !declared.contains(ty) && !ty.ends_with("Barrier") => Some("zero value"),
        [_, "!" | "~", next] if next != "=" => Some(three[1]),
        [_, word, _] if declared.contains(word) => None,
        [_, word, _] if word.starts_with(|c: char| c.is_ascii_digit()) => extreme(word),
        // As a type it is commonplace, and as a function it converts.
        [_, word @ ("bool" | "f32" | "i32" | "u32"), next] => (next == "(").then_some(word),
        [_, word, _] if word.starts_with("vec") => Some("vec"),
        [_, word, _] if word.starts_with("mat") => Some("mat"),
        [_, word, _] => word.starts_with(|c: char| c.is_ascii_alphabetic()).then_some(word),
        _ => None,
    });
    // Only a binary operator stands between spaces. An assignment counts as its operator.
    let is_operator =
        |word: &&str| word.chars().all(|c| "+-*/%&|^<>=!".contains(c)) && *word != "->";
    let operators = wgsl.split_whitespace().filter(is_operator).map(|word| match word {
        "==" | "!=" | "<=" | ">=" => word,
        _ => word.strip_suffix('=').filter(|rest| !rest.is_empty()).unwrap_or(word),
    });
    let converts = tokens.windows(2).filter_map(|two| match (two[0].strip_prefix("vec"), two[1]) {
        (Some("2i" | "3i" | "4i" | "2u" | "3u" | "4u"), "(") => Some("integer vector"),
        _ => None,
    });
    let is_float = |word: &&&str| match word.get(..3) {
        Some("vec") => word.ends_with(['f', 'h']),
        Some("mat" | "f32" | "f16") => true,
        _ => word.contains('.') && word.len() > 1,
    };
    let loops = tokens.iter().filter(|word| matches!(**word, "loop" | "for" | "while"));
    let is_unset = |line: &&str| line.trim_start().starts_with("var ") && !line.contains('=');
    let shapes = [
        (loops.count() > 1).then_some("two loops"),
        wgsl.lines().find(is_unset).map(|_| "no initial value"),
    ];
    let floats = tokens.iter().find(is_float).map(|_| "float");
    words
        .chain(converts)
        .chain(floats)
        .chain(shapes.into_iter().flatten())
        .chain(operators)
        .filter(|word| !COMMONPLACE.contains(word))
        .map(str::to_owned)
        .collect()
}

/// The name of a literal at the end of its type's range.
fn extreme(literal: &str) -> Option<&'static str> {
    match parse_number(literal.trim_end_matches(['f', 'i', 'u'])).ok()? {
        2_147_483_647.0..=2_147_483_648.0 => Some("extreme integer"),
        1.7e38.. => Some("extreme float"),
        _ => None,
    }
}
