//! What `init` tells of its search.

use fp64_lab_discover::{Discovery, Found, NearMiss, Resemblance};

/// The most near misses of one kind that are shown. The JSON has them all.
const SHOWN: usize = 8;

/// A paragraph for each library, for the shaders, and for each kind of near miss.
pub(crate) fn notes(found: &Discovery) -> Vec<String> {
    let shaders = match &found.shaders[..] {
        [] => None,
        [one] => Some(format!("Found a shader in {}.", one.place)),
        many => Some(format!("Found {} shaders.", many.len())),
    };
    found.libraries.iter().map(library).chain(shaders).chain(near_misses(found)).collect()
}

fn library(Found { place, ops, misnamed, uniforms, arguments, measured, .. }: &Found) -> String {
    let names: Vec<String> = ops.keys().map(ToString::to_string).collect();
    let mut text = format!("Found {} in {place}.", names.join(", "));
    for (op, bits) in &measured.bits {
        let is_poor = measured.poor().any(|(poor, _)| poor == *op);
        let remark = match (is_poor, measured.is_relative_to_operands(*op)) {
            (true, _) => ", which is no better than f32, so it will fail",
            _ if measured.unnormalised.contains(op) => {
                ", but leaves a low word too large for the next operation, so it will fail"
            }
            (_, true) => " of its operands, and fewer of a result that cancels",
            _ => "",
        };
        let reach = measured.functions.get(op).map(ToString::to_string).unwrap_or_default();
        text += &format!("\n  `{}` keeps {} bits{reach}{remark}.", ops[op], bits.floor());
    }
    for (op, function) in misnamed {
        text += &format!(
            "\n  `{function}` does not compute {op}, so it is left out; if it should, add it to `ops`."
        );
    }
    let uniforms = uniforms.iter().map(|(path, value)| format!("{path} = {value}"));
    let arguments = arguments.iter().map(|(name, values)| match values[..] {
        [value] => format!("{name} = {value}"),
        _ => format!("{name} = {values:?}"),
    });
    let guards: Vec<String> = uniforms.chain(arguments).collect();
    if !guards.is_empty() {
        text += &format!(
            "\n  That is with {}; check that your program sets the same.",
            guards.join(", ")
        );
    }
    text
}

/// A paragraph for each kind of near miss.
pub(crate) fn near_misses(found: &Discovery) -> impl Iterator<Item = String> {
    found.near_misses.chunk_by(|one, next| one.kind == next.kind).map(|misses| {
        let mut text = match misses[0].kind {
            Resemblance::Library => "Left out as libraries:".to_owned(),
            Resemblance::Shader => "Left out as shaders:".to_owned(),
        };
        for NearMiss { source, reason, .. } in misses.iter().take(SHOWN) {
            // A reason that starts at a line of the file names the file already.
            let file = source.split(" (`").next().unwrap_or(source);
            let place =
                if reason.starts_with(file) { String::new() } else { format!("{source}: ") };
            text += &format!("\n  {place}{reason}");
        }
        if let Some(more @ 1..) = misses.len().checked_sub(SHOWN) {
            text += &format!("\n  and {more} more");
        }
        if misses[0].kind == Resemblance::Shader {
            text +=
                "\nOne that your program assembles needs `defines`, or a `command` that prints it.";
        }
        text
    })
}
