//! The job of a WGSL vertex shader's draws.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use fp64_lab_call::{Caller, located, parse_kernel};
use fp64_lab_capture::{Capture, Draw, Entry, Vertex, binding_key};
use fp64_lab_kernel::{Job, Kernel, OUTPUT_BINDING, Resource, ResourceKind, Stage, TEXEL_WORDS};
use fp64_lab_source::{Defines, Source, enabled_extensions};
use fp64_lab_translate::{Global, Shader};
use naga::{AddressSpace, Binding, BuiltIn, Handle, Module, Type, TypeInner};

use super::shader::{Functions, Request, keep_position, read_fence_word};
use super::texels::{Texels, mode, only_texel};
use super::wgsl_text::Tokens;

/// A vertex shader, without the rest of its module.
pub(super) struct WgslShader {
    pub source: Source,
    /// What naga's SPIR-V writer would panic on.
    pub spirv_defect: Option<String>,
    entry_point: String,
    /// What fills each of its parameters' scalars, in order.
    inputs: Vec<Input>,
    /// The path of the position in its result.
    position: String,
    resources: Vec<Bound>,
}

/// One scalar that a vertex shader takes.
struct Input {
    name: String,
    binding: Binding,
    component: usize,
}

/// A resource that the shader reaches.
struct Bound {
    global: Global,
    /// Its key in a draw.
    key: String,
    space: AddressSpace,
    is_sampler: bool,
}

/// Each value in a parameter or a result that has a binding, with its path and its components.
fn bound_values(
    module: &Module,
    name: &str,
    (ty, binding): (Handle<Type>, &Option<Binding>),
) -> Vec<(String, Binding, usize)> {
    match (binding, &module.types[ty].inner) {
        (Some(binding), TypeInner::Vector { size, .. }) => {
            vec![(name.to_owned(), binding.clone(), *size as usize)]
        }
        (Some(binding), _) => vec![(name.to_owned(), binding.clone(), 1)],
        (None, TypeInner::Struct { members, .. }) => Vec::from_iter(members.iter().flat_map(|x| {
            let path = format!("{name}.{}", x.name.as_deref().unwrap_or_default());
            bound_values(module, &path, (x.ty, &x.binding))
        })),
        (None, _) => Vec::new(),
    }
}

impl Input {
    fn word(&self, vertex: &Vertex) -> Result<u32> {
        let recorded = match self.binding {
            Binding::BuiltIn(BuiltIn::VertexIndex) => Some(vertex.vertex),
            Binding::BuiltIn(BuiltIn::InstanceIndex) => Some(vertex.instance),
            Binding::BuiltIn(_) => None,
            Binding::Location { location, .. } => (vertex.attributes.get(&location.to_string()))
                .and_then(|value| value.bits.get(self.component).copied()),
        };
        recorded.with_context(|| format!("the capture has no value for `{}`", self.name))
    }
}

impl Bound {
    /// The words that a draw gives it. A buffer that `harden` added after the recording has zeros.
    fn words(&self, draw: &Draw, texels: &Texels) -> Vec<u32> {
        let mut words = match self.space {
            AddressSpace::Handle if self.is_sampler => mode(draw.samplers.get(&self.key)).into(),
            AddressSpace::Handle => texels.area(draw, &self.key).into(),
            _ => draw.buffers.get(&self.key).map(|words| words.0.clone()).unwrap_or_default(),
        };
        let least = self.global.bytes as usize / 4;
        let length = match self.space {
            AddressSpace::Uniform => least,
            _ => words.len().max(least.min(fp64_lab_capture::MAX_BYTES / 4)),
        };
        if self.space != AddressSpace::Handle {
            words.resize(length.next_multiple_of(TEXEL_WORDS), 0);
        }
        words
    }

