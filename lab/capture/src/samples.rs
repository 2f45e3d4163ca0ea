//! A shader's real inputs, by the names of their scalars.

use std::collections::BTreeMap;

use fp64_lab_translate::{Global, Scalar as WgslScalar, Shader};
use naga::{Binding, Module, TypeInner};

use crate::{Capture, Draw, Entry, Scalar, Texels, Value, Vertex, binding_key};

/// The most rows for one shader.
const MAX_ROWS: usize = 256;

/// The inputs of one run of a shader, by paths such as `project.center.x`. Each number is exact.
pub type Row = BTreeMap<String, f64>;

impl Capture {
    /// Inputs that the shader in `file` really had, spread over its draws and their vertices.
    ///
    /// A row holds a draw's uniforms and, for a vertex shader, one vertex. A texture of one texel is
    /// named like a vector. WGSL that naga refuses has no names, and so no rows.
    pub fn samples(&self, file: &str) -> Vec<Row> {
        let Some(text) = self.shaders.get(file) else { return Vec::new() };
        let wgsl = match file.ends_with(".wgsl").then(|| Shader::parse(text)) {
            Some(Err(_)) => return Vec::new(),
            parsed => parsed.and_then(Result::ok),
        };
        let draws = Vec::from_iter(self.draws.iter().filter_map(|draw| {
            let program = self.program(&draw.program)?;
            let entries = Vec::from_iter(program.entries().filter(|entry| entry.file == file));
            let vertex = program.vertex.as_ref().filter(|entry| entry.file == file);
            (!entries.is_empty()).then_some((draw, entries, vertex))
        }));
        let mut rows = Vec::new();
        for (draw, entries, vertex_stage) in spread(&draws, MAX_ROWS) {
            let shared = match &wgsl {
                Some(shader) => self.wgsl_resources(draw, shader, entries),
                None => self.glsl_uniforms(draw),
            };
            let Some(entry) = vertex_stage else {
                rows.push(shared);
                continue;
            };
            rows.extend(spread(&draw.vertices, (MAX_ROWS / draws.len()).max(1)).map(|vertex| {
                let mut row = shared.clone();
                row.extend(match &wgsl {
                    Some(shader) => wgsl_attributes(vertex, shader.whole_module(), entry),
                    None => glsl_attributes(vertex),
                });
                row
            }));
        }
        rows.dedup();
        rows
    }

    fn only_texel(&self, draw: &Draw, key: &str) -> Option<Value> {
        let texture = self.textures.get(*draw.textures.get(key)?).filter(|it| it.size == [1; 3])?;
        let scalar = match texture.texels {
            Texels::Rgba8unorm | Texels::Rgba32float => Scalar::Float,
            Texels::Rgba32sint => Scalar::Int,
            Texels::Rgba32uint => Scalar::Uint,
        };
        Some(Value { scalar, columns: 1, bits: texture.texel([0; 3])?.into() })
    }

    fn glsl_uniforms(&self, draw: &Draw) -> Row {
        let mut row: Row = draw.uniforms.iter().flat_map(|(name, it)| numbers(name, it)).collect();
        for name in draw.textures.keys() {
            row.extend(self.only_texel(draw, name).iter().flat_map(|texel| numbers(name, texel)));
        }
        row
    }

    fn wgsl_resources(&self, draw: &Draw, shader: &Shader, entries: &[&Entry]) -> Row {
        let key = |global: &Global| {
            let mut declared = shader.whole_module().global_variables.iter();
            let (_, found) = declared.find(|(_, it)| it.name.as_ref() == Some(&global.name))?;
            found.binding.map(|at| binding_key(at.group, at.binding))
        };
        let mut row = Row::new();
        let globals = entries.iter().flat_map(|entry| shader.globals(&entry.entry_point));
        for global in globals.flatten() {
            let Some(key) = key(&global) else { continue };
            let texel = self.only_texel(draw, &key).map(|texel| texel.bits);
            let Some(words) = draw.buffers.get(&key).map(|words| &words.0).or(texel.as_ref())
            else {
                continue;
            };
            row.extend(global.slots.into_iter().filter_map(|slot| {
                let scalar = match slot.scalar {
                    WgslScalar::F32 => Scalar::Float,
                    WgslScalar::I32 => Scalar::Int,
                    WgslScalar::U32 | WgslScalar::Bool => Scalar::Uint,
                    WgslScalar::F64 => return None,
                };
                Some((slot.path, scalar.number(*words.get(slot.offset as usize / 4)?)))
            }));
        }
        row
    }
}

/// At most `most` of some items, at even steps.
fn spread<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    let count = items.len().min(most);
    (0..count).map(move |step| &items[step * items.len() / count])
}

fn numbers<'v>(name: &'v str, value: &'v Value) -> impl Iterator<Item = (String, f64)> + 'v {
    value.components(name).map(|(path, bits)| (path, value.scalar.number(bits)))
}

fn glsl_attributes(vertex: &Vertex) -> Row {
    let indices = [("gl_VertexID", vertex.vertex), ("gl_InstanceID", vertex.instance)];
    let attributes = vertex.attributes.iter().flat_map(|(name, value)| numbers(name, value));
    attributes.chain(indices.map(|(name, index)| (name.to_owned(), index.into()))).collect()
}

fn wgsl_attributes(vertex: &Vertex, module: &Module, entry: &Entry) -> Row {
    let functions = module.entry_points.iter().filter(|point| point.name == entry.entry_point);
    let mut inputs = Vec::new();
    for argument in functions.flat_map(|point| &point.function.arguments) {
        let name = argument.name.clone().unwrap_or_default();
        match &module.types[argument.ty].inner {
            TypeInner::Struct { members, .. } => inputs.extend(members.iter().map(|member| {
                let path = format!("{name}.{}", member.name.as_deref().unwrap_or_default());
                (path, member.ty, &member.binding)
            })),
            _ => inputs.push((name, argument.ty, &argument.binding)),
        }
    }
    let mut row = Row::new();
    for (path, ty, binding) in inputs {
        match binding {
            Some(Binding::BuiltIn(naga::BuiltIn::VertexIndex)) => {
                row.insert(path, vertex.vertex.into());
            }
            Some(Binding::BuiltIn(naga::BuiltIn::InstanceIndex)) => {
                row.insert(path, vertex.instance.into());
            }
            Some(Binding::Location { location, .. }) => {
                let Some(mut value) = vertex.attributes.get(&location.to_string()).cloned() else {
                    continue;
                };
                value.bits.truncate(match module.types[ty].inner {
                    TypeInner::Vector { size, .. } => size as usize,
                    _ => 1,
                });
                row.extend(numbers(&path, &value));
            }
            _ => {}
        }
    }
    row
}
