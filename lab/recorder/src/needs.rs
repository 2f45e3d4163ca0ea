//! Finds in a program's text what must be recorded with its draws.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_capture::binding_key;
use fp64_lab_glsl::{Glsl, Kind, Options};
use fp64_lab_kernel::Stage;
use fp64_lab_source::{Defines, Source, is_word_character, wgsl_tokens};
use fp64_lab_translate::Shader;
use naga::{AddressSpace, Module};
use serde::Serialize;

/// What the script in the page is told about a program. `None` asks for all that is bound.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Needs {
    /// The names, or WGSL bindings, that the vertex stage reaches.
    vertex: Option<BTreeSet<String>>,
    /// How many bytes of each WGSL buffer any stage reaches.
    buffer_bytes: Option<BTreeMap<String, u32>>,
    /// What GLSL calls each uniform block that has a name of its own.
    instances: BTreeMap<String, String>,
}

fn read_glsl(text: &str, stage: Stage) -> Option<Glsl> {
    let options = Options { defines: &Defines::default(), include: &[], stage: Some(stage) };
    // A page's shader must not make the lab open a file.
    let has_include =
        text.lines().any(|line| line.replace([' ', '\t'], "").starts_with("#include"));
    Glsl::read(&Source::from_text("shader", Some(text).filter(|_| !has_include)?), &options).ok()
}

pub(crate) fn of_glsl(vertex_text: &str, fragment_text: &str) -> Needs {
    let vertex = read_glsl(vertex_text, Stage::Vertex);
    let fragment = read_glsl(fragment_text, Stage::Fragment);
    let blocks = fragment.iter().chain(&vertex).flat_map(|glsl| &glsl.blocks);
    let instances = blocks.filter_map(|block| Some((block.name.clone(), block.instance.clone()?)));
    let names = match &vertex {
        Some(glsl) => {
            let roots =
                glsl.main().map(|main| main.span.clone()).into_iter().chain(glsl.initialisers());
            let spans = glsl.uses().reached(roots).into_iter();
            let tokens = spans
                .flat_map(|span| &glsl.tokens[glsl.token_at(span.start)..glsl.token_at(span.end)]);
            let words = tokens.filter(|token| token.kind == Kind::Word);
            words.map(|token| token.text(glsl.text()).to_owned()).collect()
        }
        None => vertex_text.split(|c| !is_word_character(c)).map(str::to_owned).collect(),
    };
    Needs { vertex: Some(names), buffer_bytes: None, instances: instances.collect() }
}

/// The resources of a module, each with its size. An array of run-time length has no bound.
fn resources(module: &Module) -> impl Iterator<Item = (String, u32)> {
    module.global_variables.iter().filter_map(|(_, global)| {
        let inner = &module.types[global.ty].inner;
        let is_sized =
            global.space != AddressSpace::Handle && !inner.is_dynamically_sized(&module.types);
        let bytes = is_sized.then(|| inner.try_size(module.to_ctx())).flatten();
        global.binding.map(|at| (binding_key(at.group, at.binding), bytes.unwrap_or(u32::MAX)))
    })
}

/// Each stage is a text and an entry point, and the vertex stage is first.
pub(crate) fn of_wgsl(stages: &[(&str, &str)]) -> Needs {
    let reached = |(text, entry_point): &(&str, &str)| {
        Some(Vec::from_iter(resources(Shader::parse(text).ok()?.module(entry_point).ok()?)))
    };
    let reached = Vec::from_iter(stages.iter().map(reached));
    let Some(Some(by_vertex)) = reached.first() else { return Needs::default() };
    let mut sizes = BTreeMap::new();
    for (key, bytes) in reached.iter().flatten().flatten() {
        let size = sizes.entry(key.clone()).or_default();
        *size = u32::max(*size, *bytes);
    }
    let vertex = Some(by_vertex.iter().map(|(key, _)| key.clone()).collect());
    Needs { vertex, buffer_bytes: Some(sizes), instances: BTreeMap::new() }
}

/// The entry point that a pipeline gets when it names none: the module's only one of that stage.
pub(crate) fn only_entry_point(wgsl: &str, stage: Stage) -> String {
    let words = Vec::from_iter(wgsl_tokens(wgsl).map(|(_, word)| word));
    let marked = words.windows(2).position(|pair| pair == ["@", &stage.to_string()]);
    let mut after = words[marked.unwrap_or(0)..].iter().skip_while(|word| **word != "fn");
    after.nth(1).map_or("main", |name| name).to_owned()
}