    /// The path of each scalar that is read, with its type and its place among those words.
    fn scalars(&self) -> Vec<(String, String, usize)> {
        let name = &self.global.name;
        if self.space == AddressSpace::Handle {
            return (0..TEXEL_WORDS)
                .map(|at| (format!("{name}[{at}]"), "i32".into(), at))
                .collect();
        }
        let read = self.global.slots.iter().filter(|slot| slot.read);
        read.map(|x| (x.path.clone(), x.scalar.to_string(), x.offset as usize / 4)).collect()
    }
}

impl WgslShader {
    pub fn read(whole: &Source, entry: &Entry) -> Result<Self> {
        let source = whole.replaced(Tokens::new(whole.text()).only(entry));
        let shader = Shader::parse(source.text()).map_err(located(&source))?;
        let module = shader.module(&entry.entry_point).map_err(located(&source))?;
        let function = &module.entry_points.first().context("it has no entry point")?.function;
        let taken = function.arguments.iter().flat_map(|argument| {
            let name = argument.name.as_deref().unwrap_or_default();
            bound_values(module, name, (argument.ty, &argument.binding))
        });
        let inputs = taken.flat_map(|(name, binding, components)| {
            (0..components).map(move |component| Input {
                name: name.clone(),
                binding: binding.clone(),
                component,
            })
        });
        let given = function.result.iter();
        let mut given = given.flat_map(|x| bound_values(module, "result", (x.ty, &x.binding)));
        let position = given.find(|x| matches!(x.1, Binding::BuiltIn(BuiltIn::Position { .. })));

        let mut resources = Vec::new();
        let mut globals = shader.globals(&entry.entry_point).map_err(located(&source))?.into_iter();
        for (_, variable) in module.global_variables.iter() {
            ensure!(variable.space != AddressSpace::Immediate, "a capture has no immediates");
            let Some(at) = &variable.binding else { continue };
            resources.extend(globals.next().map(|global| Bound {
                global,
                key: binding_key(at.group, at.binding),
                space: variable.space,
                is_sampler: matches!(module.types[variable.ty].inner, TypeInner::Sampler { .. }),
            }));
        }
        Ok(Self {
            spirv_defect: shader
                .defects(Some(&entry.entry_point))
                .first()
                .map(|x| x.kind.to_string()),
            entry_point: entry.entry_point.clone(),
            inputs: inputs.collect(),
            position: position.context("it gives no position")?.0,
            resources,
            source,
        })
    }

    pub fn functions(&self) -> Functions {
        let tokens = Tokens::new(self.source.text());
        let functions = tokens.declarations().into_iter().filter(|one| one.keyword == "fn");
        functions.map(|one| (one.name.to_owned(), tokens.span(one.tokens))).collect()
    }

    pub fn attribute_name(&self, key: &str) -> Option<String> {
        let is_it = |input: &&Input| matches!(input.binding, Binding::Location { location, .. } if location.to_string() == key);
        self.inputs.iter().find(is_it).map(|input| input.name.clone())
    }

