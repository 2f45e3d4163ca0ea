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
use crate::{
    Compiler, EntryOutcome, EntryTask, Executor, FrontEnd, Outcome, Row, Runner, Task, Tools,
};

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

/// Runs the tasks whose MSL can be launched, and gives the others their faults, all in order.
fn run_launched<'a, T, Output>(
    tasks: &[&'a T],
    msl: &'a [Result<Translation, Fault>],
    launch: impl Fn(&'a T, &'a Translation, &'a str) -> Result<Launch<'a>, Fault>,
    run: impl FnOnce(&[&Launch]) -> Vec<Result<Output, Fault>>,
) -> Vec<Result<Output, Fault>> {
    let launches = tasks.iter().zip(msl).map(|(task, msl)| {
        let msl = msl.as_ref().map_err(Clone::clone)?;
        launch(task, msl, msl.text().unwrap_or_default())
    });
    let launches: Vec<_> = launches.collect();
    let mut outputs = run(&launches.iter().flatten().collect::<Vec<_>>()).into_iter();
    let mut next = || outputs.next().unwrap_or_else(|| Err(Fault::failed("it gave no answer")));
    launches.into_iter().map(|launch| launch.and_then(|_| next())).collect()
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

    /// Neighbours that share their code are compiled once.
    fn run_batch(&self, tasks: &[&Task]) -> Vec<Outcome> {
        let groups = Vec::from_iter(tasks.chunk_by(|a, b| a.job.shares_code_with(&b.job)));
        let msl: Vec<_> = groups.iter().map(|group| self.translate(group[0])).collect();
        let outputs = run_launched(
            &Vec::from_iter(&groups),
            &msl,
            |group, msl, text| {
                let mut launch = Launch::new(text, &msl.entry_point, &msl.bindings, &group[0].job)?;
                group[1..].iter().for_each(|task| launch.add(&task.job));
                Ok(launch)
            },
            |launches| self.compiler.run(self.variant, launches),
        );
        let each = |(group, output): (&&[&Task], Outcome)| match output {
            output if group.len() == 1 => vec![output],
            Ok(words) => words.chunks(group[0].job.output_len()).map(|x| Ok(x.into())).collect(),
            // One job's values may have stopped the program for all of them.
            Err(Fault::Exited { .. } | Fault::TimedOut(_)) => {
                group.iter().map(|task| self.run(task)).collect()
            }
            fault => vec![fault; group.len()],
        };
        groups.iter().zip(outputs).flat_map(each).collect()
    }

    fn run_entry(&self, task: &EntryTask) -> EntryOutcome {
        self.run_entries(&[task]).swap_remove(0)
    }

    fn run_entries(&self, tasks: &[&EntryTask]) -> Vec<EntryOutcome> {
        let translate =
            |task: &&EntryTask| self.tools.translator.translate_entry(task, Dialect::Msl);
        let msl: Vec<_> = tasks.iter().map(translate).collect();
        run_launched(
            tasks,
            &msl,
            |task, msl, text| Launch::of_entry(text, &msl.entry_point, &msl.bindings, &task.job),
            |launches| self.compiler.run_entries(self.variant, launches),
        )
    }
}
