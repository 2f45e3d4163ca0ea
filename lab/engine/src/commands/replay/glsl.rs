//! The job of a GLSL vertex shader's draws.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, bail};
use fp64_lab_capture::{Capture, Draw, Vertex};
use fp64_lab_glsl::{Block, Glsl, Precision, Storage, Type, Variable};
use fp64_lab_kernel::{Fault, Job, Kernel, Resource, TEXEL_WORDS};
use fp64_lab_source::{Edit, ShaderText};
use fp64_lab_translate::Global;

use super::glsl_samplers::Samplers;
use super::shader::{Functions, Request, Scalars, keep_position, read_fence_word};
use super::texels::{Texels, mode, only_texel};
use crate::commands::glsl_call::GlslCall;
use crate::lab::Lab;
use crate::lab::glsl::globals_of;

type Listed = Result<Vec<Global>, Fault>;

/// A whole vertex shader.
pub(super) struct GlslShader {
    pub glsl: Glsl,
    /// The resources of each kernel so far. Most draws share a kernel, and listing them takes a compile.
    globals: Mutex<HashMap<Kernel, Arc<OnceLock<Listed>>>>,
}

/// The functions and globals that `main` reaches.
fn reached(glsl: &Glsl) -> Vec<Range<usize>> {
    let main = glsl.main().map(|main| main.span.clone());
    glsl.uses().reached(main.into_iter().chain(glsl.initialisers()))
}

fn root(path: &str) -> &str {
    path.split(['.', '[']).next().unwrap_or(path)
}

fn vector(name: &str, words: [u32; 4]) -> impl Iterator<Item = (String, u32)> {
    ["x", "y", "z", "w"].into_iter().zip(words).map(move |(axis, x)| (format!("{name}.{axis}"), x))
}

/// A scalar's bits. What the browser found unused is not recorded, and is zero.
fn bits<'s>(scalars: impl IntoIterator<Item = &'s Scalars>, path: &str) -> u32 {
    // A kernel is ES 3.00, and has this after each name of ES 1.00 that has since been taken.
    let own = |x: &Scalars| x.get(path).or_else(|| x.get(&path.replacen("_100", "", 1))).copied();
    scalars.into_iter().find_map(own).unwrap_or(0)
}

fn attributes(vertex: &Vertex) -> Scalars {
    let own = vertex.attributes.iter().flat_map(|(name, value)| value.components(name));
    let indices = [("gl_VertexID", vertex.vertex), ("gl_InstanceID", vertex.instance)];
    own.chain(indices.map(|(name, index)| (name.to_owned(), index))).collect()
}

impl GlslShader {
    pub fn read(text: &ShaderText) -> Result<Self> {
        let glsl = Glsl::of(text)?;
        glsl.main().context("it has no `main`")?;
        Ok(Self { glsl, globals: Mutex::default() })
    }

    pub fn functions(&self) -> Functions {
        let reached = reached(&self.glsl);
        let own = self.glsl.functions.iter().filter(|function| reached.contains(&function.span));
        own.map(|function| (function.name.clone(), function.span.clone())).collect()
    }

    /// The sampler that can stay a real one, with its only texel.
    fn real_sampler(&self, capture: &Capture, draws: &[&Draw]) -> Option<(&str, [u32; 4])> {
        let glsl = &self.glsl;
        let unsigned = Type::Sampler("usampler2D".to_owned());
        let mut samplers = glsl.globals.iter().map(|x| &x.variable).filter(|x| x.ty == unsigned);
        samplers.find_map(|Variable { name, .. }| {
            let mut uses = (2..glsl.tokens.len()).filter(|at| glsl.token(*at) == name).skip(1);
            uses.all(|at| glsl.token(at - 2) == "texelFetch").then_some(())?;
            Some((name.as_str(), only_texel(capture, draws, name)?))
        })
    }

