//! What runners are given to work with.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use fp64_lab_device::{Reply, Request};
use fp64_lab_fxc::{Compiler, Product};
use fp64_lab_upstream::Build;

use crate::{Allowance, BuiltTranslator, Compilers, Translator, WorkerCommand, Workers};

/// DXC, and the library that signs its output.
pub(crate) const DXC_LIBRARIES: [&str; 2] = ["dxcompiler.dll", "dxil.dll"];

/// What runners share.
#[derive(Clone)]
pub struct Tools {
    /// The longest that one kernel may take in a compiler or on a device.
    pub time_limit: Duration,
    /// The most workers of each kind.
    pub workers: NonZeroUsize,
    /// The workers that hold naga and wgpu.
    pub stack: Arc<Workers<Request, Reply>>,
    /// The translator under test. Device runners get it from those workers.
    pub translator: Translator,
    /// This program, which serves as its own workers.
    pub lab: PathBuf,
    /// The user's copy of FXC.
    pub fxc: Option<PathBuf>,
    /// The user's copy of DXC, if it is not beside FXC.
    pub dxc: Option<PathBuf>,
    /// glslang and SPIRV-Tools.
    pub compilers: Arc<Compilers>,
}

impl Tools {
    /// The tools in `lab`, an fp64-lab binary that serves as its own workers.
    pub fn built_in(lab: &Path, allowance: Allowance) -> Self {
        let command = |role: &str| WorkerCommand {
            program: lab.to_owned(),
            arguments: vec!["worker".into(), role.into()],
        };
        Self {
            time_limit: allowance.time,
            workers: allowance.workers,
            stack: Arc::new(Workers::new(command("stack"), allowance)),
            translator: Translator::default(),
            lab: lab.to_owned(),
            fxc: None,
            dxc: None,
            compilers: Arc::new(Compilers::new(command("compilers"), allowance)),
        }
    }

    /// Loads the user's FXC or DXC. With no path of its own, DXC is looked for beside FXC.
    pub fn open_microsofts(&self, product: Product) -> Result<Compiler, fp64_lab_fxc::Error> {
        let beside = |fxc: &PathBuf| match fxc.is_dir() {
            true => fxc.clone(),
            false => fxc.with_file_name(product.file_name()),
        };
        let path = match product {
            Product::Fxc => self.fxc.clone(),
            Product::Dxc => self.dxc.clone().or_else(|| self.fxc.as_ref().map(beside)),
        };
        Compiler::open(product, path.as_deref(), self.time_limit)
    }

    /// These tools with another naga and wgpu.
    ///
    /// Both change together, so that no device can run one naga under the name of another.
    pub fn with_build(&self, build: Build) -> Self {
        // Windows looks for a library beside the program first. If this fails, the runner says so.
        for library in DXC_LIBRARIES {
            let [from, to] = [&self.lab, &build.program].map(|at| at.with_file_name(library));
            drop(std::fs::copy(from, to));
        }
        let command = |role: &str| WorkerCommand {
            program: build.program.clone(),
            arguments: vec![role.into()],
        };
        let allowance = Allowance { time: self.time_limit, workers: self.workers };
        let stack = Arc::new(Workers::new(command("stack"), allowance));
        let workers = Workers::new(command("translator"), allowance);
        let translator = Translator::Built(Arc::new(BuiltTranslator { workers, build }));
        Self { stack, translator, ..self.clone() }
    }
}
