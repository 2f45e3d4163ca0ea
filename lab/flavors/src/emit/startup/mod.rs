//! The test that an application runs on a device before it uses a flavor that needs a fused `fma`.

use fp64_lab_kernel::Language;
use fp64_lab_source::Diagnostic;
use strum::{Display, EnumString, VariantArray};

use super::header::comment;
use super::outline::{Grammar, Outline};
use super::{names, require_functions, spaced};
use crate::Flavor;

const TEST: &str = include_str!("test.wgsl");
const HOST: &str = include_str!("host.js");
/// The library's functions that the test calls.
const CALLED: [&str; 3] = ["mul_fp64", "div_fp64", "sqrt_fp64"];

const IN_A_PAGE: &str = "\
Call it once for each device, and build your shaders with the library that it picks:
    const library = (await fusedHolds(device)) ? fusedWgsl : fencedWgsl;";

const IN_ANY_HOST: &str = "\
Bind one rgba32uint texel of zeros at group 0, binding 0, and run each stage that you use:
    startup_compute writes to a u32 in a storage buffer at binding 1.
    startup_vertex and startup_fragment draw three vertices on a 1x1 r32uint target.
Unless you read back 1, use `fenced`.";

/// How the test is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum StartupForm {
    /// A JavaScript module that runs it on a WebGPU device.
    Js,
    /// The shader alone.
    Wgsl,
}

/// The start-up test of a flavor. It runs the flavor's own code, since a compiler that fuses a lone
/// `fma` may still split one whose product it has already.
pub fn startup_test(flavor: &Flavor, form: StartupForm) -> Result<String, Diagnostic> {
    let name = &flavor.name;
    if !flavor.spec.needs_fused_fma() || flavor.language != Language::Wgsl {
        return Err(Diagnostic::new(format!(
            "flavor `{name}` has no start-up test; that is for WGSL that assumes a fused `fma`, as \
             `fused` does"
        )));
    }
    if !flavor.has_texel_fence() || flavor.resources()?.len() > 1 {
        return Err(Diagnostic::new(format!(
            "the start-up test binds only the texture `fp64_fence`, and `{name}` needs another binding"
        )));
    }
    require_functions(flavor, &Outline::of(flavor.source.text(), Grammar::Wgsl), &CALLED)?;
    let library =
        names::reached_from(&flavor.source, Grammar::Wgsl, &CALLED).with_bindings(0, Some(0));
    let shader = format!("{}\n\n{TEST}", spaced(library.text()).trim());
    let title = format!("The start-up test of {name}, written by `fp64-lab emit`.");
    let (usage, code) = match form {
        StartupForm::Wgsl => (IN_ANY_HOST, shader),
        StartupForm::Js => {
            let escaped = shader.replace('\\', "\\\\").replace('`', "\\`").replace('$', "\\$");
            (IN_A_PAGE, HOST.replacen("``", &format!("`\n{escaped}`"), 1))
        }
    };
    Ok(format!("{}\n{code}", comment(&[title, usage.to_owned()])))
}
