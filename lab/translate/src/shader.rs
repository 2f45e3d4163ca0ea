//! A validated WGSL module, and its translation.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use fp64_lab_kernel::{Code, Fault, Stage, contain_panic};
use fp64_lab_source::LineStarts;
use naga::back::pipeline_constants::process_overrides;
use naga::back::{PipelineConstants, glsl, hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ShaderStage};

use crate::defects::{self, Defect, DefectKind};
use crate::options::Layout;
use crate::reach::Whole;
use crate::size::{self, OutputSize};
use crate::{
    Dialect, Error, Global, Signature, Translation, limits, lines, options, reference, resources,
};

/// Entry points that are cut from a module together, so that each is then cut from a small one.
const GROUP: usize = 64;

/// A validated WGSL module.
#[derive(Debug)]
pub struct Shader {
    text: String,
    line_starts: OnceLock<LineStarts>,
    whole: Whole,
    /// The place of each entry point, by name.
    entry_indices: HashMap<String, usize>,
    /// One for each [`GROUP`] of entry points, made on first use.
    groups: Vec<OnceLock<Result<Whole, Error>>>,
    /// One for each entry point, made on first use.
    pipelines: Vec<OnceLock<Result<Pipeline, Error>>>,
}

/// One of a shader's entry points.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    /// Its name in the WGSL.
    pub name: String,
    /// Its stage, or `None` for the mesh and ray-tracing stages.
    pub stage: Option<Stage>,
}

/// One entry point with only what it reaches, and with its overrides resolved.
#[derive(Debug)]
struct Pipeline {
    module: Module,
    info: ModuleInfo,
    stage: ShaderStage,
    name: String,
    unset_overrides: Vec<String>,
    output_size: OutputSize,
}

fn validate(module: &Module) -> Result<ModuleInfo, Error> {
    Ok(Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module)?)
}

impl Shader {
    /// Parses and validates. A thread needs [`crate::STACK_BYTES`] for the largest shaders.
    pub fn parse(wgsl: &str) -> Result<Self, Error> {
        Self::parse_with(wgsl, "")
    }

    /// The same, with code after it that the lab wrote and that no limit counts.
    pub fn parse_with(wgsl: &str, harness: &str) -> Result<Self, Error> {
        limits::check(wgsl)?;
        let text = [wgsl, harness].concat();
        let module = naga::front::wgsl::parse_str(&text)?;
        validate(&module)?;
        let entries = &module.entry_points;
        Ok(Self {
            text,
            line_starts: OnceLock::new(),
            entry_indices: entries.iter().map(|entry| entry.name.clone()).zip(0..).collect(),
            groups: entries.chunks(GROUP).map(|_| OnceLock::new()).collect(),
            pipelines: entries.iter().map(|_| OnceLock::new()).collect(),
            whole: Whole::new(module),
        })
    }

    /// The WGSL.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The entry points, in source order.
    pub fn entry_points(&self) -> Vec<EntryPoint> {
        let describe = |entry: &naga::EntryPoint| EntryPoint {
            name: entry.name.clone(),
            stage: match entry.stage {
                ShaderStage::Compute => Some(Stage::Compute),
                ShaderStage::Fragment => Some(Stage::Fragment),
                ShaderStage::Vertex => Some(Stage::Vertex),
                _ => None,
            },
        };
        self.whole.module.entry_points.iter().map(describe).collect()
    }

    /// Every function that is not an entry point.
    pub fn functions(&self) -> Vec<Signature> {
        let (module, mut structs) = (&self.whole.module, HashMap::new());
        module
            .functions
            .iter()
            .map(|(handle, _)| Signature::of(module, handle, &mut structs))
            .collect()
    }

    /// The expressions and statements of each function and entry point, once its calls are inlined.
    pub fn inlined_sizes(&self) -> HashMap<&str, u64> {
        size::inlined(&self.whole.module).collect()
    }

    /// For each function and entry point, the bytes at which it, or one that it calls, has a
    /// constant that another front end may give a different value.
    pub fn folded_constants(&self) -> HashMap<&str, Vec<usize>> {
        crate::folded::constants(&self.whole.module, &self.text)
    }

    /// Refuses an entry point that is too large for a dialect, as translating it would.
    pub fn check_size(&self, entry_point: &str, dialect: Dialect) -> Result<(), Error> {
        self.pipeline(entry_point).map_or(Ok(()), |pipeline| pipeline.output_size.check(dialect))
    }

    /// The module of one entry point, with only what it reaches and with its overrides resolved.
    pub fn module(&self, entry_point: &str) -> Result<&Module, Error> {
        Ok(&self.pipeline(entry_point)?.module)
    }

    /// The whole module, as it was parsed.
    pub fn whole_module(&self) -> &Module {
        &self.whole.module
    }

    /// The resources that an entry point reaches.
    pub fn globals(&self, entry_point: &str) -> Result<Vec<Global>, Error> {
        Ok(resources::reflect(&self.pipeline(entry_point)?.module))
    }

