//! The wgpu runners: each adapter of one API, in each stage that it has.

use std::path::Path;
use std::process::Command;

use fp64_lab_device::{Adapter, Api, Reply, Request};
use fp64_lab_fxc::Product;
use fp64_lab_kernel::{Backend, Fault, Language, Stage};
use fp64_lab_results::{Target, slug};
use fp64_lab_translate::Dialect;

use crate::device_job::run_on_device;
use crate::row::{Found, Unavailable};
use crate::tools::DXC_LIBRARIES;
use crate::{
    Compiler, EntryOutcome, EntryTask, Executor, FrontEnd, OTHER_STAGE, Outcome, Row, Runner,
    System, Task, Tools,
};

/// wgpu on Vulkan.
pub(super) const VULKAN: Row = Row {
    translator: FrontEnd::UnderTest,
    compiler: Compiler::Of(Backend::Spirv),
    executor: Executor::Wgpu(Api::Vulkan),
    default_variants: None,
    exact_variants: &[],
    only_on: None,
    ci_packages: &["apt libvulkan1", "apt mesa-vulkan-drivers"],
    nightly: true,
    remedy: "install a Vulkan driver, such as Debian's mesa-vulkan-drivers",
    find: on_adapters,
};

/// wgpu on OpenGL.
pub(super) const GL: Row = Row {
    translator: FrontEnd::UnderTest,
    compiler: Compiler::Of(Backend::Glsl),
    executor: Executor::Wgpu(Api::Gl),
    default_variants: None,
    exact_variants: &[],
    only_on: None,
    ci_packages: &["apt libegl1", "apt libegl-mesa0", "apt libgl1-mesa-dri", "apt libgles2"],
    nightly: true,
    remedy: "install EGL and a GL driver, such as Debian's libegl1 and libgl1-mesa-dri",
    find: on_adapters,
};

/// wgpu on Metal.
pub(super) const METAL: Row = Row {
    translator: FrontEnd::UnderTest,
    compiler: Compiler::Of(Backend::Msl),
    executor: Executor::Wgpu(Api::Metal),
    default_variants: None,
    exact_variants: &[],
    only_on: Some(System::Macos),
    ci_packages: &[],
    nightly: true,
    remedy: "run on a Mac",
    find: |row, target, tools| {
        on_adapters(row, Target { compiler: macos_version(), ..target }, tools)
    },
};

/// wgpu on Direct3D 12, compiling with FXC.
pub(super) const DX12_FXC: Row = Row {
    translator: FrontEnd::UnderTest,
    compiler: Compiler::Of(Backend::Hlsl),
    executor: Executor::Wgpu(Api::Dx12Fxc),
    default_variants: None,
    exact_variants: &[],
    only_on: Some(System::Windows),
    ci_packages: &[],
    nightly: true,
    remedy: "run on Windows",
    find: |row, target, tools| {
        let compiler = microsoft_version(Product::Fxc, None, tools);
        on_adapters(row, Target { compiler, ..target }, tools)
    },
};

/// wgpu on Direct3D 12, compiling with DXC.
pub(super) const DX12_DXC: Row = Row {
    translator: FrontEnd::UnderTest,
    compiler: Compiler::Of(Backend::Hlsl),
    executor: Executor::Wgpu(Api::Dx12Dxc),
    default_variants: None,
    exact_variants: &[],
    only_on: Some(System::Windows),
    ci_packages: &["dxc"],
    nightly: true,
    remedy: "run on Windows, with dxcompiler.dll 1.8.2502 or newer beside fp64-lab",
    find: find_with_dxc,
};

struct Device {
    target: Target,
    adapter: Adapter,
    stage: Stage,
    tools: Tools,
}

fn find_with_dxc(row: &Row, target: Target, tools: &Tools) -> Found {
    // wgpu would otherwise take whichever DXC is on the path, and the Windows SDK's is too old.
    let dxc = tools.stack.program().with_file_name(DXC_LIBRARIES[0]);
    if !dxc.exists() {
        return Err(Unavailable::NoFile(dxc));
    }
    let compiler = microsoft_version(Product::Dxc, Some(&dxc), tools);
    on_adapters(row, Target { compiler, ..target }, tools)
}

fn on_adapters(row: &Row, target: Target, tools: &Tools) -> Found {
    let api = row.wgpu_api().ok_or(Unavailable::NoAdapter)?;
    let adapters = match tools.stack.ask(&Request::Adapters(api)) {
        Ok(Reply::Adapters(adapters)) if !adapters.is_empty() => adapters,
        Ok(_) => return Err(Unavailable::NoAdapter),
        Err(fault) => return Err(Unavailable::Adapters(fault)),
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
                driver: Some(adapter.driver.clone()).filter(|driver| !driver.is_empty()),
                ..target.clone()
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

fn microsoft_version(product: Product, library: Option<&Path>, tools: &Tools) -> Option<String> {
    let compiler = fp64_lab_fxc::Compiler::open(product, library, tools.time_limit).ok()?;
    Some(compiler.version().to_owned())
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
        if kernel.language == Language::Glsl {
            if self.adapter.api != Api::Gl {
                return Err(Task::glsl_only());
            }
            task.translate(self.stage, Dialect::GlslEs300)?;
        }
        let (adapter, job) = (self.adapter.clone(), task.job.clone());
        self.ask(&Request::Run { adapter, stage: self.stage, job })
    }

    fn run_entry(&self, task: &EntryTask) -> EntryOutcome {
        let stage = task.job.stage;
        if stage == self.stage {
            run_on_device(task, self.adapter.draws_floats, |job| {
                self.ask(&Request::RunEntry(self.adapter.clone(), job.clone()))
            })
        } else if self.stage == Stage::Fragment && !self.adapter.stages.contains(&stage) {
            // Every adapter has a fragment variant, so that one reports a stage that has none.
            Err(Fault::Unsupported(format!("the adapter has no {stage} stage")))
        } else {
            Err(Fault::Unsupported(OTHER_STAGE.to_owned()))
        }
    }
}

impl Device {
    fn ask(&self, request: &Request) -> Outcome {
        match self.tools.stack.ask(request)? {
            Reply::Run(outcome) => outcome,
            _ => Err(Fault::failed("the worker answered another request")),
        }
    }
}
