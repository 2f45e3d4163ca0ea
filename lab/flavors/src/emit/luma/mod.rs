//! Prints a flavor as the source of one of luma.gl's shader modules.
//!
//! A module declares luma.gl's names and no other public one. Each has its own copy of whatever
//! else it needs from the flavor, under private names, so either module works beside luma.gl's
//! other one. The copies cost nothing, since compilers inline every call.

mod interface;

use std::collections::BTreeSet;

use fp64_lab_call::{FENCE_WORD, FenceHome, located};
use fp64_lab_kernel::{Backend, Language};
use fp64_lab_probes::Format;
use fp64_lab_source::{Diagnostic, Source};
use fp64_lab_translate::Shader;

pub use self::interface::{Module, Version};
use super::fence_word::{LUMA_DECLARATION, LUMA_NAMES, with_lumas_block};
use super::names::{Renaming, reached_from, renamed};
use super::outline::{Grammar, Outline};
use super::{Binding, header, spaced, translated};
use crate::arguments::own_length;
use crate::{Flavor, Layout};

/// The start of an adapter's name.
const ADAPTER: &str = "luma_";

/// The source of `module`, in WGSL or else as `backend` spells it.
pub fn module(
    flavor: &Flavor,
    version: Version,
    module: Module,
    backend: Option<Backend>,
    binding: Binding,
) -> Result<String, Diagnostic> {
    let language = match backend {
        None => Language::Wgsl,
        Some(Backend::Glsl) => Language::Glsl,
        Some(_) => return Err(Diagnostic::new("luma.gl's modules are in wgsl and glsl only")),
    };
    let names = module.names(version, language);
    let mut shared = LUMA_NAMES.to_vec();
    let has_texture = FenceHome::find(flavor.source.text(), FENCE_WORD).is_some();
    shared.extend(has_texture.then_some(FENCE_WORD));
    let roots = [names.as_slice(), &shared].concat();

    let source = with_interface(flavor, module, language, &names, &shared)?;
    let numbered = source.with_bindings_from(0);
    Shader::parse(numbered.text()).map_err(|error| {
        let mut error = located(&numbered)(error);
        error.message = unfit(flavor, module, &error.message).message;
        error
    })?;
    let (code, grammar) = match (language, binding) {
        (Language::Glsl, _) => {
            let code = translated::library(&numbered, Backend::Glsl, Some(&roots))?;
            // No function reads what a pointer parameter held before the call.
            (with_lumas_block(code).replace(" inout ", " out "), Grammar::C)
        }
        (Language::Wgsl, Binding::At(group, first)) => {
            (spaced(source.with_bindings(group, Some(first)).text()), Grammar::Wgsl)
        }
        (Language::Wgsl, Binding::Auto) => {
            (spaced(source.with_bindings(0, None).text()), Grammar::Wgsl)
        }
    };
    let code = match module {
        Module::Arithmetic => code,
        Module::Functions => without(&code, grammar, &[&shared[..], &["fp64"]].concat()),
    };
    let mut paragraphs = vec![header::title(flavor), usage(version, module, language)];
    paragraphs.extend(header::claims(flavor, |name| names.contains(&name)));
    paragraphs.push(if has_texture { TEXTURE } else { NO_BINDING }.to_owned());
    let reads_uniform = flavor.globals()?.iter().any(|one| LUMA_NAMES.contains(&one.name.as_str()));
    paragraphs.extend(reads_uniform.then(|| UNIFORM_LIMIT.to_owned()));
    Ok(format!("{}\n{}\n", header::comment(&paragraphs), code.trim()))
}

const NO_BINDING: &str = "\
It needs only the uniform that luma.gl binds, and is the same under all of luma.gl's defines.";

const UNIFORM_LIMIT: &str = "\
A driver may write that uniform's value into the shader, which leaves f32 precision. Mesa does so
for a condition that is made only of uniforms, as a test of `log_fp64(view.zoom)` would be. Run
`fp64-lab audit` on your shader. `--fence-in texture` prints modules with no such limit.";

