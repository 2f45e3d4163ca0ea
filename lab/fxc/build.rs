//! On Windows, builds the host with the C compiler that is building glslang, so users need none.

use std::env;
use std::error::Error;
use std::path::{self, Path};

const SOURCE: &str = "host/host.c";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    if env::var("CARGO_CFG_TARGET_OS")? != "windows" {
        return Ok(());
    }
    let out = env::var("OUT_DIR")?;
    let compiler = cc::Build::new().static_crt(true).try_get_compiler()?;
    let output: &[&str] =
        if compiler.is_like_msvc() { &["-Fehost.exe"] } else { &["-o", "host.exe"] };
    let mut command = compiler.to_command();
    command.current_dir(Path::new(&out)).arg(path::absolute(SOURCE)?).args(output);
    if !command.status()?.success() {
        return Err(format!("cannot compile {SOURCE}").into());
    }
    Ok(())
}
