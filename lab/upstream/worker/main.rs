//! The worker that fp64-lab builds against a checkout of naga and wgpu.

// These two need no wgpu, so they are here even where the rest of their crate is not.
#[path = "device/src/translation.rs"]
mod translation;
#[path = "device/src/wire.rs"]
mod wire;

fn main() -> std::io::Result<()> {
    let serve = match std::env::args().nth(1).as_deref() {
        #[cfg(feature = "wgpu")]
        Some("stack") => fp64_lab_device::serve,
        Some("translator") => translation::serve_translations,
        _ => return Err(std::io::Error::other("this worker was built without that role")),
    };
    let thread = std::thread::Builder::new().stack_size(fp64_lab_translate::STACK_BYTES);
    // A panic has already said why, and the lab quotes the end of standard error.
    thread.spawn(serve)?.join().unwrap_or_else(|_| std::process::exit(101))
}
