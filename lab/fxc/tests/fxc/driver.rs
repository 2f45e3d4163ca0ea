//! The real compilers. `.ci/test` runs the ignored tests where `FP64_LAB_FXC` is set.

use std::path::{Path, PathBuf};
use std::time::Duration;

use fp64_lab_fxc::{Compiled, Compiler, Error, Flags, Product, Timing, would_recur};
use fp64_lab_kernel::Stage;

const MINUTE: Duration = Duration::from_secs(60);

fn given_path() -> Option<PathBuf> {
    std::env::var_os("FP64_LAB_FXC").map(PathBuf::from)
}

fn fxc(time_limit: Duration) -> Compiler {
    Compiler::open(Product::Fxc, given_path().as_deref(), time_limit).unwrap()
}

fn compile(compiler: &Compiler, body: &str) -> Result<Compiled, Error> {
    let hlsl = format!(
        "RWByteAddressBuffer data : register(u1);
         [numthreads(64, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {{ {body} }}"
    );
    compiler.compile(&hlsl, "main", Stage::Compute, Flags::Wgpu)
}

#[test]
fn a_missing_library_is_named() {
    let opened = Compiler::open(Product::Fxc, Some(Path::new("absent.dll")), MINUTE);
    assert_eq!(opened.err().unwrap().to_string(), "there is no file absent.dll");
}

#[test]
fn wines_own_library_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let stub = [&b"MZ"[..], &[0; 62], b"Wine builtin DLL"].concat();
    std::fs::write(folder.path().join("d3dcompiler_47.dll"), stub).unwrap();
    let opened = Compiler::open(Product::Fxc, Some(folder.path()), MINUTE);
    assert!(opened.err().unwrap().to_string().ends_with("is Wine's library, not Microsoft's"));
}

#[test]
#[ignore = "needs FXC"]
fn fxc_reports_its_version_and_the_size_of_its_code() {
    let fxc = fxc(MINUTE);
    assert!(fxc.version().starts_with("FXC ") && fxc.version().matches('.').count() == 3);
    let body =
        "float table[40]; for (uint i = 0; i < 40; i++) table[i] = asfloat(data.Load(4 * i));
                data.Store(4 * id.x, asuint(table[id.x] * 1.00000012));";
    let compiled = compile(&fxc, body).unwrap();
    assert!(compiled.bytecode.starts_with(b"DXBC"));
    assert!(compiled.disassembly.contains("l(0x3f800001)"), "{}", compiled.disassembly);
    assert!(compiled.instruction_slots() > Some(3));
    assert!(compiled.temporaries() > Some(40));
}

#[test]
#[ignore = "needs FXC"]
fn a_refusal_has_its_code_and_line() {
    let fxc = fxc(MINUTE);
    let Err(Error::Refused { code, message, .. }) = compile(&fxc, "data.Store(0, absent);") else {
        panic!("it compiled");
    };
    assert_eq!(code.as_deref(), Some("X3004"));
    assert!(message.starts_with("shader.hlsl(2,"), "{message}");
    assert!(compile(&fxc, "data.Store(0, 1);").is_ok());
}

#[test]
#[ignore = "needs FXC"]
fn the_time_limit_kills_a_compile_and_the_next_one_works() {
    let fxc = fxc(Duration::from_secs(2));
    let steps = "x = (x ^ 5) * (x >> 3) + id.y;\n".repeat(200_000);
    let endless = format!("uint x = id.x; {steps} data.Store(4 * id.x, x);");
    assert_eq!(compile(&fxc, &endless).err(), Some(Error::TimedOut(Duration::from_secs(2))));
    assert!(compile(&fxc, "data.Store(0, 1);").is_ok());
}

#[test]
#[ignore = "needs FXC"]
fn the_limit_of_cpu_time_stops_a_compile_and_the_next_one_works() {
    let limit = Duration::from_millis(300);
    let fxc = fxc(MINUTE).limit_cpu(limit);
    let steps = "x = (x ^ 5) * (x >> 3) + id.y;\n".repeat(200_000);
    let endless = format!("uint x = id.x; {steps} data.Store(4 * id.x, x);");
    assert!(matches!(compile(&fxc, &endless), Err(Error::Stopped(used)) if used > limit));
    assert!(compile(&fxc, "data.Store(0, 1);").is_ok());
}

#[test]
#[ignore = "needs FXC"]
fn a_file_that_is_no_library_is_refused() {
    let opened = Compiler::open(Product::Fxc, Some(Path::new("Cargo.toml")), MINUTE);
    assert!(opened.err().unwrap().to_string().contains("did not load"));
}

#[test]
#[ignore = "needs FXC"]
fn hosts_that_are_wanted_at_once_all_start() {
    let (compiler, together) = (fxc(MINUTE), std::sync::Barrier::new(6));
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| {
                together.wait();
                compile(&compiler, "data.Store(id.x * 4, 1);").unwrap()
            });
        }
    });
}

#[test]
#[ignore = "needs DXC beside FXC"]
fn dxc_beside_fxc_compiles_and_refuses() {
    let folder = given_path().map(|fxc| if fxc.is_dir() { fxc } else { fxc.with_file_name("") });
    let dxc = Compiler::open(Product::Dxc, folder.as_deref(), MINUTE).unwrap();
    let compiled = compile(&dxc, "data.Store(0, id.x);").unwrap();
    assert!(compiled.bytecode.windows(4).any(|part| part == b"DXIL"));
    assert!(compiled.disassembly.contains("@dx.op.rawBufferStore.i32"));
    assert_eq!((compiled.instruction_slots(), compiled.temporaries()), (None, None));
    let empty = "[numthreads(1, 1, 1)] void main() {}";
    dxc.compile(empty, "main", Stage::Compute, Flags::Dawn).unwrap();
    assert!(compile(&dxc, "absent();").unwrap_err().to_string().contains("'absent'"));
}

#[test]
fn a_slow_time_on_a_busy_machine_is_not_taken_to_recur() {
    let recur = |cpu, wall| {
        let [cpu, wall] = [cpu, wall].map(Duration::from_secs_f64);
        let time = Timing { cpu, wall };
        let compiled = Compiled { bytecode: Vec::new(), disassembly: String::new(), time };
        [Ok(compiled), Err(Error::Stopped(cpu))].map(|outcome| would_recur(&outcome, wall, 1.0))
    };
    assert_eq!(recur(10.0, 10.5), [true; 2]);
    assert_eq!(recur(10.0, 25.0), [false; 2]);
    assert_eq!(recur(0.5, 2.0), [true; 2]);
    assert!(!would_recur(&Err(Error::TimedOut(MINUTE)), MINUTE, 1.0));
}
