//! What a shader costs as it was, with its harm fenced, and with all of it fenced.

use std::collections::BTreeMap;
use std::path::Path;

use fp64_lab_audit::harden::{Hardened, Request, harden};
use fp64_lab_cost::File;
use fp64_lab_kernel::{Backend, Language};
use fp64_lab_report::harden::{Price, Prices};
use fp64_lab_source::{ShaderText, Source};

use crate::lab::Lab;
use crate::stages::code;

/// Counts the three. A count that cannot be made is left out, and stops nothing.
pub(super) fn compare(lab: &Lab, path: &Path, request: Request, hardened: &Hardened) -> Prices {
    let before = sizes(lab, request.shader);
    // A library's fence functions are new functions, which its own already count.
    let total =
        |sizes: BTreeMap<String, u64>| before.as_ref()?.keys().map(|it| sizes.get(it)).sum();
    let price = |hardened: &Hardened, is_estimate| {
        let source = Source::from_text(path, &hardened.text);
        let sizes = sizes(lab, &ShaderText { source, ..request.shader.clone() });
        Price {
            fences: Some(hardened.fences),
            inlined_operations: sizes.and_then(total),
            is_estimate,
        }
    };
    let everything = harden(Request { only_harmful: None, is_estimate: true, ..request });
    Prices {
        before: Price {
            fences: Some(0),
            inlined_operations: before.clone().and_then(total),
            is_estimate: false,
        },
        only_harmful: price(hardened, false),
        everything: everything.map(|it| price(&it, it.is_guessed)).unwrap_or_default(),
    }
}

/// The inlined operations of each entry point, or of each function of a library.
fn sizes(lab: &Lab, text: &ShaderText) -> Option<BTreeMap<String, u64>> {
    // Each language's nearest back end. naga cannot write some valid WGSL as SPIR-V.
    let backend = if text.language == Language::Glsl { Backend::Spirv } else { Backend::Msl };
    let inspection = code::inspect(lab, &File::of("", text, drop).ok()?, &[backend]).ok()?;
    let sizes = inspection.costs.into_iter().map(|it| (it.entry_point, it.estimate.inlined_size));
    inspection.uncounted.is_empty().then(|| sizes.collect())
}