const TEXTURE: &str = "\
Print both modules with the same fence, and give each model that has them one more binding:
    model.setBindings({ fp64_fence: device.createTexture({ format: \"rgba32uint\",
        width: 1, height: 1, sampler: { minFilter: \"nearest\", magFilter: \"nearest\" } }) });";

fn usage(version: Version, module: Module, language: Language) -> String {
    let fields = match (language, module) {
        (Language::Wgsl, _) => format!("{module}.source"),
        (Language::Glsl, Module::Arithmetic) => format!("{module}.vs = {module}.fs"),
        (Language::Glsl, Module::Functions) => format!("{module}.vs"),
    };
    let package = version.package();
    format!(
        "This text replaces the source of the module `{module}` of {version}.
Set it before any model is made:
    import {{ {module} }} from \"{package}\";
    {fields} = text;"
    )
}

fn unfit(flavor: &Flavor, module: Module, why: &str) -> Diagnostic {
    let name = &flavor.name;
    Diagnostic::new(format!(
        "flavor `{name}` cannot be luma.gl's `{module}`, as `fenced` and `integer` can: {why}"
    ))
}

/// WGSL that declares `names` and `shared`, and otherwise only private names.
fn with_interface(
    flavor: &Flavor,
    module: Module,
    language: Language,
    names: &[&str],
    shared: &[&str],
) -> Result<Source, Diagnostic> {
    let spec = &flavor.spec;
    let has_pairs = spec.format == Format::DoubleSingle && spec.layout == Layout::HiLo;
    if flavor.language != Language::Wgsl || !has_pairs || !spec.arguments.0.is_empty() {
        return Err(unfit(flavor, module, "it must be WGSL on pairs of f32, high then low"));
    }
    if let Some(own) = flavor.globals()?.iter().find(|one| !shared.contains(&one.name.as_str())) {
        return Err(unfit(flavor, module, &format!("luma.gl does not bind its `{}`", own.name)));
    }
    let own = flavor.source.slice(0..own_length(flavor.source.text()));
    let mut source = Source::from_text("luma.gl", LUMA_DECLARATION);
    let adapters = interface::adapters(flavor, language);
    let mut replaced: Vec<&str> = Outline::of(&adapters, Grammar::Wgsl).names().collect();
    replaced.extend(LUMA_NAMES);
    let text = without(own.text(), Grammar::Wgsl, &replaced);
    source.append(&Source::from_text(&flavor.name, format!("\n{}\n\n", text.trim())));
    source.append(&Source::from_text("luma.gl", &adapters));

    let outline = Outline::of(source.text(), Grammar::Wgsl);
    let declared: BTreeSet<&str> = outline.names().collect();
    let mut renaming: Renaming = shared.iter().map(|&name| (name.into(), name.into())).collect();
    for &name in names {
        let candidates = [format!("{ADAPTER}{name}"), name.to_owned()];
        let found = candidates.into_iter().find(|one| declared.contains(one.as_str()));
        let found = found.ok_or_else(|| unfit(flavor, module, &format!("it lacks `{name}`")))?;
        renaming.insert(found, name.to_owned());
    }
    let roots: Vec<String> = renaming.keys().cloned().collect();
    let mut taken: BTreeSet<String> = outline.words().map(|(_, word)| word.to_owned()).collect();
    for name in declared.into_iter().filter(|name| !roots.iter().any(|root| root == name)) {
        let mut new = private(name, module.namespace());
        while !taken.insert(new.clone()) {
            new += "_own";
        }
        renaming.insert(name.to_owned(), new);
    }
    let roots: Vec<&str> = roots.iter().map(String::as_str).collect();
    Ok(renamed(&reached_from(&source, Grammar::Wgsl, &roots), Grammar::Wgsl, &renaming))
}

/// The name in a namespace: `fp64_pin` may become `fp64_arith_pin`, and `FP64_SIGN` `FP64_ARITH_SIGN`.
fn private(name: &str, namespace: &str) -> String {
    if let Some(rest) = name.strip_prefix("FP64_") {
        format!("FP64_{}_{rest}", namespace.to_uppercase())
    } else if let Some(rest) = name.strip_prefix("Fp64") {
        format!("Fp64{namespace}{rest}")
    } else {
        let rest = name.strip_prefix("fp64_").or(name.strip_prefix(ADAPTER)).unwrap_or(name);
        format!("fp64_{}_{}", namespace.to_lowercase(), rest.trim_start_matches('_'))
    }
}

/// The code without the declarations of `names`.
fn without(code: &str, grammar: Grammar, names: &[&str]) -> String {
    let declarations = Outline::of(code, grammar).declarations;
    let kept = declarations.iter().filter(|one| !one.names.iter().any(|name| names.contains(name)));
    kept.map(|one| &code[one.span.clone()]).collect()
}
