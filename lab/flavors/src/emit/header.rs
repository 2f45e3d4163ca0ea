//! The comment that opens a library: what it is, how to bind it and how to feed it.

use fp64_lab_call::{FENCE_WORD, FenceHome, UNIFORM_WORD_LIMIT};
use fp64_lab_kernel::{Backend, Resource, ResourceKind};
use fp64_lab_probes::{DEFAULT_BITS, Format, Op, RelativeTo};

use crate::arguments::BLOCK;
use crate::emit::Binding;
use crate::{ARGUMENTS, Flavor, Layout};

const SPLITTING: &str = "\
A value is two floats, high then low, and means their sum. Split a double on the host:
    JavaScript: const high = Math.fround(x), low = Math.fround(x - high);
    Rust:       let high = x as f32; let low = (x - f64::from(high)) as f32;";

const WORD_ORDER: &str = "\
A value is the bits of an IEEE double in two unsigned words, high then low. That is the reverse of
their order in a little-endian host's memory:
    JavaScript: view.setFloat64(0, x); const high = view.getUint32(0), low = view.getUint32(4);
    Rust:       let (high, low) = ((x.to_bits() >> 32) as u32, x.to_bits() as u32);";

const NATIVE: &str = "\
A value is an IEEE double. Upload the host's own bytes, from a Float64Array or a slice of f64.";

/// The whole comment, for those of the flavor's functions and resources that are printed.
pub(super) fn header(
    flavor: &Flavor,
    backend: Option<Backend>,
    binding: Binding,
    is_printed: impl Fn(&str) -> bool + Copy,
) -> String {
    let spec = &flavor.spec;
    let values = match spec.format {
        Format::Binary64 if flavor.is_native() => NATIVE,
        Format::Binary64 => WORD_ORDER,
        Format::DoubleSingle => SPLITTING,
    };
    let mut paragraphs = vec![title(flavor)];
    paragraphs.extend(claims(flavor, is_printed));
    paragraphs.extend([values.to_owned(), binding_advice(flavor, backend, binding, is_printed)]);
    if spec.layout != Layout::HiLo {
        paragraphs.push(format!("Its functions keep the words in the order {}.", spec.layout));
    }
    paragraphs.extend(spec.arguments.0.iter().map(|(name, values)| {
        format!("Pass {} as `{name}`, from a uniform: a literal guards nothing.", listed(values))
    }));
    paragraphs.extend(fence_limit(flavor));
    comment(&paragraphs)
}

/// What the flavor is, and whether it holds under fast-math.
pub(super) fn title(flavor: &Flavor) -> String {
    let spec = &flavor.spec;
    let danger = match spec.format {
        Format::Binary64 if flavor.is_native() => "reorder its operations",
        Format::Binary64 => "change its results",
        Format::DoubleSingle => "reduce it to f32 precision",
    };
    let immunity = match spec.immune {
        _ if spec.needs_fused_fma() => format!(
            "It is WRONG on a device whose `fma` rounds twice.\nRun the test from \
             `fp64-lab emit {} --startup-test` on each device, and use `fenced` where it fails.",
            flavor.name
        ),
        true => "It claims to hold under fast-math.".to_owned(),
        false => format!("It is NOT immune to fast-math: a compiler may silently {danger}."),
    };
    format!("{}: {}\nWritten by `fp64-lab emit`. {immunity}", flavor.name, spec.description)
}

/// The accuracy of the printed operations, if there are any.
pub(super) fn claims(flavor: &Flavor, is_printed: impl Fn(&str) -> bool) -> Option<String> {
    let spec = &flavor.spec;
    let claim = |(op, function): (&Op, &String)| {
        let bits = spec.bits.get(op).copied().unwrap_or(DEFAULT_BITS);
        let domain = spec.domain.get(op).map(|domain| format!(", for {domain}"));
        let absolute = spec.absolute.get(op).map(|term| format!(", give or take {term:e}"));
        format!("\n    {function}: {bits}{}", String::from_iter(domain.into_iter().chain(absolute)))
    };
    let is_listed = |(op, name): &(&Op, &String)| {
        (Op::BASIC.contains(op) || op.is_function()) && is_printed(name)
    };
    let claims: String = spec.ops.iter().filter(is_listed).map(claim).collect();
    let measure = match spec.relative_to {
        RelativeTo::Result => "",
        RelativeTo::Operands => ", which for a sum or difference is relative to |a| + |b|",
    };
    (!claims.is_empty()).then(|| format!("Bits of relative accuracy{measure}:{claims}"))
}

