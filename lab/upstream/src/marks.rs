//! Names each resource after its binding, so that it can be found in code whose slots are not known.
//!
//! MSL and GLSL have no binding numbers of WGSL's kind, and each translator hands out slots in its
//! own way. A variable's own name will not do, since one like `input` is changed to `v_1`.

use std::collections::HashMap;

use fp64_lab_kernel::IMMEDIATE_BINDING;
use fp64_lab_source::{is_word_character, wgsl_tokens};

const MARK: &str = "lab_binding_";
/// How naga names a resource in GLSL, whatever its name was.
const NAGA_MARK: &str = "_group_0_binding_";
/// What takes words that are not names in its brackets.
const ENUMERATED: [&str; 3] = ["builtin", "interpolate", "diagnostic"];

/// The WGSL with each variable in `bindings` renamed, and any local variable that hides it.
pub(crate) fn mark(wgsl: &str, bindings: &HashMap<String, u32>) -> String {
    let tokens: Vec<(usize, &str)> = wgsl_tokens(wgsl).collect();
    let text = |index: Option<usize>| tokens.get(index?).map(|(_, token)| *token);
    let (mut marked, mut copied) = (String::new(), 0);
    let (mut in_struct, mut in_enumeration) = (false, false);
    for (index, &(at, token)) in tokens.iter().enumerate() {
        let (before, after) = (text(index.checked_sub(1)), text(Some(index + 1)));
        in_struct = token == "struct" || (in_struct && token != "}");
        in_enumeration = (before.is_some_and(|it| ENUMERATED.contains(&it)) && token == "(")
            || (in_enumeration && token != ")");
        let is_other = matches!(before, Some("." | "@")) || (in_struct && after == Some(":"));
        if let Some(binding) = bindings.get(token).filter(|_| !is_other && !in_enumeration) {
            marked += &format!("{}{MARK}{binding}", &wgsl[copied..at]);
            copied = at + token.len();
        }
    }
    marked + &wgsl[copied..]
}

/// The binding that the first mark in some code stands for.
pub(crate) fn binding(code: &str) -> Option<u32> {
    let marks = [MARK, NAGA_MARK].map(|mark| Some((code.find(mark)?, mark.len())));
    let (start, length) = marks.into_iter().flatten().min()?;
    code[start + length..].split(|next: char| !next.is_ascii_digit()).next()?.parse().ok()
}

/// Whether the WGSL has a word, outside its comments.
pub(crate) fn mentions(wgsl: &str, word: &str) -> bool {
    wgsl_tokens(wgsl).any(|(_, token)| token == word)
}

/// The shader's `var<immediate>`, with the binding that stands for it.
pub(crate) fn immediate(wgsl: &str) -> Option<(String, u32)> {
    let tokens: Vec<&str> = wgsl_tokens(wgsl).map(|(_, token)| token).collect();
    tokens.windows(5).find_map(|window| match window {
        ["var", "<", "immediate", ">", name] if name.chars().all(is_word_character) => {
            Some(((*name).to_owned(), IMMEDIATE_BINDING))
        }
        _ => None,
    })
}
