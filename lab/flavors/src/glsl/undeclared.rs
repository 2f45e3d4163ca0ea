//! Finds the numbers that a library uses without declaring them.

use std::collections::BTreeSet;

use fp64_lab_glsl::{Glsl, Kind, is_type_name};

/// The names whose first mention is as an operand. A library that is spliced into other shaders
/// often leaves its guard for them to declare.
pub(crate) fn undeclared(glsl: &Glsl) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let is_undeclared = |at: &usize| {
        let [before, word, after] = [at - 1, *at, at + 1].map(|at| glsl.token(at));
        let is_operator = |token: &str| matches!(token, "+" | "-" | "*" | "/" | "=" | "*=" | "+=");
        glsl.tokens[*at].kind == Kind::Word
            && before != "."
            && seen.insert(word)
            && (is_operator(before) || (before == "(" && is_operator(after)))
            && !matches!(after, "(" | "." | "[")
            && !(matches!(word, "true" | "false") || word.starts_with("gl_") || is_type_name(word))
    };
    (1..glsl.tokens.len()).filter(is_undeclared).map(|at| glsl.token(at).to_owned()).collect()
}
