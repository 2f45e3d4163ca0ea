//! naga's MSL through clang and LLVM, in each of Metal's math modes.

use std::sync::Arc;

use fp64_lab_kernel::{Fault, Stage};
use fp64_lab_results::{Evidence, Target};
use fp64_lab_llvm::{Compiler, Launch, Toolchain, Variant};
use fp64_lab_translate::{Dialect, Translation};
use strum::VariantArray;

use crate::{Outcome, Runner, RunnerName, Task, Tools, Translator};

pub(crate) const REMEDY: &str = "install clang 14 or newer with its opt and llc, such as Debian's \
    clang and llvm, or name one in FP64_LAB_CLANG";

/// Enough that starting five programs costs little for each kernel.
const BATCH_SIZE: usize = 48;

struct MslLlvm {
    target: Target,
    variant: Variant,
    translator: Translator,
    compiler: Arc<Compiler>,
}

pub(crate) fn discover(tools: &Tools) -> Result<Vec<Box<dyn Runner>>, String> {
    let toolchain = Toolchain::find()?;
    let target = Target {
        device: Some(toolchain.release()),
        compiler: Some(toolchain.version()),
        ..Target::new(RunnerName::MslLlvm, Evidence::Compiler, tools.translator.name())
    };
    let compiler = Arc::new(Compiler::new(toolchain, tools.time_limit));
    let runner = |&variant: &Variant| -> Box<dyn Runner> {
        Box::new(MslLlvm {
            target: Target { variant: Some(variant.to_string()), ..target.clone() },
            variant,
            translator: tools.translator.clone(),
            compiler: Arc::clone(&compiler),
        })
    };
    Ok(Variant::VARIANTS.iter().map(runner).collect())
}

fn launch<'a>(task: &'a Task, msl: &'a Result<Translation, Fault>) -> Result<Launch<'a>, Fault> {
    let msl = msl.as_ref().map_err(Clone::clone)?;
    Launch::new(msl.text().unwrap_or_default(), &msl.entry_point, &msl.bindings, &task.job)
}

impl Runner for MslLlvm {
    fn target(&self) -> &Target {
        &self.target
    }

    fn run(&self, task: &Task) -> Outcome {
        self.run_batch(&[task]).swap_remove(0)
    }

    fn must_match_strict(&self) -> bool {
        self.variant.is_exact()
    }

    fn batch_size(&self) -> usize {
        BATCH_SIZE
    }

    fn run_batch(&self, tasks: &[&Task]) -> Vec<Outcome> {
        let translate =
            |task: &&Task| self.translator.translate(task, Stage::Compute, Dialect::Msl);
        let msl: Vec<_> = tasks.iter().map(translate).collect();
        let launches: Vec<_> =
            tasks.iter().zip(&msl).map(|(task, msl)| launch(task, msl)).collect();
        let ready: Vec<&Launch> = launches.iter().flatten().collect();
        let mut outputs = self.compiler.run(self.variant, &ready).into_iter();
        let mut next = || outputs.next().unwrap_or_else(|| Err(Fault::failed("it gave no answer")));
        launches.into_iter().map(|launch| launch.and_then(|_| next())).collect()
    }
}
