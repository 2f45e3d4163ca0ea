//! Times the real compilers and devices, one at a time so that none slows another.

use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use anyhow::Result;
use fp64_lab_fxc::{Compiler, Error, Product};
use fp64_lab_kernel::{Backend, Fault, Job, Kernel};
use fp64_lab_llvm::{Launch, Toolchain, Variant};
use fp64_lab_results::{Clock, Evidence, Measurement, Results, Timed, Timing};
use fp64_lab_runners::{Runner, Selector, Task};
use fp64_lab_translate::Translation;

use super::repeat::{Runs, averaged};
use crate::lab::{Lab, Runners};
use crate::progress::Progress;
use crate::selection::Selection;
use crate::stages::cost::call_graph;
use crate::stages::entries::Entry;
use crate::stages::fxc::{self, LARGEST_SIZE};

/// The CPU time over which one reading of FXC or DXC is averaged.
const LEAST_TIMED: Duration = Duration::from_millis(80);

/// The tools, or why each is missing.
struct Bench<'a> {
    lab: &'a Lab,
    runs: Runs,
    microsoft: Vec<(Product, Result<Compiler, Error>)>,
    clang: Result<(String, fp64_lab_llvm::Compiler), fp64_lab_llvm::Unavailable>,
    runners: Runners,
}

/// Times every tool on every entry, `runs` times. What FXC and DXC do overrules the predictions.
pub fn measure(
    lab: &Lab,
    selection: &Selection,
    entries: &[Entry],
    runs: u32,
    results: &mut Results,
) -> Result<()> {
    let open = |kind| (kind, lab.tools.open_microsofts(kind));
    let bench = Bench {
        lab,
        runs: Runs(runs as usize),
        microsoft: [Product::Fxc, Product::Dxc].map(open).into(),
        clang: Toolchain::find().map(|found| {
            (found.version(), fp64_lab_llvm::Compiler::new(found, lab.tools.time_limit))
        }),
        runners: lab.runners(selection)?,
    };
    let progress = Progress::new("timing", entries.len());
    let mut timings = Vec::new();
    for entry in entries {
        let timing = |backend, (tool, outcome)| {
            let (name, entry_point) = (entry.subject.name().to_owned(), entry.label.clone());
            Timing { name, entry_point, backend, tool, outcome }
        };
        for backend in selection.selected_backends() {
            let Ok(code) = entry.translate(lab, backend) else { continue };
            let (timed, measurement) = bench.compilers(entry, backend, &code);
            if let Some(measurement) = measurement {
                results.overrule_cost(
                    &entry.subject,
                    &entry.label,
                    measurement,
                    code.text().unwrap_or_default(),
                );
            }
            timings.extend(timed.into_iter().map(|timed| timing(Some(backend), timed)));
        }
        timings.extend(bench.devices(entry).map(|timed| timing(None, timed)));
        progress.advance(1, &format!("{} {}", entry.subject.name(), entry.label));
    }
    let fxc = bench.microsoft.iter().find(|(kind, _)| *kind == Product::Fxc);
    results.cost_detail.fxc = fxc.and_then(|(_, it)| Some(it.as_ref().ok()?.version().to_owned()));
    results.cost_detail.timings = timings;
    Ok(())
}

