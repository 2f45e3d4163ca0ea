//! Reads GLSL text, with no compiler.

#![cfg(test)]

mod declarations;
mod preprocessor;

use fp64_lab_glsl::{Glsl, Options};
use fp64_lab_source::{Defines, Diagnostic, Source};

fn read_with(text: &str, defines: &[&str]) -> Result<Glsl, Diagnostic> {
    let defines = Defines::try_from(Vec::from_iter(defines.iter().map(|x| x.to_string()))).unwrap();
    let options = Options { defines: &defines, include: &[], stage: None };
    Glsl::read(&Source::from_text("a.glsl", text), &options)
}

fn read(text: &str) -> Glsl {
    read_with(text, &[]).unwrap_or_else(|why| panic!("{why}"))
}

/// The tokens, with a space between each two.
fn spaced(glsl: &Glsl) -> String {
    Vec::from_iter((0..glsl.tokens.len()).map(|at| glsl.token(at))).join(" ")
}

#[track_caller]
fn assert_refused(text: &str, line: usize, words: &str) {
    let error = read_with(text, &[]).unwrap_err();
    assert!(error.message.contains(words), "{error}");
    assert_eq!(error.location.as_ref().map(|at| at.line), Some(line), "{error}");
}
