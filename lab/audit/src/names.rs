//! The author's names for a program's inputs.

use fp64_lab_evaluator::ir::{
    Address, Extent, Input, Op, Program, ResourceClass, ResourceId, Type, Value,
};
use fp64_lab_kernel::{INPUT_BINDING, TEXEL_WORDS};
use rustc_hash::FxHashMap;

use crate::trace::Port;

const CHANNELS: [&str; TEXEL_WORDS] = ["r", "g", "b", "a"];

/// Names the inputs of one program.
pub struct Names<'p> {
    program: &'p Program,
    parameters: &'p [String],
    /// The results of samples and derivatives, which the tracer makes up.
    results: FxHashMap<Value, String>,
}

impl<'p> Names<'p> {
    /// `parameters` names each word of the arguments.
    pub fn new(program: &'p Program, parameters: &'p [String]) -> Self {
        let (mut results, mut uses) = (FxHashMap::default(), FxHashMap::<String, usize>::default());
        let mut current: Option<(Value, String, usize)> = None;
        for (value, operation) in program.operations().filter(|(_, x)| x.ty != Type::Void) {
            let Op::Opaque(opaque) = &operation.op else { continue };
            let &[effect] = &opaque.operands[..] else { continue };
            if current.as_ref().is_none_or(|(last, ..)| *last != effect) {
                current = stem(program, effect).map(|stem| {
                    let count = uses.entry(stem.clone()).or_default();
                    *count += 1;
                    (effect, if *count == 1 { stem } else { format!("{stem}@{count}") }, 0)
                });
            }
            if let Some((_, stem, channel)) = &mut current {
                results.extend(CHANNELS.get(*channel).map(|x| (value, format!("{stem}.{x}"))));
                *channel += 1;
            }
        }
        Self { program, parameters, results }
    }

    /// The author's name for an input, or else its number. Padding has neither.
    pub fn of(&self, port: Port, reader: Value) -> Option<String> {
        let own = match port {
            Port::Memory(..) if self.argument(port).is_some() => None,
            Port::Memory(image, word) if self.program[image].class == ResourceClass::Handle => {
                let (texel, channel) = (word as usize / TEXEL_WORDS, word as usize % TEXEL_WORDS);
                Some(format!("{}[{texel}].{}", self.resource(image), CHANNELS[channel]))
            }
            Port::Memory(resource, word) => self.program[resource].word_name(word),
            Port::Extent(..) => None,
            _ => (self.results.get(&reader).cloned())
                .or_else(|| self.program.input_name(reader).map(str::to_owned)),
        };
        // glslang leaves an unused `/*name*/` where it takes a sampler out of a structure.
        own.or_else(|| self.number(port)).filter(|name| !name.ends_with("*/"))
    }

    /// The name of what an operation reads, with zero for any computed index.
    pub fn of_reader(&self, reader: Value) -> Option<String> {
        match self.program[reader].op {
            Op::Load(at) => self.of(Port::Memory(at.buffer, at.offset), reader),
            Op::Fetch { image, channel, .. } => {
                self.of(Port::Memory(image, channel.into()), reader)
            }
            Op::Extent(resource, extent) => self.of(Port::Extent(resource, extent as u8), reader),
            Op::Input(Input::FragCoord(_) | Input::InvocationId(_)) | Op::Opaque(_) => {
                let declared = || self.program.input_name(reader).map(str::to_owned);
                self.results.get(&reader).cloned().or_else(declared)
            }
            _ => None,
        }
    }

    /// The operations that read an entry of a matrix, and whether each is on the diagonal.
    ///
    /// Its name is that of an array of vectors, of which a program seldom reads so many.
    pub fn matrix_entries(&self) -> FxHashMap<Value, bool> {
        let mut matrices: FxHashMap<String, Vec<(Value, usize, usize)>> = FxHashMap::default();
        let place = |name: &str| {
            let (matrix, entry) = name.rsplit_once('[')?;
            let (column, row) = entry.split_once("].")?;
            let column = column.parse().ok().filter(|&column: &usize| column < 4)?;
            Some((matrix.to_owned(), column, ["x", "y", "z", "w"].iter().position(|x| *x == row)?))
        };
        for (value, operation) in self.program.operations() {
            if let Op::Load(Address { index: None, .. }) = operation.op
                && let Some((matrix, column, row)) =
                    self.of_reader(value).as_deref().and_then(place)
            {
                matrices.entry(matrix).or_default().push((value, column, row));
            }
        }
        let is_square = |entries: &Vec<(Value, usize, usize)>| {
            entries.len() >= 4 && entries.iter().any(|entry| entry.1 != entries[0].1)
        };
        let entries = matrices.into_values().filter(is_square).flatten();
        entries.map(|(value, column, row)| (value, column == row)).collect()
    }

    /// A parameter's name, or another input's number.
    pub fn number(&self, port: Port) -> Option<String> {
        if let Some(word) = self.argument(port) {
            return self.parameters.get(word).cloned();
        }
        Some(match port {
            Port::Memory(resource, word) => format!("{}[{word}]", self.resource(resource)),
            Port::Extent(resource, extent) => {
                let measures = [
                    (Extent::Words, "words"),
                    (Extent::Width, "width"),
                    (Extent::Height, "height"),
                    (Extent::Levels, "levels"),
                ];
                let (_, measure) = measures.iter().find(|(known, _)| *known as u8 == extent)?;
                format!("{}.{measure}", self.resource(resource))
            }
            Port::Position(axis) => format!("position[{axis}]"),
            Port::Opaque(number, _) | Port::Channel(number) => format!("input{number}"),
        })
    }

    /// Which word of the arguments a port is.
    pub fn argument(&self, port: Port) -> Option<usize> {
        let Port::Memory(resource, word) = port else { return None };
        (self.program[resource].binding == Some(INPUT_BINDING)).then_some(word as usize)
    }

    fn resource(&self, resource: ResourceId) -> String {
        match &*self.program[resource].name {
            "" => format!("resource{}", resource.index()),
            name => name.to_owned(),
        }
    }
}

/// What the results of an unmodelled instruction are called: its texture, or else its function.
fn stem(program: &Program, effect: Value) -> Option<String> {
    let Op::Opaque(opaque) = &program[effect].op else { return None };
    let derivatives = [("OpDPdx", "dpdx"), ("OpDPdy", "dpdy"), ("OpFwidth", "fwidth")];
    if let Some((_, name)) = derivatives.iter().find(|(op, _)| opaque.name.starts_with(op)) {
        return Some((*name).to_owned());
    }
    // A sampled image is itself made from a handle, by an unmodelled instruction.
    let first = |value: &Value| program[*value].op.operands().next();
    let image = std::iter::successors(Some(effect), first).find_map(|x| match program[x].op {
        Op::Handle(image) => Some(&program[image].name),
        _ => None,
    });
    let image = image.filter(|name| !name.is_empty() && opaque.name.starts_with("OpImage"))?;
    Some(if opaque.name.starts_with("OpImageQuery") {
        format!("{image}.size")
    } else {
        image.clone()
    })
}
