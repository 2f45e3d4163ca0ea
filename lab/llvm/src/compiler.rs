//! Takes batches of kernels through clang, `opt`, `llc` and the linker, and runs them.

use std::collections::VecDeque;
use std::fs;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use fp64_lab_kernel::{Answer, Fault};

use crate::folder::{Folder, HEADERS, RUNTIME};
use crate::toolchain::processor;
use crate::{
    Launch, Toolchain, Variant, count_instructions, coverage, ir, lanes, refusal, results, unit,
};

/// Where clang lists its diagnostics in full. Only the start of its standard error is kept.
const LOG: &str = "diagnostics";

const FRONT_END: &[&str] = &[
    // A GPU target. A CPU's calling convention would pack vectors into integers, and so hide
    // their components from the passes under test.
    "--target=spir64",
    "-std=c++17",
    "-nostdinc",
    "-I.",
    "-fdeclspec",
    "-fno-exceptions",
    "-fno-math-errno",
    // MSL has no double, so `1.0` is a float.
    "-cl-single-precision-constant",
    "-ffp-contract=off",
    // A CPU's reciprocal estimates differ from one model to the next.
    "-mrecip=none",
    "-w",
    "-fno-caret-diagnostics",
    "-ferror-limit=1",
    "-Xclang",
    "-diagnostic-log-file",
    "-Xclang",
    LOG,
    "-Xclang",
    "-disable-llvm-passes",
    "-S",
    "-emit-llvm",
];

/// Inlines everything and turns variables into values. No math mode applies yet.
const FLATTEN: &str = "-passes=cgscc(inline<only-mandatory>,function(sroa,early-cse)),globaldce";

/// A GPU runs each invocation's scalars, so nothing is gathered into a CPU's vectors.
const NO_VECTORS: [&str; 2] = ["-vectorize-loops=false", "-vectorize-slp=false"];

/// Translation units whose IR is kept for the variants that have yet to run them.
const REMEMBERED_UNITS: usize = 64;

type Flattened = Arc<OnceLock<Result<String, Spoilt>>>;

type Outcome = Result<Vec<Answer>, Fault>;

/// Why a batch did not run.
#[derive(Clone)]
struct Spoilt {
    fault: Fault,
    /// The number of the kernel that is to blame, if that is known.
    culprit: Option<usize>,
}

impl From<Fault> for Spoilt {
    fn from(fault: Fault) -> Self {
        Self { fault, culprit: None }
    }
}

/// What LLVM's optimiser made of one entry point.
#[derive(Clone, Copy, Debug)]
pub struct Optimised {
    /// The instructions that it left.
    pub instructions: u64,
    /// The wall time of `opt`. clang's is left out, since most of it goes on the stand-in's headers.
    pub time: Duration,
}

/// A toolchain under a time limit, which applies to each child process.
pub struct Compiler {
    toolchain: Toolchain,
    time_limit: Duration,
    recent: Mutex<VecDeque<(String, Flattened)>>,
    /// The runtime's object file, once it is compiled.
    runtime: Mutex<Option<Arc<[u8]>>>,
}

impl Compiler {
    /// A compiler that has compiled nothing yet.
    pub fn new(toolchain: Toolchain, time_limit: Duration) -> Self {
        Self { toolchain, time_limit, recent: Mutex::default(), runtime: Mutex::default() }
    }

    /// Gives the output words of each job of lanes, in order.
    pub fn run(&self, variant: Variant, launches: &[&Launch]) -> Vec<Result<Vec<u32>, Fault>> {
        let outcomes = self.run_entries(variant, launches).into_iter();
        outcomes.map(|outcome| outcome.map(lanes::output)).collect()
    }

    /// Gives the answers to each kernel's cases, in order.
    ///
    /// They are compiled together. If that fails, the kernel that clang names is left out, or else
    /// the batch is split, so a fault costs one kernel.
    pub fn run_entries(&self, variant: Variant, launches: &[&Launch]) -> Vec<Outcome> {
        if launches.is_empty() {
            return Vec::new();
        }
        match self.run_together(variant, launches) {
            Ok(outcomes) => outcomes,
            Err(Spoilt { fault, .. }) if launches.len() == 1 => vec![Err(fault)],
            Err(Spoilt { fault, culprit: Some(culprit) }) => {
                let others = [&launches[..culprit], &launches[culprit + 1..]].concat();
                let mut outcomes = self.run_entries(variant, &others);
                outcomes.insert(culprit, Err(fault));
                outcomes
            }
            Err(Spoilt { fault, culprit: None }) => {
                // Each half that holds a slow kernel would take the whole time limit again.
                let is_slow = matches!(fault, Fault::TimedOut(_));
                let size = if is_slow { 1 } else { launches.len().div_ceil(2) };
                launches.chunks(size).flat_map(|part| self.run_entries(variant, part)).collect()
            }
        }
    }

    /// Compiles kernels to an object file, from nothing, and gives its size. This is for timing.
    pub fn compile(&self, variant: Variant, launches: &[&Launch]) -> Result<u64, Fault> {
        let folder = Folder::new(self.time_limit)?;
        let flat = self.front_end(&folder, &unit::source(launches), launches);
        self.back_end(&folder, variant, &flat.map_err(|spoilt| spoilt.fault)?)?;
        Ok(folder.path().join("kernels.o").metadata().map_err(Fault::failed)?.len())
    }

