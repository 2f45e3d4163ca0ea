//! The Chromium runners: the probe page, headless, on each driver and in each stage.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use fp64_lab_kernel::{Fault, Stage};
use fp64_lab_page::{Adapter, Api, Browsers, Driver, Shader, find_chromium};
use fp64_lab_results::Target;
use strum::VariantArray;

use crate::device_job::run_on_device;
use crate::row::{Found, Unavailable};
use crate::{
    Compiler, EntryOutcome, EntryTask, Executor, FrontEnd, OTHER_STAGE, Outcome, Row, Runner, Task,
    Tools,
};

/// Dawn and Tint. Chromium is slow, so only the stage that WebGPU is mostly used in runs by default.
pub(super) const WEBGPU: Row = Row {
    translator: FrontEnd::Browser,
    compiler: Compiler::Browser,
    executor: Executor::Chromium(Api::Webgpu),
    default_variants: Some("compute"),
    exact_variants: &[],
    only_on: None,
    ci_packages: &[
        "apt libegl1",
        "apt libegl-mesa0",
        "apt libgl1-mesa-dri",
        "apt libgles2",
        "chrome",
    ],
    nightly: false,
    remedy: "install Chromium, such as Debian's chromium, or name it in FP64_LAB_CHROMIUM",
    find: |_, target, tools| find(Api::Webgpu, &target, tools),
};

/// ANGLE, likewise.
pub(super) const WEBGL2: Row = Row {
    translator: FrontEnd::UnderTest,
    executor: Executor::Chromium(Api::Webgl2),
    default_variants: Some("fragment"),
    find: |_, target, tools| find(Api::Webgl2, &target, tools),
    ..WEBGPU
};

struct Chromium {
    target: Target,
    api: Api,
    stage: Stage,
    adapter: Adapter,
    browsers: Arc<Browsers>,
    tools: Tools,
}

fn find(api: Api, target: &Target, tools: &Tools) -> Found {
    let pools =
        Driver::VARIANTS.iter().map(|&driver| Ok((driver, shared_browsers(driver, tools)?)));
    let pools: Vec<_> = pools.collect::<Result<_, Unavailable>>()?;
    let found: Vec<_> = std::thread::scope(|scope| {
        let searches = pools.iter().map(|(driver, browsers)| {
            scope.spawn(move || on_driver(api, target, *driver, browsers, tools))
        });
        searches.collect::<Vec<_>>().into_iter().flat_map(|search| search.join()).collect()
    });
    let (present, absent): (Vec<_>, Vec<_>) = found.into_iter().partition(Result::is_ok);
    if present.is_empty() {
        return absent.into_iter().next().unwrap_or(Err(Unavailable::NoAdapter));
    }
    Ok(present.into_iter().flatten().flatten().collect())
}

/// Both runners use one pool for each driver, for as long as either lives.
fn shared_browsers(driver: Driver, tools: &Tools) -> Result<Arc<Browsers>, Unavailable> {
    static POOLS: Mutex<Vec<(Driver, Weak<Browsers>)>> = Mutex::new(Vec::new());
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    let own = pools.iter().filter(|(theirs, _)| *theirs == driver);
    if let Some(living) = own.filter_map(|(_, pool)| pool.upgrade()).next() {
        return Ok(living);
    }
    let browsers =
        Arc::new(Browsers::new(find_chromium().map_err(Unavailable::tool)?, driver, tools.workers));
    pools.push((driver, Arc::downgrade(&browsers)));
    Ok(browsers)
}

fn on_driver(
    api: Api,
    target: &Target,
    driver: Driver,
    browsers: &Arc<Browsers>,
    tools: &Tools,
) -> Found {
    let (version, adapter) = browsers.describe(api)?;
    if !driver.provides(&adapter) {
        return Err(Unavailable::FellBack(adapter.label().to_string()));
    }
    let Target { runner: name, translator, .. } = target;
    let runner = |&stage: &Stage| -> Box<dyn Runner> {
        let target = match api {
            Api::Webgpu => adapter.target(name, stage, &format!("{translator} in {version}")),
            Api::Webgl2 => Target {
                compiler: Some(format!("ANGLE in {version}")),
                ..adapter.target(name, stage, translator)
            },
        };
        let (adapter, browsers, tools) = (adapter.clone(), browsers.clone(), tools.clone());
        Box::new(Chromium { target, api, stage, adapter, browsers, tools })
    };
    Ok(api.stages().iter().map(runner).collect())
}

impl Runner for Chromium {
    fn target(&self) -> &Target {
        &self.target
    }

    fn run(&self, task: &Task) -> Outcome {
        let translate = |dialect| self.tools.translator.translate(task, self.stage, dialect);
        let shader = Shader::new(&task.job, self.api, self.stage, translate)?;
        self.browsers.run((self.api, &self.adapter), &shader, &task.job, self.tools.time_limit)
    }

    /// The variant that runs by default takes the entry points of every stage.
    fn run_entry(&self, task: &EntryTask) -> EntryOutcome {
        let unsupported = |why: &str| Err(Fault::Unsupported(why.to_owned()));
        match (self.api, self.stage) {
            (Api::Webgpu, Stage::Compute) => run_on_device(task, true, |job| {
                self.browsers.run_entry(&self.adapter, job, self.tools.time_limit)
            }),
            (Api::Webgl2, Stage::Fragment) => {
                unsupported("WebGL2 runs functions, and not entry points")
            }
            _ => unsupported(OTHER_STAGE),
        }
    }
}
