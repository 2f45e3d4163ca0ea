//! The C++ that calls an entry point once, given `blocks` of memory and the invocation `at`.

use std::collections::BTreeMap;

use fp64_lab_kernel::{BindingKind, EntryJob, Fault, IMMEDIATE_BINDING, Place, Port};

use crate::signature::{Declaration, Signature, members};
use crate::texture;

/// The struct in which naga gets the byte sizes of buffers that end in a run-time array.
const SIZES: &str = "_mslBufferSizes";

/// The struct in which Tint gets those sizes, with the shader's immediates and an opaque zero.
const TINT_IMMEDIATES: &str = "tint_immediate_data_struct";

/// The namespace of the MSL, as the call sees it.
pub(crate) const NAMESPACE: &str = "msl";

/// Each built-in input but a pixel's position, with its value.
const BUILT_INS: [(&str, &str); 16] = [
    ("thread_position_in_grid", "lab::triple(at->global)"),
    ("thread_position_in_threadgroup", "lab::triple(at->local)"),
    ("thread_index_in_threadgroup", "at->index"),
    ("threadgroup_position_in_grid", "lab::triple(at->group)"),
    ("threadgroups_per_grid", "lab::triple(at->groups)"),
    ("threads_per_threadgroup", "lab::triple(at->size)"),
    ("dispatch_threads_per_threadgroup", "lab::triple(at->size)"),
    ("vertex_id", "at->global[0]"),
    ("instance_id", "0"),
    ("base_vertex", "0"),
    ("base_instance", "0"),
    ("amplification_id", "0"),
    ("primitive_id", "0"),
    ("sample_id", "0"),
    ("sample_mask", "1"),
    ("front_facing", "true"),
];

/// What is in a block of memory. A number is a place in one of the job's lists.
pub(crate) enum Block {
    Binding(usize),
    Input(usize),
    Output(usize),
    /// The size in bytes of each of these bindings, or 0 for one that the job does not reach.
    Sizes(Vec<Option<usize>>),
    /// The same words in every case.
    Fixed(Vec<u32>),
}

/// The statements, and what they need.
pub(crate) struct Call {
    pub(crate) statements: String,
    /// Every binding comes first, in the job's order.
    pub(crate) blocks: Vec<Block>,
}

struct Writer<'a> {
    msl: &'a str,
    slots: &'a BTreeMap<String, u32>,
    job: &'a EntryJob,
    /// Pixels in a row of the render target.
    row: usize,
    call: Call,
}

impl Call {
    pub(crate) fn new(
        msl: &str,
        entry_point: &str,
        slots: &BTreeMap<String, u32>,
        job: &EntryJob,
        row: usize,
    ) -> Result<Self, Fault> {
        let Signature { result, parameters } = Signature::find(msl, entry_point)?;
        let blocks = (0..job.bindings.len()).map(Block::Binding).collect();
        let call = Self { statements: String::new(), blocks };
        let mut writer = Writer { msl, slots, job, row, call };
        let arguments = parameters.iter().enumerate().map(|(at, each)| writer.argument(at, each));
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?.join(", ");
        let called = format!("{NAMESPACE}::{entry_point}({arguments});\n");
        if result == "void" {
            writer.call.statements += &called;
            writer.keep_outputs(&[]);
        } else {
            writer.call.statements += &format!("const auto result = {called}");
            writer.keep_outputs(&members(msl, result)?);
        }
        Ok(writer.call)
    }
}

