//! All that the lab knows about one runner.

use std::path::PathBuf;

use fp64_lab_kernel::{Backend, Fault};
use fp64_lab_results::{Evidence, Target};
use fp64_lab_upstream::Scope;
use strum::Display;

use crate::{Runner, Tools};

/// A runner: a translator, a compiler and an executor, and what it takes to have them.
///
/// No field has a default, so a new runner cannot leave a question open.
#[derive(Clone, Copy)]
pub struct Row {
    /// What reads the WGSL.
    pub translator: FrontEnd,
    /// What compiles the translator's output.
    pub compiler: Compiler,
    /// What runs the compiler's output.
    pub executor: Executor,
    /// The words of the variants that run when no runner is named, unless they all do.
    pub default_variants: Option<&'static str>,
    /// The variants that may rewrite nothing, so that any difference from `strict` is a fault.
    pub exact_variants: &'static [&'static str],
    /// The one operating system that has it, if others do not.
    pub only_on: Option<System>,
    /// What it needs beyond GitHub's images, as the lines that the action reads.
    pub ci_packages: &'static [&'static str],
    /// Whether a night runs it when the configuration lists no jobs.
    pub nightly: bool,
    /// How to get it.
    pub remedy: &'static str,
    /// Looks for it on this machine. The target has its name, its evidence and its translator.
    pub(crate) find: fn(&Row, Target, &Tools) -> Found,
}

/// What reads a runner's WGSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrontEnd {
    /// The naga that is compiled in, even while another translator is under test.
    BuiltIn,
    /// The translator under test.
    UnderTest,
    /// The browser's own, which is Tint.
    Browser,
}

/// What compiles a translator's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    /// Nothing: the code runs as it is written.
    None,
    /// The lab's model of what fast-math may do.
    Model,
    /// A real compiler or driver, which reads this back end's code.
    Of(Backend),
    /// Whichever one the browser picks on the machine.
    Browser,
}

/// What runs a compiler's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Executor {
    /// The lab's bit-exact evaluator.
    Evaluator,
    /// The processor, as a native program.
    Native,
    /// An adapter, through wgpu.
    Wgpu(fp64_lab_device::Api),
    /// An adapter, through headless Chromium.
    Chromium(fp64_lab_page::Api),
}

/// An operating system, spelt as in [`std::env::consts::OS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum System {
    /// macOS.
    Macos,
    /// Windows.
    Windows,
}

/// Each variant of a runner that this machine can run, or why there is none.
pub(crate) type Found = Result<Vec<Box<dyn Runner>>, Unavailable>;

/// Why this machine cannot run a runner.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unavailable {
    #[error("it runs only on {0}")]
    OnlyOn(System),
    #[error("there is no {}", .0.display())]
    NoFile(PathBuf),
    #[error("wgpu found no adapter")]
    NoAdapter,
    #[error("listing its adapters failed: {0}")]
    Adapters(Fault),
    #[error("Chromium fell back to {0}")]
    FellBack(String),
    #[error(transparent)]
    Fault(#[from] Fault),
    /// What the crate that drives its compiler or browser reported.
    #[error(transparent)]
    Tool(Box<dyn std::error::Error + Send + Sync>),
}

impl Unavailable {
    pub(crate) fn tool(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Tool(Box::new(error))
    }
}

impl Row {
    /// What its results are evidence of.
    pub fn evidence(&self) -> Evidence {
        match (self.compiler, self.executor) {
            (Compiler::None, _) => Evidence::Reference,
            (Compiler::Model, _) => Evidence::Model,
            (_, Executor::Evaluator | Executor::Native) => Evidence::Compiler,
            (_, Executor::Wgpu(_) | Executor::Chromium(_)) => Evidence::Device,
        }
    }

    /// The back end whose code its real compiler reads, if that is the same on every machine.
    pub fn backend(&self) -> Option<Backend> {
        if let Compiler::Of(backend) = self.compiler { Some(backend) } else { None }
    }

    /// Its API, if it runs through wgpu.
    pub fn wgpu_api(&self) -> Option<fp64_lab_device::Api> {
        if let Executor::Wgpu(api) = self.executor { Some(api) } else { None }
    }

    /// What must be built for it to use a checkout of wgpu, if it can use one at all.
    pub fn scope(&self) -> Option<Scope> {
        let scope = if self.wgpu_api().is_some() { Scope::Wgpu } else { Scope::Naga };
        (self.translator == FrontEnd::UnderTest).then_some(scope)
    }
}
