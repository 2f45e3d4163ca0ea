//! The adapters that the benchmark can time.

use anyhow::{Result, bail};
use fp64_lab_device::{Adapter, Benchmark, Measured, Reply, Request};
use fp64_lab_flavors::Facts;
use fp64_lab_kernel::{Fault, Stage};
use fp64_lab_results::{FactCell, Target};
use fp64_lab_runners::{RunnerName, Selector, Task};
use strum::VariantArray;

use crate::lab::Lab;
use crate::selection::Selection;

/// One wgpu adapter's compute stage.
pub struct Device {
    /// The runner's target for it.
    pub target: Target,
    adapter: Adapter,
    /// It has shown that its `fma` rounds twice.
    pub is_unfused: bool,
}

/// The adapters that were named, which must be present; or else all.
pub fn find(lab: &Lab, selection: &Selection) -> Result<Vec<Device>> {
    let named = &selection.runners;
    if let Some(other) = named.iter().find(|one| one.name.row().wgpu_api().is_none()) {
        bail!("`{other}` is not a wgpu runner, so it cannot be timed; for a browser, use `page`");
    }
    let apis = RunnerName::VARIANTS.iter().filter_map(|name| Some((*name, name.row().wgpu_api()?)));
    let runners = match named.is_empty() {
        true => lab.discover(&Vec::from_iter(apis.clone().map(|(name, _)| Selector::from(name)))),
        false => lab.runners(selection)?,
    };
    let [habits, ..] = Facts::all()?;
    let mut devices = Vec::new();
    for (name, api) in apis {
        let compute: Selector = format!("{name}:{}", Stage::Compute).parse()?;
        for runner in runners.present.iter().filter(|runner| compute.matches(runner.target())) {
            let target = runner.target();
            let output = runner.run(&Task::new(habits.job.clone())).ok();
            let mut facts = habits.read(output.as_deref());
            let is_unfused = facts.any(|fact| fact == (FactCell::FUSES_FMA, Some(false)));
            let Reply::Adapters(adapters) = lab.tools.stack.ask(&Request::Adapters(api))? else {
                bail!("the worker answered another request");
            };
            let adapter = adapters.into_iter().find(|adapter| {
                target.device.as_ref() == Some(&adapter.name)
                    && target.driver.as_deref().unwrap_or_default() == adapter.driver
            });
            devices.extend(adapter.map(|adapter| Device {
                target: target.clone(),
                adapter,
                is_unfused,
            }));
        }
    }
    if devices.is_empty() {
        bail!("there is no wgpu adapter with a compute stage to time; see `fp64-lab runners`");
    }
    Ok(devices)
}

impl Device {
    /// Times a job in a worker, within the time limit.
    pub fn time(&self, lab: &Lab, benchmark: Benchmark) -> Result<Measured, Fault> {
        match lab.tools.stack.ask(&Request::Time(self.adapter.clone(), benchmark))? {
            Reply::Time(measured) => measured,
            _ => Err(Fault::failed("the worker answered another request")),
        }
    }
}