impl Bench<'_> {
    fn compilers(
        &self,
        entry: &Entry,
        backend: Backend,
        code: &Translation,
    ) -> (Vec<(String, Timed)>, Option<Measurement>) {
        let (stage, khronos) = (entry.stage, &self.lab.tools.compilers);
        let (text, words) = (code.text().unwrap_or_default(), code.words().unwrap_or_default());
        let size =
            || Ok(call_graph(self.lab, backend, stage, code)?.entry_point().cost().inlined.size());
        let mut timed = Vec::new();
        let mut add = |tool: &str, outcome| timed.push((tool.to_owned(), outcome));
        if entry.is_wgsl() {
            add("naga", self.runs.elapsed(|| entry.translate_again(self.lab, backend)));
        }
        if matches!(backend, Backend::Hlsl | Backend::Glsl) {
            add("glslang", self.runs.elapsed(|| khronos.for_counting(backend, stage, code)));
        }
        add("static count", self.runs.elapsed(size));
        match backend {
            _ if size().is_ok_and(|size| size > LARGEST_SIZE) => {
                add("optimisers", missing(format!("not run on over {LARGEST_SIZE} operations")));
            }
            Backend::Spirv => {
                add("spirv-opt, inlining", self.runs.elapsed(|| khronos.inline(words)));
                add("spirv-opt -O", self.runs.elapsed(|| khronos.optimize(words)));
            }
            Backend::Msl => match (&self.clang, &entry.kernel) {
                (Ok((version, clang)), Ok(kernel)) => {
                    let job = job(kernel.clone());
                    let compile = || {
                        let launch = Launch::new(text, &code.entry_point, &code.bindings, &job)?;
                        clang.compile(Variant::FastO2, &[&launch])
                    };
                    add(version, self.runs.elapsed(compile));
                }
                (Err(why), _) => add("clang", missing(why)),
                (_, Err(why)) => add("clang", missing(why)),
            },
            Backend::Hlsl => return self.microsoft(entry, code, timed),
            Backend::Glsl => {}
        }
        (timed, None)
    }

    /// Adds FXC's and DXC's times to `timed`, and says what they made of the shader.
    fn microsoft(
        &self,
        entry: &Entry,
        hlsl: &Translation,
        mut timed: Vec<(String, Timed)>,
    ) -> (Vec<(String, Timed)>, Option<Measurement>) {
        let mut measurement = None;
        // ANGLE never calls DXC.
        let is_used = |(kind, _): &&(Product, _)| entry.is_wgsl() || *kind == Product::Fxc;
        for (kind, compiler) in self.microsoft.iter().filter(is_used) {
            let compiler = match compiler {
                Ok(compiler) => compiler,
                Err(why) => {
                    let option = kind.to_string().to_lowercase();
                    timed.push((kind.to_string(), missing(format!("{why}; see --{option}"))));
                    continue;
                }
            };
            let answers = RefCell::new(Vec::new());
            let once = || {
                let outcome = averaged(LEAST_TIMED, || fxc::compile(compiler, entry, hlsl));
                let reading = outcome.as_ref().map(|(seconds, _)| *seconds).map_err(Clone::clone);
                let answer = fxc::measurement(compiler, outcome);
                answers.borrow_mut().push(answer.map_err(|it| Fault::Unsupported(it.to_string()))?);
                Ok(reading?)
            };
            let (tool, outcome) =
                (compiler.version().to_owned(), self.runs.readings(Clock::Cpu, once));
            let mut answer = answers.into_inner().pop();
            if let (
                Some(Measurement::Compiled { seconds, .. }),
                Timed::Measured { seconds: all, .. },
            ) = (&mut answer, &outcome)
            {
                *seconds = all.iter().copied().fold(*seconds, f64::min);
            }
            // DXC has no budget, so only its refusal counts.
            let refuses = |it: &Option<_>| matches!(it, Some(Measurement::Refused { .. }));
            if *kind == Product::Fxc || (refuses(&answer) && !refuses(&measurement)) {
                measurement = answer;
            }
            timed.push((tool, outcome));
        }
        (timed, measurement)
    }

    /// Pipeline creation and the first dispatch on each device.
    fn devices(&self, entry: &Entry) -> impl Iterator<Item = (String, Timed)> {
        let present =
            self.runners.present.iter().filter(|r| r.target().evidence == Evidence::Device);
        let timed = present.map(|runner| {
            let outcome = match &entry.kernel {
                Ok(kernel) => self.first_use(runner.as_ref(), kernel),
                Err(why) => missing(why),
            };
            (runner.target().id(), outcome)
        });
        let is_device = |name: &str| {
            name.parse().is_ok_and(|n: Selector| n.name.row().evidence() == Evidence::Device)
        };
        let absent = self.runners.missing.iter().filter(move |absent| is_device(&absent.runner));
        timed.chain(absent.map(|absent| (absent.runner.clone(), missing(&absent.reason))))
    }

    fn first_use(&self, runner: &dyn Runner, kernel: &Kernel) -> Timed {
        let run = |mut kernel: Kernel| {
            // A constant that reaches the output makes the shader new to every cache on the way.
            let nonce = RandomState::new().hash_one(()) as u32;
            kernel.body += &format!("    {} ^= {nonce}u;\n", kernel.output(0));
            runner.run(&Task::new(job(kernel)))
        };
        // An empty kernel opens the device. If it cannot, the real one says so.
        _ = run(Kernel::over(""));
        self.runs.elapsed(|| run(kernel.clone()))
    }
}

fn job(kernel: Kernel) -> Job {
    let ones = vec![1_f32.to_bits(); kernel.input_words];
    Job::new(kernel, [ones])
}

fn missing(why: impl ToString) -> Timed {
    Timed::Missing { reason: why.to_string() }
}