    /// The names of the functions that an entry point reaches.
    pub fn reached(&self, entry_point: &str) -> Result<Vec<&str>, Error> {
        let functions = self.pipeline(entry_point)?.module.functions.iter();
        Ok(functions.filter_map(|(_, function)| function.name.as_deref()).collect())
    }

    /// The overrides that an entry point reaches and that have no default. They translate as 1.
    pub fn unset_overrides(&self, entry_point: &str) -> Result<&[String], Error> {
        Ok(&self.pipeline(entry_point)?.unset_overrides)
    }

    /// What naga cannot write as SPIR-V, in all that an entry point reaches, or else in the module.
    pub fn defects(&self, entry_point: Option<&str>) -> Vec<Defect> {
        match entry_point {
            Some(name) => self.pipeline(name).map_or(Vec::new(), |cut| defects::find(&cut.module)),
            None => defects::find(&self.whole.module),
        }
    }

    /// Writes an entry point and the code that it reaches.
    pub fn translate(&self, entry_point: &str, dialect: Dialect) -> Result<Translation, Error> {
        self.translate_with(entry_point, dialect, Layout::Wgpu)
    }

    /// The same, with a choice of how resources get their slots.
    pub fn translate_with(
        &self,
        entry_point: &str,
        dialect: Dialect,
        layout: Layout,
    ) -> Result<Translation, Error> {
        let pipeline = self.pipeline(entry_point)?;
        pipeline.output_size.check(dialect)?;
        match dialect {
            Dialect::Msl => pipeline.msl(layout),
            Dialect::Hlsl => pipeline.hlsl(hlsl::ShaderModel::V5_1, layout),
            Dialect::Hlsl6 => pipeline.hlsl(hlsl::ShaderModel::V6_6, layout),
            Dialect::Spirv => pipeline.spirv(&options::spirv(&pipeline.module)),
            Dialect::Glsl => pipeline.glsl(glsl::Version::Desktop(450), layout),
            Dialect::GlslEs300 => {
                pipeline.glsl(glsl::Version::Embedded { version: 300, is_webgl: true }, layout)
            }
        }
    }

    /// The SPIR-V that wgpu gives a driver which checks bounds and zeroes workgroup memory itself.
    pub fn spirv_for_robust_driver(&self, entry_point: &str) -> Result<Translation, Error> {
        let pipeline = self.pipeline(entry_point)?;
        pipeline.spirv(&options::robust_spirv(&pipeline.module))
    }

    /// SPIR-V for the lab's own reading: naga's, or an equivalent where naga has a [`Defect`].
    pub fn spirv_for_analysis(&self, entry_point: &str) -> Result<Vec<u32>, Error> {
        if !self.defects(Some(entry_point)).is_empty() {
            return self.spirv_with_lines(entry_point);
        }
        Ok(self.translate(entry_point, Dialect::Spirv)?.words().unwrap_or_default().to_vec())
    }

    /// The same, with an `OpLine` that gives the line and column where each expression starts.
    pub fn spirv_with_lines(&self, entry_point: &str) -> Result<Vec<u32>, Error> {
        let mut offsets = None;
        let mut words = self.mended_spirv(entry_point, |module, info| {
            let blank = offsets.insert(lines::Offsets::take_from(module)).blank_source();
            let debug_info = Some(spv::DebugInfo {
                source_code: &blank,
                file_name: "shader.wgsl",
                language: spv::SourceLanguage::WGSL,
            });
            spv::write_vec(
                module,
                info,
                &spv::Options { debug_info, ..options::spirv(module) },
                None,
            )
        })?;
        if let Some(offsets) = offsets {
            offsets
                .restore(&mut words, self.line_starts.get_or_init(|| LineStarts::new(&self.text)));
        }
        Ok(words)
    }

    /// SPIR-V that says what the WGSL means and no more: it checks no index and bounds no loop.
    pub fn spirv_for_reference(&self, entry_point: &str) -> Result<Vec<u32>, Error> {
        self.mended_spirv(entry_point, reference::write)
    }

    /// What `write` makes of an entry point, once it is rid of every [`Defect`].
    fn mended_spirv(
        &self,
        entry_point: &str,
        write: impl FnOnce(&mut Module, &ModuleInfo) -> Result<Vec<u32>, spv::Error>,
    ) -> Result<Vec<u32>, Error> {
        // It is not kept, since an audit asks once for each of thousands.
        let Pipeline { mut module, mut info, .. } = Pipeline::new(self, self.index(entry_point)?)?;
        let has_part_pointers =
            defects::find(&module).iter().any(|defect| defect.kind == DefectKind::PartPointer);
        if has_part_pointers {
            defects::replace_part_pointers(&mut module);
            info = validate(&module)?;
        }
        defects::replace_external_textures(&mut module);
        let write = || Ok(write(&mut module, &info).map_err(Error::with_causes));
        let panicked = |fault: Fault| Error::new(format!("naga's SPIR-V writer {fault}"));
        let words = contain_panic(write).map_err(panicked)??;
        Ok(if has_part_pointers { defects::pass_part_pointers(&words) } else { words })
    }

    fn index(&self, entry_point: &str) -> Result<usize, Error> {
        let index = self.entry_indices.get(entry_point).copied();
        index.ok_or_else(|| Error::new(format!("no entry point `{entry_point}`")))
    }

