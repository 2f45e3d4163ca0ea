//! Vulkan drivers as compilers, in workers: RADV with no GPU, and this machine's own adapters.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use fp64_lab_device::wire;
use fp64_lab_kernel::{Fault, Stage, contain_panic};
use fp64_lab_results::{Clock, Compilation, CompilerKind, Statistic, Tally, Tool, slug};
use fp64_lab_vulkan::{Adapter, Executable, Session};
use serde::{Deserialize, Serialize};

use crate::{Allowance, Tools, WorkerCommand, Workers};

/// The GPU that RADV compiles for: the Radeon RX 6800 and 6900, which Mesa's own figures use.
const FAMILY: &str = "navi21";

/// A time must be that of a compilation, and the lab's shaders should not fill a user's caches.
const NO_CACHES: [(&str, &str); 2] =
    [("MESA_SHADER_CACHE_DISABLE", "true"), ("__GL_SHADER_DISK_CACHE", "0")];

/// RADV as every machine gets it, whatever the user has set.
const WITHOUT_A_GPU: [(&str, &str); 6] = [
    ("RADV_FORCE_FAMILY", FAMILY),
    // Culling adds a second copy of a vertex shader's position, or not, by the size of its partner.
    ("RADV_DEBUG", "nocache,nonggc"),
    ("RADV_PERFTEST", ""),
    ("ACO_DEBUG", ""),
    ("NIR_DEBUG", ""),
    // This layer of Mesa's looks for a display to order the GPUs by.
    ("NODEVICE_SELECT", "1"),
];

/// What RADV, NVIDIA's driver and Intel's call the counts that the lab compares.
const NAMES: [(&str, Statistic); 16] = [
    ("Instructions", Statistic::Instructions),
    ("Code size", Statistic::CodeBytes),
    ("VGPRs", Statistic::Vgprs),
    ("SGPRs", Statistic::Sgprs),
    ("Pre-Sched VGPRs", Statistic::LiveVgprs),
    ("Pre-Sched SGPRs", Statistic::LiveSgprs),
    ("Spilled VGPRs", Statistic::SpilledVgprs),
    ("Spilled SGPRs", Statistic::SpilledSgprs),
    ("Scratch size", Statistic::ScratchBytes),
    ("Subgroups per SIMD", Statistic::Occupancy),
    ("Register Count", Statistic::Registers),
    ("Binary Size", Statistic::CodeBytes),
    ("Local Memory Size", Statistic::ScratchBytes),
    ("Instruction Count", Statistic::Instructions),
    ("Spill Count", Statistic::Spills),
    ("Scratch Memory Size", Statistic::ScratchBytes),
];

#[derive(Serialize, Deserialize)]
enum Request {
    Adapters,
    Compile { adapter: Adapter, words: Vec<u32>, entry_point: String, stage: Stage },
}

#[derive(Serialize, Deserialize)]
enum Answer {
    Adapters(Vec<Adapter>),
    Compiled(Executable),
}

/// One adapter's driver.
pub(super) struct Driver {
    adapter: Adapter,
    workers: Arc<Workers<Request, Result<Answer, Fault>>>,
}

impl Driver {
    /// RADV, with a stand-in for the GPU.
    pub fn radv(tools: &Tools) -> Result<(Tool, Self), String> {
        let remedy = "install it, as Debian's and Ubuntu's mesa-vulkan-drivers";
        let all = Self::all(tools, &WITHOUT_A_GPU).map_err(|why| format!("{why}; {remedy}"))?;
        let is_forced = |it: &Self| it.adapter.is_radv && slug(&it.adapter.name).contains(FAMILY);
        let driver = all.into_iter().find(is_forced).ok_or_else(|| {
            format!("there is no RADV that takes RADV_FORCE_FAMILY={FAMILY}; {remedy}")
        })?;
        Ok((driver.tool(CompilerKind::Radv, FAMILY.to_owned()), driver))
    }

    /// The drivers of this machine's adapters.
    pub fn adapters(tools: &Tools) -> Result<Vec<(Tool, Self)>, String> {
        let all = Self::all(tools, &[]).map_err(|fault| fault.to_string())?;
        if all.is_empty() {
            return Err(
                "no adapter has Vulkan 1.3 and VK_KHR_pipeline_executable_properties".into()
            );
        }
        let named = |it: Self| (it.tool(CompilerKind::Vulkan, it.adapter.name.clone()), it);
        Ok(all.into_iter().map(named).collect())
    }

    fn all(tools: &Tools, variables: &[(&'static str, &'static str)]) -> Result<Vec<Self>, Fault> {
        let arguments = vec!["worker".into(), "drivers".into()];
        let command = WorkerCommand { program: tools.lab.clone(), arguments };
        let allowance = Allowance { time: tools.time_limit, workers: tools.workers };
        let workers =
            Workers::new(command, allowance).with_variables([&NO_CACHES, variables].concat());
        let workers = Arc::new(workers);
        let Answer::Adapters(adapters) = Workers::ask(&workers, &Request::Adapters).flatten()?
        else {
            return Err(mismatch());
        };
        let driver = |adapter| Self { adapter, workers: Arc::clone(&workers) };
        Ok(adapters.into_iter().map(driver).collect())
    }

    fn tool(&self, compiler: CompilerKind, gpu: String) -> Tool {
        Tool { compiler, gpu: Some(gpu), version: self.adapter.driver.clone() }
    }

    /// Compiles valid SPIR-V.
    pub fn compile(
        &self,
        words: Vec<u32>,
        entry_point: String,
        stage: Stage,
    ) -> Result<Compilation, Fault> {
        let request = Request::Compile { adapter: self.adapter.clone(), words, entry_point, stage };
        let Answer::Compiled(Executable { statistics, seconds }) = self.workers.ask(&request)??
        else {
            return Err(mismatch());
        };
        let (mut counts, mut others) = (Tally::new(), BTreeMap::new());
        for (name, value) in statistics {
            match NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name)) {
                // NVIDIA's driver 580 adds 2^36 to the size of local memory. No count is that large.
                Some(&(_, statistic)) => _ = counts.insert(statistic, value & u64::from(u32::MAX)),
                None if name.to_lowercase().contains("hash") => {}
                None => _ = others.insert(name, value),
            }
        }
        let sizes = [Statistic::Instructions, Statistic::CodeBytes].map(|it| counts.get(&it));
        if sizes.contains(&Some(&0)) || (counts.is_empty() && others.is_empty()) {
            return Err(Fault::Unsupported("the driver reports no code for this stage".to_owned()));
        }
        Ok(Compilation::Compiled { counts, others, seconds, clock: Clock::Wall })
    }
}

fn mismatch() -> Fault {
    Fault::failed("the worker answered another question")
}

/// Serves the lab's questions to Vulkan drivers until standard input closes.
pub fn serve_drivers() -> io::Result<()> {
    let mut session = Session::open();
    wire::serve(|request| {
        let session = session.as_mut().map_err(|fault| fault.clone())?;
        contain_panic(|| match request {
            Request::Adapters => Ok(Answer::Adapters(session.adapters())),
            Request::Compile { adapter, words, entry_point, stage } => {
                session.compile(&adapter, &words, &entry_point, stage).map(Answer::Compiled)
            }
        })
    })
}
