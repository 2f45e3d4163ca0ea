//! Browsers that show the page and run jobs in it, so that a hang or a crash costs one job.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fp64_lab_kernel::{DeviceJob, Fault, Job};
use fp64_lab_process::Pool;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::devtools::START_LIMIT;
use super::{Browser, Driver};
use crate::packing::{digest, padded, to_bytes, to_words};
use crate::refusal::{classified, require_compatible, require_standard_wgsl};
use crate::{Adapter, Api, Shader, entry, html};

/// Each browser takes a few hundred megabytes, and several cores of its own.
const MOST_BROWSERS: NonZeroUsize = NonZeroUsize::new(4).unwrap();

/// Browsers on one driver. They start on demand, and end with this.
pub struct Browsers {
    program: PathBuf,
    driver: Driver,
    tabs: Pool<Tab>,
    /// Held while an adapter is looked for, so that looking for both starts one browser.
    describing: Mutex<()>,
}

/// A browser that shows the page, and what it has been given.
struct Tab {
    browser: Browser,
    inputs: HashSet<String>,
    opened: Vec<Api>,
}

impl Browsers {
    /// A pool with no browsers yet. It never holds more than `workers`.
    pub fn new(program: PathBuf, driver: Driver, workers: NonZeroUsize) -> Self {
        let tabs = Pool::new(workers.min(MOST_BROWSERS));
        Self { program, driver, tabs, describing: Mutex::default() }
    }

    /// The browser's version, and the adapter that answers for an API.
    pub fn describe(&self, api: Api) -> Result<(String, Adapter), Fault> {
        let _turn = self.describing.lock();
        self.with_tab(|tab| {
            let version = tab.browser.command("Browser.getVersion", json!({}))?;
            let number = version["product"].as_str().and_then(|name| name.rsplit('/').next());
            let version = format!("Chromium {}", number.unwrap_or_default());
            Ok(tab.open(api, self.driver)?.map(|adapter| (version, adapter)))
        })?
    }

    /// Runs a job within the time limit, on `adapter` and no other.
    pub fn run(
        &self,
        (api, adapter): (Api, &Adapter),
        shader: &Shader,
        job: &Job,
        time_limit: Duration,
    ) -> Result<Vec<u32>, Fault> {
        let bytes = to_bytes(&job.input);
        let input = digest(&bytes);
        let output: String = self
            .with_tab(|tab| {
                if !tab.opened.contains(&api) {
                    let answered = tab.open(api, self.driver)??;
                    if answered != *adapter {
                        let (got, due) = (answered.label(), adapter.label());
                        return Err(Fault::Failed(format!(
                            "Chromium fell back from {due} to {got}"
                        )));
                    }
                    tab.opened.push(api);
                }
                let words =
                    tab.inputs.insert(input.clone()).then(|| BASE64_STANDARD.encode(&bytes));
                let request =
                    json!({ "api": api, "shader": shader, "input": input, "words": words });
                tab.ask("remote.run", &request, time_limit)
            })?
            .map_err(|fault| if api == Api::Webgpu { classified(fault) } else { fault })?;
        padded(job, &to_words(&BASE64_STANDARD.decode(output).map_err(Fault::failed)?))
    }

    /// Runs an entry point on WebGPU within the time limit, and gives the words that it read back.
    pub fn run_entry(
        &self,
        adapter: &Adapter,
        job: &DeviceJob,
        time_limit: Duration,
    ) -> Result<Vec<u32>, Fault> {
        require_standard_wgsl(&job.source)?;
        if self.driver.feature_level() == "compatibility" {
            require_compatible(job)?;
        }
        let request = json!({
            "featureLevel": self.driver.feature_level(),
            "description": adapter.description,
            "job": entry::describe(job),
        });
        let answer = self.with_tab(|tab| tab.ask("entries.run", &request, time_limit))?;
        let output: String = answer.map_err(classified)?;
        Ok(to_words(&BASE64_STANDARD.decode(output).map_err(Fault::failed)?))
    }

    /// Lends a tab. Its browser is ended if `work` fails, and the next caller gets a new one.
    fn with_tab<T>(&self, work: impl FnOnce(&mut Tab) -> Result<T, Fault>) -> Result<T, Fault> {
        self.tabs.lend(|| self.start(), work)
    }

    fn start(&self) -> Result<Tab, Fault> {
        // A slow start is no kernel's time-out, which a baseline would remember.
        let browser = Browser::show(&self.program, self.driver, &html::for_runners())
            .map_err(|why| Fault::Failed(format!("starting {}: {why}", self.program.display())))?;
        Ok(Tab { browser, inputs: HashSet::new(), opened: Vec::new() })
    }
}

impl Tab {
    fn open(&mut self, api: Api, driver: Driver) -> Result<Result<Adapter, Fault>, Fault> {
        let request = json!({ "api": api, "featureLevel": driver.feature_level() });
        let mut opened: Result<Adapter, Fault> = self.ask("remote.open", &request, START_LIMIT)?;
        if let (Api::Webgl2, Ok(Adapter { description, .. })) = (api, &mut opened) {
            // WebGL cuts the driver's version from the end of the renderer string.
            let system = self.browser.command("SystemInfo.getInfo", json!({}))?;
            let whole = system["gpu"]["auxAttributes"]["glRenderer"].as_str().unwrap_or_default();
            if whole.starts_with(description.trim_end_matches(')')) {
                *description = whole.to_owned();
            }
        }
        Ok(opened)
    }

    /// Calls a method in the page. The outer fault is the browser's, the inner the page's.
    fn ask<T: DeserializeOwned>(
        &mut self,
        method: &str,
        request: &Value,
        limit: Duration,
    ) -> Result<Result<T, Fault>, Fault> {
        let reply = self.browser.evaluate(&format!("{method}({request})"), limit)?;
        serde_json::from_value(reply).map_err(Fault::failed)
    }
}