    pub fn job(&self, lab: &Lab, capture: &Capture, request: Request) -> Result<Job> {
        let Request { draws, shown, fences } = request;
        // Otherwise an attribute that was renamed in the file would be zero, and nothing would move.
        let recorded = shown.iter().flat_map(|draw| draw.vertices.first());
        let is_declared = |name: &&String| {
            self.glsl.globals.iter().any(|global| global.variable.name == root(name))
        };
        if let Some(name) = recorded.flat_map(|x| x.attributes.keys()).find(|x| !is_declared(x)) {
            bail!("the draw has an attribute `{name}`, which the shader does not declare");
        }
        let fenced =
            fences.map(|(fences, _)| self.glsl.edited(fences.edits.clone())).transpose()?;
        let glsl = fenced.as_ref().unwrap_or(&self.glsl);
        let real = self.real_sampler(capture, draws);
        let structures = glsl.structs.iter().map(|structure| structure.span.clone());
        let spans = Vec::from_iter(reached(glsl).into_iter().chain(structures));
        let (samplers, mut edits) = Samplers::replace(glsl, &spans, real.map(|(name, _)| name))?;
        let start = glsl.tokens[0].start;
        edits.insert(0, (start..start, samplers.structures()));
        let glsl = glsl.edited(edits)?;

        let texels = Texels::of(capture, draws);
        let uniforms = |draw: &&Draw| {
            let own = draw.uniforms.iter().flat_map(|(name, value)| value.components(name));
            let mut scalars = Scalars::from_iter(own);
            let declared = glsl.globals.iter().map(|global| &global.variable);
            let unbound = declared.filter(|x| samplers.is_type(&x.ty)).map(|x| &x.name);
            for name in draw.textures.keys().chain(unbound) {
                scalars.extend(vector(&format!("{name}.area"), texels.area(draw, name)));
                scalars.extend(vector(&format!("{name}.mode"), mode(draw.samplers.get(name))));
            }
            scalars.extend(real.iter().flat_map(|(name, texel)| vector(name, *texel)));
            scalars
        };
        let all = Vec::from_iter(draws.iter().map(uniforms));
        let differs =
            |(path, bits): &(&String, &u32)| all.iter().any(|x| x.get(*path) != Some(bits));
        let first = all.first().context("it has no draw")?;
        let added = all.iter().flat_map(Scalars::keys).filter(|path| !first.contains_key(*path));
        let varying = first.iter().filter(differs).map(|(path, _)| path).chain(added);
        let varying = BTreeSet::from_iter(varying.map(|path| root(path)));
        let glsl = glsl.edited(rehoused(&glsl, &varying, samplers.structures().len()))?;

        let (callable, prefix) = (glsl.with_main_as_function()?, glsl.prefix());
        let stage = callable.functions.last().context("it is empty")?;
        let (mut kernel, call) = GlslCall::kernel(&callable, stage)?;
        keep_position(&mut kernel, &call, &format!("{prefix}gl_Position"))?;
        let words = call.parameters.iter().flat_map(|(_, words)| words);
        let paths = Vec::from_iter(words.map(|word| word.path.replacen(&prefix, "", 1)));
        let mut lanes = Vec::new();
        for (draw, uniforms) in shown.iter().map(|draw| (draw, uniforms(draw))) {
            lanes.extend(draw.vertices.iter().map(attributes).map(|attributes| {
                Vec::from_iter(paths.iter().map(|path| bits([&attributes, &uniforms], path)))
            }));
        }
        if let Some((fences, word)) = fences {
            kernel.library.insert_str(0, &fences.first);
            kernel.helpers += &format!("uint {word};\n{}", fences.last);
            read_fence_word(&mut kernel, word);
        }
        if !samplers.is_empty() {
            samplers.supply(&mut kernel, &mut lanes, &texels.texels);
        }
        let slot = Arc::clone(
            self.globals
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(kernel.clone())
                .or_default(),
        );
        let globals = slot.get_or_init(|| globals_of(lab, &kernel, &kernel.library)).clone()?;
        kernel.resources = globals.iter().map(|x| resource(x, first)).collect::<Result<_>>()?;
        Ok(Job::new(kernel, lanes))
    }
}

