//! The real compilers that give statistics of a back end's code.

mod drivers;

use std::collections::BTreeMap;
use std::sync::Arc;

use fp64_lab_fxc::{Error, Flags, Product};
use fp64_lab_kernel::{Backend, Fault, Stage};
use fp64_lab_llvm::Toolchain;
use fp64_lab_results::{Clock, Compilation, CompilerKind, Statistic, Tool};
use fp64_lab_translate::Translation;

use self::drivers::Driver;
pub use self::drivers::serve_drivers;
use crate::{Compilers, Tools};

/// A compiler that is on this machine.
pub struct BackendCompiler {
    /// Its name and version.
    pub tool: Tool,
    program: Program,
}

enum Program {
    Llvm(fp64_lab_llvm::Compiler),
    Dxc(fp64_lab_fxc::Compiler),
    /// With the tools that turn GLSL into SPIR-V, and validate it.
    Driver(Driver, Arc<Compilers>),
}

impl BackendCompiler {
    /// The compilers of one kind, or why there is none.
    ///
    /// FXC gives none here. It is asked for a row's verdict, and its statistics come with that.
    pub fn find(kind: CompilerKind, tools: &Tools) -> Result<Vec<Self>, String> {
        let alone = |version: &str, program| {
            let tool = Tool { compiler: kind, gpu: None, version: version.to_owned() };
            vec![Self { tool, program }]
        };
        let of_driver = |(tool, driver)| Self {
            tool,
            program: Program::Driver(driver, Arc::clone(&tools.compilers)),
        };
        Ok(match kind {
            CompilerKind::Fxc => Vec::new(),
            CompilerKind::Llvm => {
                let toolchain = Toolchain::find().map_err(|why| why.to_string())?;
                let version = toolchain.version();
                alone(
                    &version,
                    Program::Llvm(fp64_lab_llvm::Compiler::new(toolchain, tools.time_limit)),
                )
            }
            CompilerKind::Dxc => {
                let dxc = tools.open_microsofts(Product::Dxc);
                let dxc = dxc.map_err(|why| format!("{why}; see --dxc"))?;
                let version = dxc.version().to_owned();
                alone(&version, Program::Dxc(dxc))
            }
            CompilerKind::Radv => vec![of_driver(Driver::radv(tools)?)],
            CompilerKind::Vulkan => Driver::adapters(tools)?.into_iter().map(of_driver).collect(),
        })
    }

    /// Compiles one entry point's code, which is of one of its kind's back ends.
    pub fn compile(&self, code: &Translation, stage: Stage) -> Result<Compilation, Fault> {
        let counted = |instructions, time: std::time::Duration, clock| Compilation::Compiled {
            counts: [(Statistic::Instructions, instructions)].into(),
            others: BTreeMap::new(),
            seconds: time.as_secs_f64(),
            clock,
        };
        let text = code.text().unwrap_or_default();
        match &self.program {
            Program::Llvm(llvm) => {
                let optimised = llvm.optimise(text, &code.entry_point)?;
                Ok(counted(optimised.instructions, optimised.time, Clock::Wall))
            }
            Program::Dxc(dxc) => {
                let compiled = dxc.compile(text, &code.entry_point, stage, Flags::Wgpu);
                let compiled = compiled.map_err(|error| match error {
                    Error::Unavailable(why) => Fault::Unsupported(why.to_string()),
                    other => other.into(),
                })?;
                let instructions = fp64_lab_llvm::count_instructions(&compiled.disassembly)?;
                Ok(counted(instructions, compiled.time.busy(), Clock::Cpu))
            }
            Program::Driver(driver, khronos) => {
                let backend = if code.words().is_some() { Backend::Spirv } else { Backend::Glsl };
                // A driver may do anything with invalid SPIR-V, such as give it plausible counts.
                let words =
                    khronos.validate(backend, stage, code).map_err(|fault| match fault {
                        Fault::Failed(why) => Fault::Uncovered(why),
                        other => other,
                    })?;
                driver.compile(words, code.entry_point.clone(), stage)
            }
        }
    }
}
