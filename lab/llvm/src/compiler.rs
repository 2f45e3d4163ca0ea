//! Takes batches of kernels through clang, `opt`, `llc` and the linker, and runs them.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use fp64_lab_kernel::Fault;

use crate::toolchain::processor;
use crate::{Launch, Toolchain, Variant, ir, unit};
use fp64_lab_process::Scratch;

const HEADERS: [(&str, &str); 6] = [
    ("metal_stdlib", include_str!("../metal/metal_stdlib")),
    ("simd/simd.h", include_str!("../metal/simd/simd.h")),
    ("vectors.h", include_str!("../metal/vectors.h")),
    ("functions.h", include_str!("../metal/functions.h")),
    ("matrices.h", include_str!("../metal/matrices.h")),
    ("driver.h", include_str!("../metal/driver.h")),
];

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
    "-disable-llvm-passes",
    "-S",
    "-emit-llvm",
];

/// Inlines everything and turns variables into values. No math mode applies yet.
const FLATTEN: &str = "-passes=cgscc(inline<only-mandatory>,function(sroa,early-cse)),globaldce";

/// Translation units whose IR is kept for the variants that have yet to run them.
const REMEMBERED_UNITS: usize = 64;

type Flattened = Arc<OnceLock<Result<String, Fault>>>;

/// A toolchain under a time limit, which applies to each child process.
pub struct Compiler {
    toolchain: Toolchain,
    time_limit: Duration,
    recent: Mutex<VecDeque<(String, Flattened)>>,
}

impl Compiler {
    /// A compiler that has compiled nothing yet.
    pub fn new(toolchain: Toolchain, time_limit: Duration) -> Self {
        Self { toolchain, time_limit, recent: Mutex::default() }
    }

    /// Gives each kernel's output words, in order.
    ///
    /// They are compiled together. If that fails the batch is split, so a fault costs one kernel.
    pub fn run(&self, variant: Variant, launches: &[&Launch]) -> Vec<Result<Vec<u32>, Fault>> {
        if launches.is_empty() {
            return Vec::new();
        }
        match self.run_together(variant, launches) {
            Ok(outputs) => outputs.into_iter().map(Ok).collect(),
            Err(fault) if launches.len() == 1 => vec![Err(fault)],
            Err(fault) => {
                // Each half that holds a slow kernel would take the whole time limit again.
                let is_slow = matches!(fault, Fault::TimedOut(_));
                let size = if is_slow { 1 } else { launches.len().div_ceil(2) };
                launches.chunks(size).flat_map(|part| self.run(variant, part)).collect()
            }
        }
    }

    /// Compiles kernels to an object file, from nothing, and gives its size. This is for timing.
    pub fn compile(&self, variant: Variant, launches: &[&Launch]) -> Result<u64, Fault> {
        let folder = Folder::new(self.time_limit)?;
        self.back_end(&folder, variant, &self.front_end(&folder, &unit::source(launches))?)?;
        Ok(folder.path().join("kernels.o").metadata().map_err(Fault::failed)?.len())
    }

    fn run_together(&self, variant: Variant, launches: &[&Launch]) -> Result<Vec<Vec<u32>>, Fault> {
        let folder = Folder::new(self.time_limit)?;
        let source = unit::source(launches);
        let slot = self.slot(&source);
        let flat = slot.get_or_init(|| self.front_end(&folder, &source));
        self.back_end(&folder, variant, flat.as_ref().map_err(Clone::clone)?)?;
        folder.run(&self.toolchain.clang, &["kernels.o", "-lm", "-o", "kernel"])?;

        let mut input = Vec::new();
        launches.iter().for_each(|launch| launch.write_input(&mut input));
        folder.write("input", bytemuck::cast_slice(&input))?;
        let output = folder.run(&folder.path().join("kernel"), &["input"])?;
        let mut words = output.as_chunks().0.iter().map(|bytes| u32::from_ne_bytes(*bytes));
        let due: usize = launches.iter().map(|launch| launch.output_len()).sum();
        if words.len() != due {
            return Err(Fault::Failed(format!("the kernel gave {} words, not {due}", words.len())));
        }
        Ok(launches.iter().map(|l| words.by_ref().take(l.output_len()).collect()).collect())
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
    fn front_end(&self, folder: &Folder, source: &str) -> Result<String, Fault> {
        for (name, text) in HEADERS.into_iter().chain([("kernels.cpp", source)]) {
            folder.write(name, text.as_bytes())?;
        }
        let arguments = [FRONT_END, &["kernels.cpp", "-o", "-"]].concat();
        let raw = folder.run(&self.toolchain.clang, &arguments)?;
        folder.write("raw.ll", ir::as_metal(&String::from_utf8_lossy(&raw)).as_bytes())?;
        let flat = folder.run(&self.toolchain.opt, &[FLATTEN, "-S", "raw.ll"])?;
        String::from_utf8(flat).map_err(Fault::failed)
    }

    /// Writes `kernels.o`.
    fn back_end(&self, folder: &Folder, variant: Variant, flat: &str) -> Result<(), Fault> {
        let Toolchain { opt, llc, triple, major, .. } = &self.toolchain;
        folder.write("flat.ll", ir::with_flags(flat, variant.flags()).as_bytes())?;
        let passes = format!("-passes={}", variant.passes(*major));
        let no_vectors = ["-vectorize-loops=false", "-vectorize-slp=false"];
        folder.run(opt, &[&[&passes, "flat.ll", "-o", "kernels.bc"], &no_vectors[..]].concat())?;

        let target = format!("-mtriple={triple}");
        let selector = if variant.combines() { "-fast-isel=false" } else { "-fast-isel=true" };
        let options = [&target, selector, "-O0", "-relocation-model=pic", "-filetype=obj"];
        folder.run(llc, &[&options, processor(), &["kernels.bc", "-o", "kernels.o"]].concat())?;
        Ok(())
    }
}

/// A temporary folder that programs run in.
struct Folder {
    scratch: Scratch,
    time_limit: Duration,
}

impl Folder {
    fn new(time_limit: Duration) -> Result<Self, Fault> {
        Ok(Self { scratch: Scratch::new()?, time_limit })
    }

    fn path(&self) -> &Path {
        self.scratch.path()
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Fault> {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(self.path()))
            .and_then(|()| fs::write(&path, bytes))
            .map_err(|error| Fault::Failed(format!("cannot write {}: {error}", path.display())))
    }

    fn run(&self, program: &Path, arguments: &[&str]) -> Result<Vec<u8>, Fault> {
        let mut command = Command::new(program);
        self.scratch.run(command.args(arguments).current_dir(self.path()), self.time_limit)
    }
}
