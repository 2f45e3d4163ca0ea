//! The wgpu runners: each adapter of one API, in each stage that it has.

use std::process::Command;

use fp64_lab_device::{Adapter, Api, Reply, Request};
use fp64_lab_kernel::{Fault, Language, Stage};
use fp64_lab_results::{Evidence, Target, slug};
use fp64_lab_fxc::{Compiler, Product};

use crate::{Outcome, Runner, RunnerName, Task, Tools};

/// DXC, and the library that signs its output.
pub(crate) const DXC_LIBRARIES: [&str; 2] = ["dxcompiler.dll", "dxil.dll"];

struct Device {
    target: Target,
    adapter: Adapter,
    stage: Stage,
    tools: Tools,
}

pub(crate) fn discover(
    name: RunnerName,
    api: Api,
    tools: &Tools,
) -> Result<Vec<Box<dyn Runner>>, String> {
    let system = match api {
        Api::Metal => Some("macos"),
        Api::Dx12Fxc | Api::Dx12Dxc => Some("windows"),
        Api::Vulkan | Api::Gl => None,
    };
    if let Some(system) = system.filter(|system| *system != std::env::consts::OS) {
        return Err(format!("it runs only on {system}"));
    }
    // wgpu would otherwise take whichever DXC is on the path, and the Windows SDK's is too old.
    let dxc = tools.stack.program().with_file_name(DXC_LIBRARIES[0]);
    if api == Api::Dx12Dxc && !dxc.exists() {
        return Err(format!("there is no {}", dxc.display()));
    }
    let version =
        |kind, dll| Some(Compiler::open(kind, dll, tools.time_limit).ok()?.version().to_owned());
    let compiler = match api {
        Api::Dx12Fxc => version(Product::Fxc, None),
        Api::Dx12Dxc => version(Product::Dxc, Some(&dxc)),
        Api::Metal => macos_version(),
        Api::Vulkan | Api::Gl => None,
    };
    let adapters = match tools.stack.ask(&Request::Adapters(api)) {
        Ok(Reply::Adapters(adapters)) if !adapters.is_empty() => adapters,
        Ok(_) => return Err("wgpu found no adapter".to_owned()),
        Err(fault) => return Err(format!("listing its adapters failed: {fault}")),
    };
    let mut runners: Vec<Box<dyn Runner>> = Vec::new();
    for adapter in &adapters {
        let twins = adapters.iter().filter(|other| model(other) == model(adapter)).count();
        let label = match twins {
            1 => model(adapter),
            _ => slug(&format!("{} {}", adapter.name, adapter.driver)),
        };
        for &stage in &adapter.stages {
            let target = Target {
                variant: Some(format!("{label}-{stage}")),
                device: Some(adapter.name.clone()),
                software: adapter.software,
                compiler: compiler.clone(),
                driver: Some(adapter.driver.clone()).filter(|driver| !driver.is_empty()),
                ..Target::new(name, Evidence::Device, tools.translator.name())
            };
            runners.push(Box::new(Device {
                target,
                adapter: adapter.clone(),
                stage,
                tools: tools.clone(),
            }));
        }
    }
    Ok(runners)
}

/// Metal's compiler ships with the system, and wgpu reports no version for it.
fn macos_version() -> Option<String> {
    let output = Command::new("sw_vers").arg("-productVersion").output().ok()?;
    Some(format!("Metal of macOS {}", String::from_utf8_lossy(&output.stdout).trim()))
}

/// The adapter's name without the versions and buses that drivers put at its end.
fn model(adapter: &Adapter) -> String {
    slug(adapter.name.split(" (").flat_map(|name| name.split('/')).next().unwrap_or(&adapter.name))
}

impl Runner for Device {
    fn target(&self) -> &Target {
        &self.target
    }

    fn run(&self, task: &Task) -> Outcome {
        let kernel = &task.job.kernel;
        if kernel.language == Language::Glsl
            && (self.adapter.api, self.stage) != (Api::Gl, Stage::Fragment)
        {
            return Err(Task::glsl_only());
        }
        let (adapter, job) = (self.adapter.clone(), task.job.clone());
        match self.tools.stack.ask(&Request::Run { adapter, stage: self.stage, job })? {
            Reply::Run(outcome) => outcome,
            _ => Err(Fault::failed("the worker answered another request")),
        }
    }
}
