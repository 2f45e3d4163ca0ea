//! naga's HLSL through Microsoft's FXC, whose instructions then run on the evaluator.

use std::sync::Arc;

use fp64_lab_evaluator::{Fma, Program};
use fp64_lab_fxc::{Flags, Product};
use fp64_lab_kernel::{Backend, EntryJob, Fault, Stage};
use fp64_lab_results::Target;
use fp64_lab_translate::{Dialect, Translation};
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
    find: |_, target, tools| ROUTE.find(target, tools),
};

const ROUTE: Route = Route {
    product: Product::Fxc,
    dialect: Dialect::Hlsl,
    admit: fp64_lab_fxc::require_model_5,
    lower: |listing| Ok(fp64_lab_fxc::lower(listing)?),
    lower_entry_point: |listing, job| Ok(fp64_lab_fxc::lower_entry_point(listing, job)?),
};

pub(super) fn open(tools: &Tools) -> Result<fp64_lab_fxc::Compiler, Unavailable> {
    tools.open_microsofts(Product::Fxc).map_err(Unavailable::tool)
}

/// The two ways in which hardware may run FXC's `mad`, with names that start with `prefix`.
pub(super) fn readings(prefix: &str) -> [Variant; 2] {
    [("fused", Fma::Fused), ("unfused", Fma::Unfused)].map(|(name, mad)| Variant {
        name: Some(format!("{prefix}{name}")),
        semantics: fp64_lab_fxc::semantics(mad),
    })
}

/// The way from naga to the evaluator through one of Microsoft's compilers.
#[derive(Clone, Copy)]
pub(super) struct Route {
    pub product: Product,
    pub dialect: Dialect,
    /// Refuses HLSL that the compiler's shader model cannot express.
    pub admit: fn(&str) -> Result<(), Fault>,
    /// Reads the listing of a kernel.
    pub lower: fn(&str) -> Result<Program, Fault>,
    /// Reads the listing of a job's entry point.
    pub lower_entry_point: fn(&str, &EntryJob) -> Result<Program, Fault>,
}

impl Route {
    /// A runner for each set of flags, and each way to run `mad`.
    pub fn find(self, target: Target, tools: &Tools) -> Found {
        let compiler = Arc::new(tools.open_microsofts(self.product).map_err(Unavailable::tool)?);
        let target = Target { compiler: Some(compiler.version().to_owned()), ..target };
        let with = |&flags: &Flags| {
            let compiler = Arc::clone(&compiler);
            let listing = move |code: Translation, stage| -> Result<String, Fault> {
                let hlsl = code.text().unwrap_or_default();
                (self.admit)(hlsl)?;
                Ok(compiler.compile(hlsl, &code.entry_point, stage, flags)?.disassembly)
            };
            let (entry_listing, translator) = (listing.clone(), tools.translator.clone());
            let entry_translator = translator.clone();
            variants::runners(
                &target,
                readings(&format!("{flags}-")),
                move |task| {
                    let code = translator.translate(task, Stage::Compute, self.dialect)?;
                    (self.lower)(&listing(code, Stage::Compute)?)
                },
                move |task| {
                    let code = entry_translator.translate_entry(task, self.dialect)?;
                    (self.lower_entry_point)(&entry_listing(code, task.job.stage)?, &task.job)
                },
            )
        };
        Ok(Flags::VARIANTS.iter().flat_map(with).collect())
    }
}
