//! Runners that put a kernel through a real compiler, and run its output on the evaluator.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use fp64_lab_evaluator::{Program, Semantics};
use fp64_lab_kernel::{Fault, Kernel};
use fp64_lab_results::Target;

use crate::{EntryOutcome, EntryTask, Outcome, Runner, Task};

/// One way to run a compiler's output.
pub(crate) struct Variant {
    pub name: Option<String>,
    pub semantics: Semantics,
}

/// What a compiler is given.
#[derive(PartialEq, Eq, Hash)]
enum Source {
    Kernel(Kernel),
    EntryPoint { wgsl: String, name: String },
}

type Compile<T> = dyn Fn(&T) -> Result<Program, Fault> + Send + Sync;
type Compilation = Arc<OnceLock<Result<Program, Fault>>>;

/// A compiler, and what it has made that some variant has yet to run.
struct Shared {
    compile: Box<Compile<Task>>,
    compile_entry: Box<Compile<EntryTask>>,
    /// With how many variants have asked for each.
    waiting: Mutex<HashMap<Source, (Compilation, usize)>>,
}

struct Evaluated {
    target: Target,
    variant: Variant,
    shared: Arc<Shared>,
}

/// A runner for each variant. Between them they call `compile` once for a kernel, and
/// `compile_entry` once for an entry point.
pub(crate) fn runners(
    target: &Target,
    variants: impl IntoIterator<Item = Variant>,
    compile: impl Fn(&Task) -> Result<Program, Fault> + Send + Sync + 'static,
    compile_entry: impl Fn(&EntryTask) -> Result<Program, Fault> + Send + Sync + 'static,
) -> Vec<Box<dyn Runner>> {
    let shared = Arc::new(Shared {
        compile: Box::new(compile),
        compile_entry: Box::new(compile_entry),
        waiting: Mutex::default(),
    });
    let runner = |variant: Variant| -> Box<dyn Runner> {
        let target = Target { variant: variant.name.clone(), ..target.clone() };
        Box::new(Evaluated { target, variant, shared: Arc::clone(&shared) })
    };
    variants.into_iter().map(runner).collect()
}

impl Evaluated {
    /// A source's compilation, which the last variant to ask for it takes away.
    fn compilation(&self, source: Source) -> Compilation {
        // The variants that were not selected have been dropped, and do not count.
        let variants = Arc::strong_count(&self.shared);
        let mut waiting = self.shared.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let (compilation, asked) = waiting.remove(&source).unwrap_or_default();
        if asked + 1 < variants {
            waiting.insert(source, (Arc::clone(&compilation), asked + 1));
        }
        compilation
    }
}

impl Runner for Evaluated {
    fn target(&self) -> &Target {
        &self.target
    }

    fn run(&self, task: &Task) -> Outcome {
        let compilation = self.compilation(Source::Kernel(task.job.kernel.clone()));
        let program = compilation.get_or_init(|| (self.shared.compile)(task));
        let program = program.as_ref().map_err(Clone::clone)?;
        Ok(fp64_lab_evaluator::run(program, &task.job, self.variant.semantics)?)
    }

    fn run_entry(&self, task: &EntryTask) -> EntryOutcome {
        let (wgsl, name) = (task.job.source.clone(), task.job.entry_point.clone());
        let compilation = self.compilation(Source::EntryPoint { wgsl, name });
        let program = compilation.get_or_init(|| (self.shared.compile_entry)(task));
        let program = program.as_ref().map_err(Clone::clone)?;
        Ok(fp64_lab_evaluator::run_entry(program, &task.job, self.variant.semantics)?)
    }
}