    fn pipeline(&self, entry_point: &str) -> Result<&Pipeline, Error> {
        let index = self.index(entry_point)?;
        let pipeline = self.pipelines[index].get_or_init(|| Pipeline::new(self, index));
        pipeline.as_ref().map_err(Clone::clone)
    }

    /// A module that holds an entry point and all that it reaches.
    fn around(&self, index: usize) -> Result<&Whole, Error> {
        if self.groups.len() == 1 {
            return Ok(&self.whole);
        }
        let cut = || {
            let entries = self.whole.module.entry_points.chunks(GROUP).nth(index / GROUP);
            // A clone gives back the room that compaction leaves empty.
            Ok(Whole::new(self.whole.reached_by(entries.unwrap_or_default())?.clone()))
        };
        self.groups[index / GROUP].get_or_init(cut).as_ref().map_err(Clone::clone)
    }
}

impl Pipeline {
    fn new(shader: &Shader, index: usize) -> Result<Self, Error> {
        let around = shader.around(index)?;
        let entry = &around.module.entry_points[index % GROUP];
        let (stage, name) = (entry.stage, entry.name.clone());
        let mut module = around.reached_by(std::slice::from_ref(entry))?;
        let mut info = validate(&module)?;

        let mut constants = PipelineConstants::default();
        let mut unset_overrides = Vec::new();
        for (_, unset) in module.overrides.iter().filter(|(_, o)| o.init.is_none()) {
            let name = unset.name.clone().unwrap_or_default();
            constants.insert(unset.id.map_or_else(|| name.clone(), |id| id.to_string()), 1.0);
            unset_overrides.push(name);
        }
        if !module.overrides.is_empty() {
            let (resolved, resolved_info) =
                process_overrides(&module, &info, None, &constants).map_err(Error::with_causes)?;
            (module, info) = (resolved.into_owned(), resolved_info.into_owned());
        }
        let output_size = OutputSize::of(&module, &info);
        Ok(Self { module, info, stage, name, unset_overrides, output_size })
    }

    /// A back end's writer assumes that the module needs nothing that it lacks.
    fn require(&self, supported: Capabilities) -> Result<(), Error> {
        Validator::new(ValidationFlags::empty(), supported).validate(&self.module)?;
        Ok(())
    }

    fn spirv(&self, options: &spv::Options) -> Result<Translation, Error> {
        self.require(spv::supported_capabilities())?;
        let words =
            spv::write_vec(&self.module, &self.info, options, None).map_err(Error::with_causes)?;
        let entry_point = self.name.clone();
        Ok(Translation { code: Code::Words(words), entry_point, bindings: BTreeMap::new() })
    }

    fn msl(&self, layout: Layout) -> Result<Translation, Error> {
        self.require(msl::supported_capabilities())?;
        let options = options::msl(&self.module, &self.name, layout);
        let (text, info) =
            msl::write_string(&self.module, &self.info, &options, &Default::default())
                .map_err(Error::with_causes)?;
        let bindings = options::msl_bindings(&self.module, &options);
        Ok(Translation { bindings, ..named_text(text, info.entry_point_names)? })
    }

    fn hlsl(&self, model: hlsl::ShaderModel, layout: Layout) -> Result<Translation, Error> {
        self.require(hlsl::supported_capabilities())?;
        let mut text = String::new();
        let options = options::hlsl(&self.module, model, layout);
        let info = hlsl::Writer::new(&mut text, &options, &Default::default())
            .write(&self.module, &self.info, None)
            .map_err(Error::with_causes)?;
        named_text(text, info.entry_point_names)
    }

    fn glsl(&self, version: glsl::Version, layout: Layout) -> Result<Translation, Error> {
        self.require(glsl::supported_capabilities())?;
        let options = options::glsl(&self.module, version, layout);
        let pipeline = glsl::PipelineOptions {
            shader_stage: self.stage,
            entry_point: self.name.clone(),
            multiview: None,
        };
        let bounds = options::glsl_bounds(version);
        let mut text = String::new();
        let info =
            glsl::Writer::new(&mut text, &self.module, &self.info, &options, &pipeline, bounds)
                .and_then(|mut writer| writer.write())
                .map_err(Error::with_causes)?;
        let blocks = info.uniforms.into_iter().map(|(global, name)| (name, global));
        let samplers = info.texture_mapping.into_iter().map(|(name, used)| (name, used.texture));
        let bindings = blocks.chain(samplers).filter_map(|(name, global)| {
            Some((name, self.module.global_variables[global].binding?.binding))
        });
        let (code, entry_point) = (Code::Text(text), "main".to_owned());
        Ok(Translation { code, entry_point, bindings: bindings.collect() })
    }
}

fn named_text(
    text: String,
    mut names: Vec<Result<String, impl std::error::Error>>,
) -> Result<Translation, Error> {
    let name = names.pop().ok_or_else(|| Error::new("naga wrote no entry point"))?;
    let entry_point = name.map_err(Error::with_causes)?;
    Ok(Translation { code: Code::Text(text), entry_point, bindings: BTreeMap::new() })
}
