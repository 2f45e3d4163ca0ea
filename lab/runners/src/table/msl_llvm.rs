//! naga's MSL through clang and LLVM, in each of Metal's math modes.
//!
//! A GLSL library reaches naga as glslang's SPIR-V. ANGLE's Metal back end is not involved.

use std::sync::Arc;

use fp64_lab_kernel::{Backend, Fault, Language, Stage};
use fp64_lab_llvm::{self as llvm, Launch, Toolchain, Variant};
use fp64_lab_msl::Uniforms;
use fp64_lab_results::Target;
use fp64_lab_translate::{Dialect, Translation};
use strum::VariantArray;

use crate::row::{Found, Unavailable};
use crate::{Compiler, Executor, FrontEnd, Outcome, Row, Runner, Task, Tools};

/// The nearest thing to Metal's compiler that runs without a Mac.
pub(super) const ROW: Row = Row {
    translator: FrontEnd::UnderTest,
    compiler: Compiler::Of(Backend::Msl),
    executor: Executor::Native,
    default_variants: None,
    exact_variants: &["safe-unfused"],
    only_on: None,
    ci_packages: &["apt clang", "apt llvm"],
    nightly: true,
    remedy: "install clang 14 or newer with its opt and llc, such as Debian's clang and llvm, \
             or name one in FP64_LAB_CLANG",
    find,
};

/// Enough that starting five programs costs little for each kernel.
const BATCH_SIZE: usize = 48;

struct MslLlvm {
    target: Target,
    variant: Variant,
    tools: Tools,
    compiler: Arc<llvm::Compiler>,
}

fn find(_: &Row, target: Target, tools: &Tools) -> Found {
    let toolchain = Toolchain::find().map_err(Unavailable::tool)?;
    let target =
        Target { device: Some(toolchain.release()), compiler: Some(toolchain.version()), ..target };
    let compiler = Arc::new(llvm::Compiler::new(toolchain, tools.time_limit));
    let runner = |&variant: &Variant| -> Box<dyn Runner> {
        Box::new(MslLlvm {
            target: Target { variant: Some(variant.to_string()), ..target.clone() },
            variant,
            tools: tools.clone(),
            compiler: Arc::clone(&compiler),
        })
    };
    Ok(Variant::VARIANTS.iter().map(runner).collect())
}

fn launch<'a>(task: &'a Task, msl: &'a Result<Translation, Fault>) -> Result<Launch<'a>, Fault> {
    let msl = msl.as_ref().map_err(Clone::clone)?;
    Launch::new(msl.text().unwrap_or_default(), &msl.entry_point, &msl.bindings, &task.job)
}

impl MslLlvm {
    fn translate(&self, task: &Task) -> Result<Translation, Fault> {
        match task.job.kernel.language {
            Language::Wgsl => self.tools.translator.translate(task, Stage::Compute, Dialect::Msl),
            Language::Glsl => self.tools.compilers.spirv_to_msl(task.spirv()?, Uniforms::Std140),
        }
    }
}

impl Runner for MslLlvm {
    fn target(&self) -> &Target {
        &self.target
    }

    fn run(&self, task: &Task) -> Outcome {
        self.run_batch(&[task]).swap_remove(0)
    }

    fn batch_size(&self) -> usize {
        BATCH_SIZE
    }

    fn run_batch(&self, tasks: &[&Task]) -> Vec<Outcome> {
        let msl: Vec<_> = tasks.iter().map(|task| self.translate(task)).collect();
        let launches: Vec<_> =
            tasks.iter().zip(&msl).map(|(task, msl)| launch(task, msl)).collect();
        let ready: Vec<&Launch> = launches.iter().flatten().collect();
        let mut outputs = self.compiler.run(self.variant, &ready).into_iter();
        let mut next = || outputs.next().unwrap_or_else(|| Err(Fault::failed("it gave no answer")));
        launches.into_iter().map(|launch| launch.and_then(|_| next())).collect()
    }
}
