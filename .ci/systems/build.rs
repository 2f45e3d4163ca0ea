//! Stands in for a build script that compiles C or C++.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=Cargo.toml");
    // fp64-lab-fxc embeds this file on Windows.
    Ok(std::fs::write(std::env::var("OUT_DIR")? + "/host.exe", "")?)
}
