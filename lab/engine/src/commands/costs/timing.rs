//! Times the real compilers and devices, one at a time so that none slows another.

use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use fp64_lab_cost::{EntryCode, File};
use fp64_lab_flavors::Flavor;
use fp64_lab_fxc::{Compiled, Compiler, Error, Flags, Product};
use fp64_lab_kernel::{Backend, Fault, Job, Kernel, Language, Stage, contain_panic};
use fp64_lab_llvm::{Launch, Toolchain, Variant};
use fp64_lab_probes::{Expr, Op};
use fp64_lab_results::{Clock, Evidence, Measurement, Results, Timed, Timing};
use fp64_lab_runners::{Runner, Selector, Task, verbatim};
use fp64_lab_translate::{Shader, Translation};

use crate::lab::{Lab, Runners};
use crate::progress::Progress;
use crate::selection::Selection;
use crate::stages::cost::call_graph;

/// A first run that is quicker than this may be mostly start-up, and is not counted.
const WARM_UP_SECONDS: f64 = 1.0;
/// A tool would run out of memory before it had inlined more operations than this.
const LARGEST_SIZE: u64 = 1_000_000;
/// The CPU time over which one reading of FXC or DXC is averaged.
const LEAST_TIMED: Duration = Duration::from_millis(80);

/// One shader to time.
pub struct Subject {
    name: String,
    /// The operation or the entry point, as the report calls it.
    label: String,
    stage: Stage,
    code: Written,
    /// What a device can run, or why there is none.
    kernel: Result<Kernel, Fault>,
}

enum Written {
    Wgsl {
        text: Arc<str>,
        entry_point: String,
    },
    /// A flavor's kernel.
    Glsl(Translation),
    /// A GLSL file, as it was counted on each back end.
    Translated(Vec<EntryCode>),
}

impl Subject {
    /// A kernel for each of a flavor's operations.
    pub fn of_flavor(flavor: &Flavor) -> impl Iterator<Item = Self> {
        flavor.spec.ops.keys().filter_map(|op: &Op| {
            let operands: Vec<String> = ('a'..).take(op.arity()).map(String::from).collect();
            let expr = Expr::parse(&format!("{op}({})", operands.join(", "))).ok()?;
            let kernel = flavor.kernel(&expr, &vec![false; op.arity()]).ok()?;
            let (stage, code) = match kernel.language {
                Language::Glsl => (Stage::Fragment, Written::Glsl(verbatim(&kernel))),
                Language::Wgsl => {
                    let stage = Stage::Compute;
                    let (text, entry_point) =
                        (kernel.wgsl(stage).into(), kernel.entry_point(stage));
                    (stage, Written::Wgsl { text, entry_point })
                }
            };
            let kernel = flavor
                .resources()
                .map(|_| kernel)
                .map_err(|unset| Fault::Unsupported(unset.message));
            Some(Self { name: flavor.name.clone(), label: op.to_string(), stage, code, kernel })
        })
    }

    /// Each entry point of a file whose stage the compilers take.
    pub fn of_file(file: &File, code: Vec<EntryCode>) -> Vec<Self> {
        let text: Arc<str> = file.source.text().into();
        let subject = |code: &[EntryCode]| {
            let EntryCode { entry_point, stage, .. } = code.first()?;
            Some(Self {
                name: file.name.clone(),
                label: entry_point.clone(),
                stage: (*stage)?,
                code: match file.language() {
                    Language::Wgsl => {
                        Written::Wgsl { text: Arc::clone(&text), entry_point: entry_point.clone() }
                    }
                    Language::Glsl => Written::Translated(code.to_vec()),
                },
                kernel: Err(Fault::Unsupported(
                    "it takes only the lab's own kernels, whose resources are known".into(),
                )),
            })
        };
        let entries = code.chunk_by(|a, b| a.entry_point == b.entry_point);
        entries.filter(|_| !file.is_library()).filter_map(subject).collect()
    }

    fn is_wgsl(&self) -> bool {
        matches!(self.code, Written::Wgsl { .. })
    }

    fn translate(&self, lab: &Lab, backend: Backend) -> Result<Translation, Fault> {
        match &self.code {
            Written::Wgsl { text, entry_point } => contain_panic(|| {
                let shader = Shader::parse(text).map_err(Fault::failed)?;
                shader.translate(entry_point, backend.into()).map_err(Fault::failed)
            }),
            Written::Glsl(own) => lab.tools.compilers.translate_glsl(own, self.stage, backend),
            Written::Translated(code) => {
                // glslang makes no SPIR-V of ES 1.00 as it is written, so that row has no timings.
                let is_timed = |it: &&EntryCode| it.backend == backend && backend != Backend::Glsl;
                code.iter().find(is_timed).ok_or(Fault::failed("it is not timed"))?.code.clone()
            }
        }
    }
}

