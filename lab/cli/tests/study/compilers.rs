//! The compilers under study, and how a batch of programs goes through each.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use fp64_lab_evaluator::Fma;
use fp64_lab_evaluator::ir::{Binary, Op, Program, Unary, Value};
use fp64_lab_fxc::{self as fxc, Flags, Product};
use fp64_lab_kernel::{Fault, Stage};
use fp64_lab_llvm::{self as llvm, Launch, Toolchain, Variant};
use fp64_lab_runners::{
    Allowance, Outcome, Runner, RunnerName, Task, Tools, WorkerCommand, Workers,
};
use fp64_lab_translate::{Dialect, Translation};

use crate::case::{Lane, job, split};
use crate::reference::Reference;

const TIME_LIMIT: Duration = Duration::from_secs(300);
/// Programs in one of lavapipe's shaders. Each has its own buffers, of which it binds only so many.
const PER_SHADER: usize = 8;

/// One program's lanes, or why a compiler gave none.
pub type Lanes = Result<Vec<Lane>, Fault>;

/// One compiler with fast-math on.
pub struct Compiler {
    pub name: String,
    engine: Engine,
}

enum Engine {
    Llvm(Arc<llvm::Compiler>, Variant),
    Lavapipe(Box<dyn Runner>),
    Fxc(fxc::Compiler),
}

/// The lab's binary, which serves as the workers. A copied test takes the copy beside it.
fn lab() -> PathBuf {
    let beside = env::current_exe().unwrap().with_file_name("fp64-lab");
    if beside.is_file() { beside } else { env!("CARGO_BIN_EXE_fp64-lab").into() }
}

fn runner(name: RunnerName, variant: &str, tools: &Tools) -> Box<dyn Runner> {
    let found = name.discover(tools).unwrap_or_else(|missing| panic!("{name}: {}", missing.reason));
    let chosen = found.into_iter().find(|runner| runner.target().id().contains(variant));
    chosen.unwrap_or_else(|| panic!("{name} has no variant `{variant}`"))
}

/// The compilers that `clang`, `lavapipe` or `fxc` stands for, each with an optional `=PATH`.
pub fn find(request: &str) -> Vec<Compiler> {
    let (kind, path) = request.split_once('=').map_or((request, None), |(a, b)| (a, Some(b)));
    let mut tools = Tools::built_in(&lab(), Allowance::new(TIME_LIMIT));
    match kind {
        "clang" => {
            let toolchain = path
                .map_or_else(Toolchain::find, |it| Toolchain::around(which::which(it).unwrap()))
                .unwrap();
            let release = toolchain.release();
            let llvm = Arc::new(llvm::Compiler::new(toolchain, TIME_LIMIT));
            let compiler = |variant| Compiler {
                name: format!("{release} {variant}"),
                engine: Engine::Llvm(Arc::clone(&llvm), variant),
            };
            [Variant::FastO2, Variant::FastReassociateFirst, Variant::FastAlternating]
                .map(compiler)
                .into()
        }
        "lavapipe" => {
            // The loader takes its driver from the environment, which only a new process can have.
            let mut arguments = vec!["MESA_SHADER_CACHE_DISABLE=true".into()];
            arguments.extend(path.map(|manifest| format!("VK_ICD_FILENAMES={manifest}").into()));
            arguments.extend([lab().into(), "worker".into(), "stack".into()]);
            let command = WorkerCommand { program: "env".into(), arguments };
            tools.stack = Arc::new(Workers::new(command, Allowance::new(TIME_LIMIT)));
            let runner = runner(RunnerName::Vulkan, "llvmpipe-compute", &tools);
            let driver = runner.target().driver.clone().unwrap_or_default();
            let version = driver.split(' ').skip_while(|&word| word != "Mesa").nth(1);
            let name = format!("Mesa {}", version.unwrap_or(&driver));
            vec![Compiler { name, engine: Engine::Lavapipe(runner) }]
        }
        "fxc" => {
            let path = path.map(PathBuf::from).or(env::var_os("FP64_LAB_FXC").map(PathBuf::from));
            let fxc = fxc::Compiler::open(Product::Fxc, path.as_deref(), TIME_LIMIT).unwrap();
            vec![Compiler { name: fxc.version().to_owned(), engine: Engine::Fxc(fxc) }]
        }
        _ => panic!("`{request}` is not `clang`, `lavapipe` or `fxc`, with an optional `=PATH`"),
    }
}