fn resource(global: &Global, uniforms: &Scalars) -> Result<Resource> {
    let Global { name, binding, kind, bytes, slots, .. } = global;
    let Some(kind) = *kind else { bail!("the lab cannot supply `{name}`") };
    let mut words = vec![0; (*bytes as usize / 4).next_multiple_of(TEXEL_WORDS)];
    for slot in slots {
        words[slot.offset as usize / 4] = bits([uniforms], &slot.path);
    }
    Ok(Resource { name: name.clone(), binding: *binding, kind, words })
}

/// Whether Metal lays a type out unlike `std140`, so that `msl-llvm` cannot take it in a block.
fn is_padded(glsl: &Glsl, ty: &Type) -> bool {
    match ty {
        Type::Matrix { rows, .. } => *rows == 2,
        Type::Array(element, _) => {
            matches!(**element, Type::Scalar(_) | Type::Vector(_, 2)) || is_padded(glsl, element)
        }
        Type::Struct(name) => (glsl.structure(name))
            .is_some_and(|own| own.members.iter().any(|member| is_padded(glsl, &member.ty))),
        _ => false,
    }
}

/// The edits that make an attribute of each uniform that cannot stay one, and gather the plain ones.
///
/// Each run of loose uniforms takes a block in a kernel, and a stage may have as few as twelve.
/// `skipped` is the length of what must stay first.
fn rehoused(glsl: &Glsl, varying: &BTreeSet<&str>, skipped: usize) -> Vec<Edit> {
    let is_unfit =
        |Variable { ty, .. }: &Variable| glsl.words("", ty).is_ok() && is_padded(glsl, ty);
    let declare = |storage: &str, Variable { name, ty, precision, span }: &Variable| {
        let scalar =
            if matches!(ty.to_string().get(..1), Some("i" | "u")) { "int" } else { "float" };
        let precision = precision.or(glsl.default_precision(scalar, span.start));
        format!("{storage} {}; ", ty.declare(precision.unwrap_or(Precision::High), name))
    };
    let (reached, mut gathered, mut edits) = (reached(glsl), String::new(), Vec::new());
    for together in glsl.globals.chunk_by(|a, b| a.declaration == b.declaration) {
        let (span, variables) = (&together[0].declaration, together.iter().map(|x| &x.variable));
        if together[0].storage != Storage::Uniform || !reached.contains(span) {
            continue;
        }
        let is_plain =
            |x: &Variable| matches!(x.ty, Type::Scalar(_) | Type::Vector(..) | Type::Matrix { .. });
        if variables.clone().any(|x| varying.contains(&*x.name) || is_unfit(x)) {
            let keyword = (glsl.token_at(span.start)..).find(|at| glsl.token(*at) == "uniform");
            edits.extend(keyword.map(|at| (glsl.tokens[at].span(), "in".to_owned())));
        } else if variables.clone().all(is_plain) {
            gathered.extend(variables.map(|variable| declare("uniform", variable)));
            edits.push((span.clone(), String::new()));
        }
    }
    for Block { name, instance, members, span } in &glsl.blocks {
        let mut roots = members.iter().map(|member| instance.as_ref().unwrap_or(&member.name));
        if !roots.any(|root| varying.contains(&**root)) && !members.iter().any(is_unfit) {
            continue;
        }
        let each = |storage| String::from_iter(members.iter().map(|x| declare(storage, x)));
        edits.push((
            span.clone(),
            match instance {
                Some(instance) => {
                    format!("struct {name} {{ {} }}; in {name} {instance};", each(""))
                }
                None => each("in"),
            },
        ));
    }
    let start = glsl.tokens[0].start + skipped;
    edits.push((start..start, gathered));
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    edits
}
