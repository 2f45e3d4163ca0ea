//! naga's HLSL through Microsoft's FXC, whose instructions then run on the evaluator.

use std::sync::Arc;

use fp64_lab_evaluator::Fma;
use fp64_lab_kernel::{Fault, Stage};
use fp64_lab_results::{Evidence, Target};
use fp64_lab_fxc::{Compiler, Flags, Product};
use fp64_lab_translate::Dialect;
use strum::VariantArray;

use crate::compilers::variants::{self, Licence, Variant};
use crate::{Runner, RunnerName, Tools};

pub(crate) const REMEDY: &str = "give --fxc or FP64_LAB_FXC the path of your own 64-bit \
    d3dcompiler_47.dll; except on Windows, also install Wine and MinGW, such as Debian's wine64 \
    and gcc-mingw-w64-x86-64-win32";

pub(crate) fn discover(tools: &Tools) -> Result<Vec<Box<dyn Runner>>, String> {
    let fxc = Compiler::open(Product::Fxc, tools.fxc.as_deref(), tools.time_limit);
    let fxc = Arc::new(fxc.map_err(|error| error.to_string())?);
    let target = Target {
        compiler: Some(fxc.version().to_owned()),
        ..Target::new(RunnerName::Fxc, Evidence::Compiler, tools.translator.name())
    };
    let with = |&flags: &Flags| {
        let variants =
            [("fused", Fma::Fused), ("unfused", Fma::Unfused)].map(|(name, mad)| Variant {
                name: Some(format!("{flags}-{name}")),
                semantics: fp64_lab_fxc::semantics(mad),
                licence: Licence::MayDiffer,
            });
        let (fxc, translator) = (Arc::clone(&fxc), tools.translator.clone());
        variants::runners(&target, variants, move |task| {
            let code = translator.translate(task, Stage::Compute, Dialect::Hlsl)?;
            let hlsl = code.text().unwrap_or_default();
            let compiled = fxc.compile(hlsl, &code.entry_point, Stage::Compute, flags)?;
            fp64_lab_fxc::lower(&compiled.disassembly).map_err(Fault::failed)
        })
    };
    Ok(Flags::VARIANTS.iter().flat_map(with).collect())
}
