//! naga's HLSL through Microsoft's FXC, whose instructions then run on the evaluator.

use std::sync::Arc;

use fp64_lab_evaluator::Fma;
use fp64_lab_fxc::{Flags, Product};
use fp64_lab_kernel::{Backend, Fault, Stage};
use fp64_lab_results::Target;
use fp64_lab_translate::Dialect;
use strum::VariantArray;

use super::variants::{self, Variant};
use crate::row::{Found, Unavailable};
use crate::{Compiler, Executor, FrontEnd, Row, Tools};

/// The user's own copy of FXC, which CI cannot install.
pub(super) const ROW: Row = Row {
    translator: FrontEnd::UnderTest,
    compiler: Compiler::Of(Backend::Hlsl),
    executor: Executor::Evaluator,
    default_variants: None,
    exact_variants: &[],
    only_on: None,
    ci_packages: &[],
    nightly: false,
    remedy: "give --fxc or FP64_LAB_FXC the path of your own 64-bit d3dcompiler_47.dll; except on \
             Windows, also install Wine and MinGW, such as Debian's wine64 and \
             gcc-mingw-w64-x86-64-win32",
    find,
};

pub(super) fn open(tools: &Tools) -> Result<fp64_lab_fxc::Compiler, Unavailable> {
    fp64_lab_fxc::Compiler::open(Product::Fxc, tools.fxc.as_deref(), tools.time_limit)
        .map_err(Unavailable::tool)
}

/// The two ways in which hardware may run FXC's `mad`, with names that start with `prefix`.
pub(super) fn readings(prefix: &str) -> [Variant; 2] {
    [("fused", Fma::Fused), ("unfused", Fma::Unfused)].map(|(name, mad)| Variant {
        name: Some(format!("{prefix}{name}")),
        semantics: fp64_lab_fxc::semantics(mad),
    })
}

fn find(_: &Row, target: Target, tools: &Tools) -> Found {
    let fxc = Arc::new(open(tools)?);
    let target = Target { compiler: Some(fxc.version().to_owned()), ..target };
    let with = |&flags: &Flags| {
        let (fxc, translator) = (Arc::clone(&fxc), tools.translator.clone());
        variants::runners(&target, readings(&format!("{flags}-")), move |task| {
            let code = translator.translate(task, Stage::Compute, Dialect::Hlsl)?;
            let hlsl = code.text().unwrap_or_default();
            let compiled = fxc.compile(hlsl, &code.entry_point, Stage::Compute, flags)?;
            fp64_lab_fxc::lower(&compiled.disassembly).map_err(Fault::failed)
        })
    };
    Ok(Flags::VARIANTS.iter().flat_map(with).collect())
}