    /// Inlines and optimises an entry point of any stage, in the math mode that wgpu gets.
    pub fn optimise(&self, msl: &str, entry_point: &str) -> Result<Optimised, Fault> {
        coverage::check(msl)?;
        let (folder, variant) = (Folder::new(self.time_limit)?, Variant::FastO2);
        let raw = self.clang(&folder, &unit::alone(msl, entry_point), &[msl]);
        let raw = raw.map_err(|spoilt| spoilt.fault)?;
        folder.write("raw.ll", ir::with_flags(&raw, variant.flags()).as_bytes())?;
        let passes = format!("{FLATTEN},{}", variant.passes(self.toolchain.major));
        let arguments = [&[&passes, "-S", "raw.ll"], &NO_VECTORS[..]].concat();
        let start = Instant::now();
        let optimised = folder.run(&self.toolchain.opt, &arguments)?;
        let time = start.elapsed();
        Ok(Optimised {
            instructions: count_instructions(&String::from_utf8_lossy(&optimised))?,
            time,
        })
    }

    fn run_together(&self, variant: Variant, launches: &[&Launch]) -> Result<Vec<Outcome>, Spoilt> {
        let source = unit::source(launches);
        let slot = self.slot(&source);
        let flat =
            slot.get_or_init(|| self.front_end(&Folder::new(self.time_limit)?, &source, launches));
        let flat = flat.as_ref().map_err(Clone::clone)?;
        let folder = Folder::new(self.time_limit)?;
        self.back_end(&folder, variant, flat)?;
        self.link(&folder).map_err(|fault| match fault {
            Fault::Exited { .. } => Fault::Uncovered(format!("the lab cannot link it: {fault}")),
            other => other,
        })?;

        let seconds = u32::try_from(self.time_limit.as_secs()).unwrap_or(u32::MAX).max(1);
        let mut input = vec![seconds];
        launches.iter().for_each(|launch| launch.write_input(&mut input));
        folder.write("input", bytemuck::cast_slice(&input))?;
        // The runtime holds each kernel to the limit.
        let whole_limit = Duration::from_secs(u64::from(seconds) * (launches.len() as u64 + 1));
        let printed = folder.run_within(&folder.path().join("kernel"), &["input"], whole_limit)?;
        Ok(results::read(&printed, launches, seconds.into())?)
    }

    /// Writes the program `kernel`, from `kernels.o` and the runtime.
    fn link(&self, folder: &Folder) -> Result<(), Fault> {
        folder.write("runtime.o", &self.runtime(folder)?)?;
        folder.run(&self.toolchain.clang, &["kernels.o", "runtime.o", "-lm", "-o", "kernel"])?;
        Ok(())
    }

    fn runtime(&self, folder: &Folder) -> Result<Arc<[u8]>, Fault> {
        let mut known = self.runtime.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(object) = &*known {
            return Ok(Arc::clone(object));
        }
        folder.write_all(&[HEADERS, RUNTIME].concat())?;
        let arguments = ["-w", "-fPIC", "-ffp-contract=off", "-c", "runtime.c", "-o", "-"];
        Ok(Arc::clone(known.insert(folder.run(&self.toolchain.clang, &arguments)?.into())))
    }

    /// Where every variant finds the front end's result for `source`.
    fn slot(&self, source: &str) -> Flattened {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, slot)) = recent.iter().find(|(known, _)| known == source) {
            return Arc::clone(slot);
        }
        let slot = Flattened::default();
        recent.push_front((source.to_owned(), Arc::clone(&slot)));
        recent.truncate(REMEMBERED_UNITS);
        slot
    }

    /// One function of IR for each kernel, with IEEE semantics.
    fn front_end(
        &self,
        folder: &Folder,
        source: &str,
        launches: &[&Launch],
    ) -> Result<String, Spoilt> {
        let texts = Vec::from_iter(launches.iter().map(|launch| launch.msl));
        folder.write("raw.ll", self.clang(folder, source, &texts)?.as_bytes())?;
        let flat = folder.run(&self.toolchain.opt, &[FLATTEN, "-S", "raw.ll"])?;
        Ok(String::from_utf8(flat).map_err(Fault::failed)?)
    }

    /// The IR of a unit that holds `texts`, before any pass.
    fn clang(&self, folder: &Folder, source: &str, texts: &[&str]) -> Result<String, Spoilt> {
        folder.write_all(&[HEADERS, &[("kernels.cpp", source)]].concat())?;
        let arguments = [FRONT_END, &["kernels.cpp", "-o", "-"]].concat();
        let raw = folder.run(&self.toolchain.clang, &arguments).map_err(|fault| {
            let log = fs::read_to_string(folder.path().join(LOG)).unwrap_or_default();
            let culprit = refusal::culprit(&log).filter(|&number| number < texts.len());
            let msl = texts.get(culprit.unwrap_or(0)).copied().unwrap_or_default();
            Spoilt { fault: refusal::classify(fault, msl), culprit }
        })?;
        Ok(ir::as_metal(&String::from_utf8_lossy(&raw)))
    }

    /// Writes `kernels.o`.
    fn back_end(&self, folder: &Folder, variant: Variant, flat: &str) -> Result<(), Fault> {
        let Toolchain { opt, llc, triple, major, .. } = &self.toolchain;
        folder.write("flat.ll", ir::with_flags(flat, variant.flags()).as_bytes())?;
        let passes = format!("-passes={}", variant.passes(*major));
        folder.run(opt, &[&[&passes, "flat.ll", "-o", "kernels.bc"], &NO_VECTORS[..]].concat())?;

        let target = format!("-mtriple={triple}");
        let selector = if variant.combines() { "-fast-isel=false" } else { "-fast-isel=true" };
        let options = [&target, selector, "-O0", "-relocation-model=pic", "-filetype=obj"];
        folder.run(llc, &[&options, processor(), &["kernels.bc", "-o", "kernels.o"]].concat())?;
        Ok(())
    }
}