/// The tools, or why each is missing.
struct Bench<'a> {
    lab: &'a Lab,
    runs: usize,
    microsoft: Vec<(Product, Result<Compiler, Error>)>,
    clang: Result<(String, fp64_lab_llvm::Compiler), fp64_lab_llvm::Unavailable>,
    runners: Runners,
}

/// Times every tool on every subject, `runs` times. What FXC and DXC do overrules the predictions.
pub fn measure(
    lab: &Lab,
    selection: &Selection,
    subjects: &[Subject],
    runs: u32,
    results: &mut Results,
) -> Result<()> {
    let open = |kind| (kind, lab.tools.open_microsofts(kind));
    let bench = Bench {
        lab,
        runs: runs as usize,
        microsoft: [Product::Fxc, Product::Dxc].map(open).into(),
        clang: Toolchain::find().map(|found| {
            (found.version(), fp64_lab_llvm::Compiler::new(found, lab.tools.time_limit))
        }),
        runners: lab.runners(selection)?,
    };
    let progress = Progress::new("timing", subjects.len());
    let mut timings = Vec::new();
    for subject in subjects {
        let timing = |backend, (tool, outcome)| {
            let (name, entry_point) = (subject.name.clone(), subject.label.clone());
            Timing { name, entry_point, backend, tool, outcome }
        };
        for backend in selection.selected_backends() {
            let Ok(code) = subject.translate(lab, backend) else { continue };
            let (timed, measurement) = bench.compilers(subject, backend, &code);
            if let Some(measurement) = measurement {
                results.overrule_cost(&subject.name, &subject.label, measurement);
            }
            timings.extend(timed.into_iter().map(|timed| timing(Some(backend), timed)));
        }
        timings.extend(bench.devices(subject).map(|timed| timing(None, timed)));
        progress.advance(1, &format!("{} {}", subject.name, subject.label));
    }
    results.cost_detail.timings = timings;
    Ok(())
}

