//! What `fp64-lab harden` answers.

use fp64_lab_audit::harden::Hardened;
use fp64_lab_audit::{Verdict, assumptions_text, findings_text};
use fp64_lab_source::Language;
use serde_json::{Value, json};

use crate::terminal;

/// The answer as JSON, with or without the hardened text.
pub fn json(hardened: &Hardened, with_text: bool) -> Value {
    let cost = hardened.work.iter().map(|(function, work)| {
        json!({ "function": function, "float_operations": work.float_operations, "fences": work.fences })
    });
    let text_in = |language| (with_text && hardened.language == language).then_some(&hardened.text);
    json!({
        "verdict": hardened.verdict(),
        "fences": hardened.fences,
        "binding": hardened.binding.as_ref().map(|binding| &binding.declaration),
        "cost": cost.collect::<Vec<_>>(),
        "assumptions": hardened.assumptions,
        "through_callers": hardened.through_callers,
        "findings": hardened.remaining,
        "changed": hardened.changed,
        "wgsl": text_in(Language::Wgsl),
        "glsl": text_in(Language::Glsl),
    })
}

/// What was added, what to bind, and what is left to do.
pub fn summary(hardened: &Hardened, fence_word: Option<&str>) -> String {
    let mut text = findings_text(&hardened.remaining);
    if hardened.fences > 0 {
        let rows = hardened.work.iter().map(|(function, work)| {
            [function.clone(), work.float_operations.to_string(), work.fences.to_string()]
        });
        text += &terminal::table(["cost of one call", "float operations", "fences"], rows);
    }
    text += &assumptions_text(&hardened.assumptions);
    if !hardened.through_callers.is_empty() {
        let names = hardened.through_callers.join(", ");
        text += &terminal::plain(&format!("Safe only through their callers in this file: {names}"));
        text += "\n";
    }
    if let Some(resource) = &hardened.binding {
        text += &format!("Bind zeros to: {}\n", resource.declaration);
        text += &format!("{}\n", resource.how_to_bind);
    }
    if let Some(function) = hardened.too_many_reads() {
        text += &terminal::plain(&format!(
            "`{function}` reads the texture so often that SwiftShader may draw nothing; harden a \
             smaller --function, or use --fence-in uniform."
        ));
        text += "\n";
    }
    if let Some(word) = fence_word.filter(|_| hardened.fences > 0) {
        text +=
            &terminal::plain(&format!("Results are wrong unless this is 0 at run time: {word}"));
        text += "\n";
    }
    for file in &hardened.changed {
        text += &terminal::plain(&format!("Changed {}", file.display()));
        text += "\n";
    }
    let outcome = match hardened.verdict() {
        Verdict::Proved => "proved".to_owned(),
        _ => {
            format!("not proved; places that no fence can make safe: {}", hardened.remaining.len())
        }
    };
    text + &format!("Fences added: {}. The result is {outcome}.\n", hardened.fences)
}