impl Writer<'_> {
    /// Adds a block, and gives the C++ for its address.
    fn add(&mut self, block: Block) -> String {
        self.call.blocks.push(block);
        format!("blocks[{}]", self.call.blocks.len() - 1)
    }

    fn argument(&mut self, number: usize, parameter: &Declaration) -> Result<String, Fault> {
        let form = if parameter.ty.contains('*') { "Pointer" } else { "Reference" };
        let attribute = parameter.attributes.first().copied().unwrap_or_default();
        let binding = self.slots.get(attribute).and_then(|&bound| self.job.binding_index(bound));
        let texture = binding.and_then(|index| match self.job.bindings[index].kind {
            BindingKind::Texture(texture) => Some(texture),
            _ => None,
        });
        let kind = attribute.split('(').next().unwrap_or_default();
        let address = match (kind, binding, texture) {
            _ if parameter.ty.split_whitespace().any(|word| word == "threadgroup") => {
                return Ok(format!("lab::Shared{form}{{{number}}}"));
            }
            _ if parameter.struct_name() == TINT_IMMEDIATES => return self.tint_immediates(),
            _ if parameter.struct_name() == SIZES => self.sizes()?,
            ("buffer", _, Some(_)) => self.add(Block::Fixed(texture::external_parameters())),
            ("buffer", Some(index), None) => format!("blocks[{index}]"),
            ("texture", Some(index), Some(texture)) => {
                let shape = self.add(Block::Fixed(texture::shape(texture)));
                return Ok(format!("lab::Texture{{blocks[{index}], {shape}}}"));
            }
            ("buffer" | "texture", ..) if !self.slots.is_empty() => {
                return Err(misplaced(attribute));
            }
            ("sampler", ..) => return Ok("metal::sampler{}".to_owned()),
            ("stage_in", ..) => return self.inputs(parameter.struct_name()),
            _ => return self.built_in(parameter),
        };
        Ok(format!("lab::{form}{{{address}}}"))
    }

    fn built_in(&self, input: &Declaration) -> Result<String, Fault> {
        if input.has("position") {
            let [x, y] = ["%", "/"].map(|op| format!("at->global[0] {op} {} + 0.5f", self.row));
            return Ok(format!("metal::float4({x}, {y}, 0.5f, 1.0f)"));
        }
        let known = BUILT_INS.iter().find(|(attribute, _)| input.has(attribute));
        known.map(|(_, value)| (*value).to_owned()).ok_or_else(|| {
            let (name, attributes) = (input.name, input.attributes.join(", "));
            Fault::Uncovered(format!(
                "the lab has no value for the MSL's `{name} [[{attributes}]]`"
            ))
        })
    }

    fn sizes(&mut self) -> Result<String, Fault> {
        let binding = |member: &Declaration| {
            let unknown = || Fault::Uncovered(format!("the lab has no size for `{}`", member.name));
            Ok(self.job.binding_index(*self.slots.get(member.name).ok_or_else(unknown)?))
        };
        let bindings =
            members(self.msl, SIZES)?.iter().map(binding).collect::<Result<_, Fault>>()?;
        Ok(self.add(Block::Sizes(bindings)))
    }

    fn tint_immediates(&mut self) -> Result<String, Fault> {
        self.call.statements += &format!("{NAMESPACE}::{TINT_IMMEDIATES} data;\n");
        for Declaration { name, .. } in members(self.msl, TINT_IMMEDIATES)? {
            let block = match (name, self.job.binding_index(IMMEDIATE_BINDING)) {
                _ if name.starts_with("tint_pad") => continue,
                ("tint_non_constant_zero", _) => self.add(Block::Fixed(vec![0])),
                ("user_immediate_data", Some(index)) => format!("blocks[{index}]"),
                ("tint_storage_buffer_sizes", _) => {
                    // There is no more than one for each binding.
                    let sizes = (0..self.job.bindings.len()).map(|number| {
                        self.job.binding_index(*self.slots.get(&format!("size{number}"))?)
                    });
                    self.add(Block::Sizes(sizes.collect()))
                }
                _ => return Err(Fault::Uncovered(format!("the lab has no value for `{name}`"))),
            };
            self.call.statements +=
                &format!("data.{name} = *reinterpret_cast<decltype(data.{name})*>({block});\n");
        }
        Ok("&data".to_owned())
    }

    /// Fills the struct of attributes or varyings.
    fn inputs(&mut self, name: &str) -> Result<String, Fault> {
        self.call.statements += &format!("{NAMESPACE}::{name} inputs;\n");
        for member in members(self.msl, name)? {
            let is_its = |port: &Port| Some(port.place) == place(&member);
            let (name, ports) = (member.name, &self.job.inputs);
            let statement = match ports.iter().position(is_its) {
                Some(index) if !member.has("position") => {
                    let (block, count) = (self.add(Block::Input(index)), ports[index].components);
                    // One value serves every pixel of a flat varying.
                    let stride = if member.has("flat") { 0 } else { count };
                    let words = format!("{block} + at->global[0] * {stride}");
                    format!("lab::load(inputs.{name}, {words}, {count});\n")
                }
                None if matches!(place(&member), Some(Place::Location(_))) => {
                    return Err(misplaced(&member.attributes.join(", ")));
                }
                _ => format!("inputs.{name} = {};\n", self.built_in(&member)?),
            };
            self.call.statements += &statement;
        }
        Ok("inputs".to_owned())
    }

    /// An output that the MSL lacks stays unwritten.
    fn keep_outputs(&mut self, members: &[Declaration]) {
        if self.msl.contains("discard_fragment") {
            self.call.statements += "if (lab_is_discarded()) return;\n";
        }
        for (index, port) in self.job.outputs.iter().enumerate() {
            // The depth was tested before the shader ran, so WGSL lets its own be dropped.
            if port.place == Place::Depth && self.msl.contains("[[early_fragment_tests]]") {
                continue;
            }
            let (block, count) = (self.add(Block::Output(index)), port.components);
            if let Some(member) = members.iter().find(|member| place(member) == Some(port.place)) {
                let (name, words) = (member.name, format!("{block} + at->global[0] * {count}"));
                self.call.statements += &format!("lab::store(result.{name}, {words}, {count});\n");
            }
        }
    }
}

fn misplaced(attribute: &str) -> Fault {
    Fault::Failed(format!("the MSL uses `[[{attribute}]]`, which the shader does not have"))
}

fn place(member: &Declaration) -> Option<Place> {
    let named = [
        ("position", Place::Position),
        ("clip_distance", Place::ClipDistances),
        ("sample_mask", Place::SampleMask),
        ("depth(any)", Place::Depth),
        ("depth(less)", Place::Depth),
        ("depth(greater)", Place::Depth),
        ("index(1)", Place::SecondBlendSource),
    ];
    let named = named.into_iter().find_map(|(name, place)| member.has(name).then_some(place));
    let location = ["attribute", "user", "color"].into_iter().find_map(|name| member.number(name));
    named.or(location.map(Place::Location))
}
