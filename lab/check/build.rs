//! Rebuilds the crate when a file joins the embedded suite of faults.

fn main() {
    println!("cargo::rerun-if-changed=faults");
}