impl Bench<'_> {
    fn compilers(
        &self,
        subject: &Subject,
        backend: Backend,
        code: &Translation,
    ) -> (Vec<(String, Timed)>, Option<Measurement>) {
        let (stage, khronos) = (subject.stage, &self.lab.tools.compilers);
        let (text, words) = (code.text().unwrap_or_default(), code.words().unwrap_or_default());
        let size =
            || Ok(call_graph(self.lab, backend, stage, code)?.entry_point().cost().unrolled.size());
        let mut timed = Vec::new();
        let mut add = |tool: &str, outcome| timed.push((tool.to_owned(), outcome));
        if subject.is_wgsl() {
            add("naga", self.elapsed(|| subject.translate(self.lab, backend)));
        }
        if matches!(backend, Backend::Hlsl | Backend::Glsl) {
            add("glslang", self.elapsed(|| khronos.for_counting(backend, stage, code)));
        }
        add("static count", self.elapsed(size));
        match backend {
            _ if size().is_ok_and(|size| size > LARGEST_SIZE) => {
                add("optimisers", missing(format!("not run on over {LARGEST_SIZE} operations")));
            }
            Backend::Spirv => {
                add("spirv-opt, inlining", self.elapsed(|| khronos.inline(words)));
                add("spirv-opt -O", self.elapsed(|| khronos.optimize(words)));
            }
            Backend::Msl => match (&self.clang, &subject.kernel) {
                (Ok((version, clang)), Ok(kernel)) => {
                    let job = job(kernel.clone());
                    let compile = || {
                        let launch = Launch::new(text, &code.entry_point, &code.bindings, &job)?;
                        clang.compile(Variant::FastO2, &[&launch])
                    };
                    add(version, self.elapsed(compile));
                }
                (Err(why), _) => add("clang", missing(why)),
                (_, Err(why)) => add("clang", missing(why)),
            },
            Backend::Hlsl => return self.microsoft(subject, code, timed),
            Backend::Glsl => {}
        }
        (timed, None)
    }

    /// Adds FXC's and DXC's times to `timed`, and says what they made of the shader.
    fn microsoft(
        &self,
        subject: &Subject,
        hlsl: &Translation,
        mut timed: Vec<(String, Timed)>,
    ) -> (Vec<(String, Timed)>, Option<Measurement>) {
        let (stage, mut measurement) = (subject.stage, None);
        // ANGLE never calls DXC.
        let is_used = |(kind, _): &&(Product, _)| subject.is_wgsl() || *kind == Product::Fxc;
        for (kind, compiler) in self.microsoft.iter().filter(is_used) {
            let compiler = match compiler {
                Ok(compiler) => compiler,
                Err(why) => {
                    let option = kind.to_string().to_lowercase();
                    timed.push((kind.to_string(), missing(format!("{why}; see --{option}"))));
                    continue;
                }
            };
            let instructions = Cell::new(None);
            let as_angle = || compiler.compile_as_angle(hlsl.text().unwrap_or_default(), stage);
            let time = || match subject.is_wgsl() {
                true => cpu_seconds(compiler, hlsl, stage, LEAST_TIMED),
                false => averaged(LEAST_TIMED, as_angle),
            };
            let once = || match time() {
                Ok((seconds, compiled)) => {
                    instructions.set(compiled.instruction_slots());
                    Ok(seconds)
                }
                // A host that does not start says nothing about the shader.
                Err(Error::Unavailable(why)) => Err(Fault::Unsupported(why.to_string())),
                Err(error) => Err(error.into()),
            };
            let (tool, outcome) = (compiler.version().to_owned(), self.repeat(Clock::Cpu, once));
            measurement = match (&outcome, kind, measurement) {
                (_, _, refusal @ Some(Measurement::Refused { .. })) => refusal,
                (Timed::Failed { reason }, ..) => {
                    Some(Measurement::Refused { compiler: tool.clone(), reason: reason.clone() })
                }
                (Timed::Measured { seconds, .. }, Product::Fxc, _) => {
                    seconds.first().map(|&seconds| Measurement::Compiled {
                        seconds,
                        instructions: instructions.get(),
                    })
                }
                (&Timed::TimedOut { limit_seconds }, Product::Fxc, _) => {
                    Some(Measurement::TimedOut { limit_seconds })
                }
                (.., earlier) => earlier,
            };
            timed.push((tool, outcome));
        }
        (timed, measurement)
    }

    /// Pipeline creation and the first dispatch on each device.
    fn devices(&self, subject: &Subject) -> impl Iterator<Item = (String, Timed)> {
        let present =
            self.runners.present.iter().filter(|r| r.target().evidence == Evidence::Device);
        let timed = present.map(|runner| {
            let outcome = match &subject.kernel {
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
        self.elapsed(|| run(kernel.clone()))
    }

    fn elapsed<T>(&self, work: impl Fn() -> Result<T, Fault>) -> Timed {
        self.repeat(Clock::Wall, || {
            let start = Instant::now();
            work().map(|_| start.elapsed().as_secs_f64())
        })
    }

    fn repeat(&self, clock: Clock, once: impl Fn() -> Result<f64, Fault>) -> Timed {
        let readings = std::iter::repeat_with(|| contain_panic(&once)).enumerate();
        let is_warm_up = |(run, reading): &(usize, Result<f64, Fault>)| {
            *run == 0 && reading.as_ref().is_ok_and(|seconds| *seconds < WARM_UP_SECONDS)
        };
        let counted = readings.skip_while(is_warm_up).map(|(_, reading)| reading).take(self.runs);
        match counted.collect::<Result<Vec<f64>, Fault>>() {
            Ok(mut seconds) => {
                seconds.sort_by(f64::total_cmp);
                Timed::Measured { clock, seconds }
            }
            Err(Fault::TimedOut(limit_seconds)) => Timed::TimedOut { limit_seconds },
            Err(Fault::Unsupported(reason)) => Timed::Missing { reason },
            Err(fault) => Timed::Failed { reason: fault.to_string() },
        }
    }
}

fn job(kernel: Kernel) -> Job {
    let ones = vec![1_f32.to_bits(); kernel.input_words];
    Job::new(kernel, [ones])
}

fn missing(why: impl ToString) -> Timed {
    Timed::Missing { reason: why.to_string() }
}

/// The CPU time of one compilation with wgpu's flags, and its output.
///
/// That time moves in steps of 10 ms or more, so a quick shader is compiled until `least` has gone.
pub fn cpu_seconds(
    compiler: &Compiler,
    hlsl: &Translation,
    stage: Stage,
    least: Duration,
) -> Result<(f64, Compiled), Error> {
    let text = hlsl.text().unwrap_or_default();
    averaged(least, || compiler.compile(text, &hlsl.entry_point, stage, Flags::Wgpu))
}

fn averaged(
    least: Duration,
    compile: impl Fn() -> Result<Compiled, Error>,
) -> Result<(f64, Compiled), Error> {
    let (mut total, mut runs) = (Duration::ZERO, 0);
    loop {
        let compiled = compile()?;
        (total, runs) = (total + compiled.time.cpu, runs + 1);
        if total >= least {
            return Ok(((total / runs).as_micros() as f64 / 1e6, compiled));
        }
    }
}