    pub fn job(&self, capture: &Capture, request: Request) -> Result<Job> {
        let Request { draws, shown, fences } = request;
        let mut source = self.source.replaced(fences.iter().flat_map(|x| x.0.edits.clone()));
        let (tokens, texels) = (Tokens::new(source.text()), Texels::of(capture, draws));
        let declared = BTreeMap::from_iter(tokens.declarations().into_iter().map(|x| (x.name, x)));
        let first = *draws.first().context("it has no draw")?;
        let real_texture = self.resources.iter().find_map(|Bound { global, key, .. }| {
            let is_loaded = tokens.is_only_loaded(declared.get(&*global.name)?);
            (global.kind == Some(ResourceKind::UintTexel) && is_loaded).then_some(())?;
            Some((&*global.name, only_texel(capture, draws, key)?))
        });
        let (prefix, kept) =
            (Kernel::over(source.text()).prefix, real_texture.map(|(name, _)| name));
        let mut edits = [tokens.without_stage(), tokens.without_textures(&prefix, kept)?].concat();

        // What stays a resource, and what each vertex carries instead.
        let (mut contents, mut carried) = (BTreeMap::new(), Vec::new());
        for bound in &self.resources {
            let (name, words) = (&bound.global.name, bound.words(first, &texels));
            let is_same = || draws.iter().all(|draw| bound.words(draw, &texels) == words);
            let resource = match bound.space {
                _ if kept == Some(name) => {
                    real_texture.map(|x| (ResourceKind::UintTexel, x.1.into()))
                }
                AddressSpace::Uniform => is_same().then(|| (ResourceKind::Uniform, words.clone())),
                AddressSpace::Storage { .. } => {
                    ensure!(is_same(), "its draws have different storage buffers");
                    Some((ResourceKind::Storage, words.clone()))
                }
                _ => None,
            };
            if let Some(resource) = resource {
                contents.insert(name.clone(), resource);
                continue;
            }
            ensure!(
                !enabled_extensions(source.text()).contains(&"f16"),
                "a lane cannot hold `f16`"
            );
            let declaration = declared.get(&**name).context("a resource is not declared")?;
            let head = tokens.span(declaration.tokens.start..declaration.name_at);
            edits.push((head, "var<private> ".to_owned()));
            carried.push((bound, bound.scalars()));
        }
        let mut added = String::new();
        if carried.iter().any(|(bound, _)| bound.space == AddressSpace::Handle) {
            let name = format!("{prefix}texels");
            let ty = format!("array<vec4<u32>, {}>", texels.texels.len());
            _ = writeln!(added, "@group(0) @binding(0) var<storage, read> {name}: {ty};");
            added += &include_str!("sampling.wgsl").replace('$', &prefix);
            contents.insert(name, (ResourceKind::Storage, texels.texels.as_flattened().into()));
        }
        if let Some((fences, word)) = fences {
            _ = writeln!(added, "var<private> {word}: u32;\n{}", fences.last);
        }
        edits.sort_by_key(|(span, _)| (span.start, span.end));
        source = source.replaced(edits);
        source.append(&Source::from_text("<replay>", added));

        let mut caller = Caller::new(&source, &Defines::default())?;
        let call = caller.add(&self.entry_point)?;
        let Caller { mut kernel, source, .. } = caller;
        keep_position(&mut kernel, &call, &self.position)?;
        let mut statements = String::new();
        for (path, ty, _) in carried.iter().flat_map(|(_, scalars)| scalars) {
            _ = writeln!(
                statements,
                "    {path} = bitcast<{ty}>({});",
                kernel.input(kernel.input_words)
            );
            kernel.input_words += 1;
        }
        kernel.body.insert_str(0, &statements);
        fences.inspect(|(_, word)| read_fence_word(&mut kernel, word));
        kernel.resources = resources(&kernel, &source, contents)?;

        let mut lanes = Vec::new();
        for draw in shown {
            let shared = Vec::from_iter(carried.iter().flat_map(|(bound, scalars)| {
                let words = bound.words(draw, &texels);
                scalars.iter().map(move |(.., at)| words[*at])
            }));
            for vertex in &draw.vertices {
                let own = self.inputs.iter().map(|input| input.word(vertex));
                lanes.push(own.chain(shared.iter().copied().map(Ok)).collect::<Result<Vec<_>>>()?);
            }
        }
        Ok(Job::new(kernel, lanes))
    }
}

/// The resources that a kernel reaches, under the numbers that they have in it.
fn resources(
    kernel: &Kernel,
    source: &Source,
    mut contents: BTreeMap<String, (ResourceKind, Vec<u32>)>,
) -> Result<Vec<Resource>> {
    let shader = parse_kernel(kernel, source)?;
    let globals = shader.globals(&kernel.entry_point(Stage::Compute)).map_err(located(source))?;
    let own = globals.into_iter().filter(|global| global.binding > OUTPUT_BINDING);
    let resource = |Global { name, binding, .. }| match contents.remove(&name) {
        Some((kind, words)) => Ok(Resource { name, binding, kind, words }),
        None => bail!("the lab cannot supply `{name}`"),
    };
    own.map(resource).collect()
}