impl Compiler {
    /// Each program's lanes, in order.
    pub fn run(&self, programs: &[&Reference]) -> Vec<Lanes> {
        match &self.engine {
            Engine::Llvm(llvm, variant) => run_llvm(llvm, *variant, programs),
            Engine::Fxc(fxc) => {
                programs.iter().map(|it| run_fxc(fxc, Flags::Wgpu, it, |code| code)).collect()
            }
            Engine::Lavapipe(runner) => {
                // Other programs in the shader would keep it from halving.
                let may_share =
                    |a: &&Reference, b: &&Reference| !a.case.has_ballast() && !b.case.has_ballast();
                let shaders = programs.chunk_by(may_share).flat_map(|run| run.chunks(PER_SHADER));
                shaders.flat_map(|shader| run_lavapipe(&**runner, shader)).collect()
            }
        }
    }

    /// A program's lanes with fast-math off, if this compiler has such a switch.
    pub fn run_without_fast_math(&self, program: &Reference) -> Option<Vec<Lane>> {
        match &self.engine {
            Engine::Llvm(llvm, _) => {
                run_llvm(llvm, Variant::SafeUnfused, &[program]).remove(0).ok()
            }
            Engine::Fxc(fxc) => run_fxc(fxc, Flags::Dawn, program, |code| code).ok(),
            Engine::Lavapipe(_) => None,
        }
    }

    /// A program's lanes from FXC, with its copies made exact.
    ///
    /// FXC fills a spare component of a float instruction with a copy, even of an integer, as in
    /// `add r1.zw, r0.zzzw, l(0, 0, 0.5, 0)`. Direct3D then flushes a small integer to zero.
    pub fn run_with_exact_copies(&self, program: &Reference) -> Option<Vec<Lane>> {
        let Engine::Fxc(fxc) = &self.engine else { return None };
        run_fxc(fxc, Flags::Wgpu, program, |code| without_identities(&code)).ok()
    }
}

/// Turns `x + 0`, `x * 1` and `x * 1 + 0` into `x`.
fn without_identities(code: &Program) -> Program {
    code.rewrite(|builder, value, op| {
        let is = |operand: Value, number: f32| {
            let source = match builder[operand].op {
                Op::Unary(Unary::Bitcast, word) => word,
                _ => operand,
            };
            builder.bits(source).is_some_and(|bits| f32::from_bits(bits as u32) == number)
        };
        let other =
            |a, b, number| [(a, b), (b, a)].into_iter().find(|it| is(it.1, number)).map(|it| it.0);
        let copied = match op {
            Op::Binary(Binary::FAdd, a, b) => other(a, b, 0.0),
            Op::Binary(Binary::FMul, a, b) => other(a, b, 1.0),
            Op::Fma(a, b, c) if is(c, 0.0) => other(a, b, 1.0),
            _ => None,
        };
        copied.unwrap_or_else(|| builder.push(op, code[value].ty))
    })
}

fn run_fxc(
    fxc: &fxc::Compiler,
    flags: Flags,
    program: &Reference,
    change: impl Fn(Program) -> Program,
) -> Lanes {
    let hlsl = program.task.translate(Stage::Compute, Dialect::Hlsl)?;
    let compiled = fxc.compile(hlsl.text().unwrap(), &hlsl.entry_point, Stage::Compute, flags)?;
    let code = change(fxc::lower(&compiled.disassembly).map_err(Fault::failed)?);
    let words = fp64_lab_evaluator::run(&code, &program.task.job, fxc::semantics(Fma::Fused));
    alone(words.map_err(Fault::failed))
}

fn alone(outcome: Outcome) -> Lanes {
    outcome.map(|words| split(&words, 1).remove(0))
}

/// Each program is a function of its own in one file, and LLVM optimises each by itself.
fn run_llvm(llvm: &llvm::Compiler, variant: Variant, programs: &[&Reference]) -> Vec<Lanes> {
    let translate = |it: &&Reference| it.task.translate(Stage::Compute, Dialect::Msl);
    let translations: Vec<Result<Translation, Fault>> = programs.iter().map(translate).collect();
    let launches = programs.iter().zip(&translations).map(|(program, msl)| {
        let msl = msl.as_ref().map_err(Clone::clone)?;
        Launch::new(msl.text().unwrap(), &msl.entry_point, &msl.bindings, &program.task.job)
    });
    let launches: Vec<Result<Launch, Fault>> = launches.collect();
    let mut outputs = llvm.run(variant, &launches.iter().flatten().collect::<Vec<_>>()).into_iter();
    launches.into_iter().map(|launch| alone(launch.and_then(|_| outputs.next().unwrap()))).collect()
}

fn run_lavapipe(runner: &dyn Runner, programs: &[&Reference]) -> Vec<Lanes> {
    let job = job(&programs.iter().map(|it| &it.case).collect::<Vec<_>>());
    match runner.run(&Task::new(job)) {
        Ok(words) => split(&words, programs.len()).into_iter().map(Ok).collect(),
        Err(fault) if programs.len() == 1 => vec![Err(fault)],
        Err(_) => programs.iter().flat_map(|it| run_lavapipe(runner, &[it])).collect(),
    }
}