/// Paragraphs as a comment that every printed language takes.
pub(super) fn comment(paragraphs: &[String]) -> String {
    // A backslash would continue a comment in the C-like languages.
    let comment = |line: &str| {
        format!("// {}", line.replace(|c: char| c.is_control() || c == '\\', " "))
            .trim_end()
            .to_owned()
            + "\n"
    };
    paragraphs.join("\n\n").split(['\n', '\u{2028}', '\u{2029}']).map(comment).collect()
}

/// The warning for a library whose fences read anything but the fence texture.
fn fence_limit(flavor: &Flavor) -> Option<String> {
    let text = flavor.source.text();
    let reads_uniform = match FenceHome::find(text, FENCE_WORD) {
        Some((home, _)) => home == FenceHome::Uniform,
        // `--fence-word` leaves the function that read the resource.
        None => flavor.functions.iter().any(|one| one.name == format!("{FENCE_WORD}_words")),
    };
    reads_uniform.then(|| UNIFORM_WORD_LIMIT.to_owned())
}

fn binding_advice(
    flavor: &Flavor,
    backend: Option<Backend>,
    binding: Binding,
    is_printed: impl Fn(&str) -> bool,
) -> String {
    let Ok(resources) = flavor.resources() else {
        return "It reads values that your own code must declare or set.".to_owned();
    };
    let mut lines = Vec::new();
    let own = resources.iter().filter(|one| one.name != BLOCK && one.name != ARGUMENTS);
    for (index, Resource { name, kind, .. }) in (0..).zip(own.filter(|one| is_printed(&one.name))) {
        let is_texture = matches!(kind, ResourceKind::FloatTexel | ResourceKind::UintTexel);
        let object = if is_texture { "texture" } else { "buffer" };
        let register = if *kind == ResourceKind::Uniform { 'b' } else { 't' };
        lines.push(match (backend, binding) {
            (Some(Backend::Msl), _) => {
                format!("Bind a {object} for `{name}`, and pass it as the last argument of each function that takes it.")
            }
            (Some(Backend::Glsl), _) if is_texture => format!("Bind a texture to the sampler `{name}`."),
            (Some(Backend::Glsl), _) => format!("Bind a buffer to the uniform block `{name}_block`."),
            (Some(_), Binding::At(space, first)) => {
                format!("Bind `{name}` at register {register}{}, space {space}.", first + index)
            }
            (None, Binding::At(group, first)) => format!("Bind `{name}` at group {group}, binding {}.", first + index),
            (_, Binding::Auto) => format!("Bind `{name}`."),
        });
        let home = match kind {
            ResourceKind::UintTexel => Some(FenceHome::Texture),
            ResourceKind::Uniform => Some(FenceHome::Uniform),
            ResourceKind::Storage | ResourceKind::FloatTexel => None,
        };
        if name == FENCE_WORD {
            lines.push(home.map_or("It holds zeros.", FenceHome::how_to_bind).to_owned());
            lines.push("Never test what it holds: one comparison undoes every fence.".to_owned());
        }
    }
    if lines.is_empty() {
        return "It needs no bindings.".to_owned();
    }
    let own = flavor.spec.uniforms.0.iter().filter(|(path, _)| !path.starts_with(ARGUMENTS));
    let settings = own.map(|(path, values)| format!("Set {path} to {}.", listed(values)));
    lines.into_iter().chain(settings).collect::<Vec<_>>().join("\n")
}

fn listed(values: &[f64]) -> String {
    values.iter().map(f64::to_string).collect::<Vec<_>>().join(", ")
}
