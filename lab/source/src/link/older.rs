//! Spells out what the older nagas under naga_oil took as understood. No meaning changes.

use super::tokens::{Groups, Tokens};
use crate::{Diagnostic, Source, enabled_extensions};

/// Types that needed no `enable`, each with the extension that it needs now.
const EXTENSIONS: [(&str, &str); 3] = [
    ("binding_array", "wgpu_binding_array"),
    ("acceleration_structure", "wgpu_ray_query"),
    ("ray_query", "wgpu_ray_query"),
];

fn is_integer_type(tokens: &Tokens, at: usize) -> bool {
    let name = tokens.get(at);
    match name.strip_prefix("vec") {
        Some("2" | "3" | "4") => matches!(tokens.get(at + 2), "u32" | "i32"),
        Some(rest) => rest.len() == 2 && rest.ends_with(['u', 'i']),
        None => matches!(name, "u32" | "i32"),
    }
}

/// A linked module as today's naga must have it.
pub(super) fn spell_out(linked: &Source) -> Result<Source, Diagnostic> {
    let tokens = Tokens::new(linked);
    let groups = Groups::new(&tokens)?;
    let mut enabled = enabled_extensions(linked.text());
    let (mut directives, mut edits, mut at) = (String::new(), Vec::new(), 0);
    while at < tokens.len() {
        let attributes = groups.attributes(&tokens, at);
        let has = |name| attributes.iter().any(|run| tokens.get(run.start + 1) == name);
        let next = attributes.last().map_or(at + 1, |last| last.end);
        // An integer that passes between stages was flat without saying so.
        let is_integer = tokens.get(next + 1) == ":" && is_integer_type(&tokens, next + 2);
        if has("location") && !has("interpolate") && is_integer {
            edits.push((tokens.start(at)..tokens.start(at), "@interpolate(flat) ".to_owned()));
        }
        if tokens.get(at) == "push_constant" && tokens.before(at) == "<" {
            edits.push((tokens.span(at..next), "immediate".to_owned()));
        }
        if let Some((_, extension)) = EXTENSIONS.iter().find(|(name, _)| *name == tokens.get(at))
            && !enabled.contains(extension)
        {
            enabled.push(extension);
            directives += &format!("enable {extension};\n");
        }
        at = next;
    }
    Ok(linked.replaced([(0..0, directives)].into_iter().chain(edits)))
}
