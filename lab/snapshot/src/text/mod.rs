//! MSL, HLSL and GLSL, which are alike enough to share one reader.

mod renumber;
mod scopes;
mod tokens;

use std::collections::HashMap;

pub(crate) use renumber::render;
use scopes::{Meaning, Program};

/// Each function that the code defines: its name, and its tokens.
pub(crate) fn functions(code: &str) -> Vec<(&str, Vec<&str>)> {
    let program = Program::read(code);
    let function = |item| {
        let tokens: Vec<_> = program.item(item).collect();
        let head = tokens.windows(2).take_while(|pair| pair[0].0.text != "{");
        let mut names = head.filter(|pair| pair[0].1 == Meaning::Global && pair[1].0.text == "(");
        let name = names.next().filter(|_| tokens.last().is_some_and(|end| end.0.text == "}"))?;
        Some((name[0].0.text, tokens.iter().map(|(token, _)| token.text).collect()))
    };
    program.items.iter().filter_map(function).collect()
}

/// The code with each declared name replaced by the order of its first appearance.
pub(crate) fn without_names(code: &str) -> String {
    let program = Program::read(code);
    let mut numbers = HashMap::new();
    let mut nameless = String::with_capacity(code.len());
    for item in &program.items {
        for (token, meaning) in program.item(item) {
            nameless.push_str(token.lead);
            if meaning == Meaning::Fixed {
                nameless.push_str(token.text);
                continue;
            }
            let function = (meaning == Meaning::Local).then_some(item.start);
            let next = numbers.len();
            let number = numbers.entry((meaning, function, token.text)).or_insert(next);
            nameless.push_str(&format!("\0{number}\0"));
        }
    }
    nameless
}
