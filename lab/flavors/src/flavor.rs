//! A flavor that has been read and checked.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use fp64_lab_call::{globals_of, located, parse_kernel};
use fp64_lab_glsl::Glsl;
use fp64_lab_kernel::{Kernel, Language, OUTPUT_BINDING, Resource, Stage};
use fp64_lab_probes::{Claim, Op, Subnormals};
use fp64_lab_source::{Diagnostic, Location, Root, Source, did_you_mean};
use fp64_lab_translate::{Dialect, Global, Scalar, Shader, Signature, Type};
use sha2::{Digest, Sha256};

use crate::arguments::{Arguments, place};
use crate::library::Prepared;
use crate::syntax::Syntax;
use crate::value::Packing;
use crate::wrapper::{Convention, pointee, value_types};
use crate::{FlavorSpec, Library};

pub(crate) const HOW_TO_SET: &str = "give each a value in `uniforms`";

/// A library whose source is valid and has the functions that its configuration names.
#[derive(Debug)]
pub struct Flavor {
    /// Its name.
    pub name: String,
    /// What its configuration says.
    pub spec: FlavorSpec,
    /// The language of its source.
    pub language: Language,
    /// Its code. WGSL has its conditions resolved and its resources moved past the lab's.
    pub source: Source,
    /// Defines that no condition tests.
    pub idle_defines: Vec<String>,
    pub(crate) functions: Vec<Signature>,
    pub(crate) operations: BTreeMap<Op, Operation>,
    pub(crate) arguments: Arguments,
    /// The `#define` lines that go before GLSL.
    pub(crate) preamble: String,
    /// GLSL as a browser's preprocessor leaves it, which is what the audit reads.
    pub(crate) glsl: Option<Glsl>,
    glsl_globals: Vec<Global>,
    /// Only running needs values, so cost and snapshots never see this error.
    resources: Result<Vec<Resource>, Diagnostic>,
    catalogue_shader: Option<Shader>,
    digest: OnceLock<String>,
}

#[derive(Debug)]
pub(crate) struct Operation {
    pub(crate) wrapper: String,
    location: Option<Location>,
    takes_f64: bool,
}

impl Flavor {
    /// Its GLSL as a browser's preprocessor leaves it.
    pub fn glsl(&self) -> Option<&Glsl> {
        self.glsl.as_ref()
    }

    /// Reads the source and checks it against the configuration.
    pub fn load(name: &str, spec: FlavorSpec, root: &Root) -> Result<Self, Diagnostic> {
        let library = spec.check().and_then(|()| Library::read(&spec, root));
        let flavor = library.and_then(|library| Self::of(name, spec, &library));
        flavor.map_err(|error| in_flavor(name, error))
    }

    /// The flavor that a configuration makes of a source that has been read.
    pub fn of(name: &str, mut spec: FlavorSpec, library: &Library) -> Result<Self, Diagnostic> {
        let arguments = Arguments::of(&spec, &library.functions)?;
        let values = spec.arguments.0.iter().map(|(name, values)| (place(name), values.clone()));
        spec.uniforms.0.extend(values);
        if let Some((op, name)) =
            spec.ops.iter().find(|(_, name)| !library.names().any(|own| own == *name))
        {
            let hint = did_you_mean(name, library.names());
            return Err(Diagnostic::new(format!(
                "ops.{op} names `{name}`, which the source lacks{hint}"
            )));
        }
        let Prepared { source, functions, preamble, glsl } =
            library.prepare(&mut spec, &arguments)?;
        let language = library.text.language;
        let packing =
            Packing { syntax: Syntax { language, format: spec.format }, layout: spec.layout };
        let prefix = Kernel::over(source.text()).prefix;
        let declared_in = glsl.as_ref().map_or(&source, |glsl| &glsl.as_used);
        let operations = operations(&spec, packing, &arguments, &prefix, declared_in, &functions)?;
        let flavor = Self {
            name: name.to_owned(),
            spec,
            language,
            source,
            idle_defines: library.text.idle_defines.clone(),
            functions,
            operations,
            arguments,
            preamble,
            glsl,
            resources: Ok(Vec::new()),
            glsl_globals: Vec::new(),
            catalogue_shader: None,
            digest: OnceLock::new(),
        };
        let flavor = flavor.filled();
        flavor.check_size()?;
        Ok(flavor)
    }

    /// A flavor goes to every back end, and none has tighter limits than GLSL.
    fn check_size(&self) -> Result<(), Diagnostic> {
        let Some(shader) = &self.catalogue_shader else { return Ok(()) };
        let entry_point = Kernel::over(self.source.text()).entry_point(Stage::Compute);
        shader.check_size(&entry_point, Dialect::Glsl).map_err(located(&self.source))
    }

    /// The same WGSL flavor over an edited source that still has its functions.
    pub(crate) fn with_source(self, source: Source) -> Self {
        Self { source, catalogue_shader: None, ..self }.filled()
    }

    fn filled(mut self) -> Self {
        if self.language == Language::Wgsl {
            let kernel = self.catalogue();
            let filled = parse_kernel(&kernel, &self.source).and_then(|shader| {
                let shader = self.catalogue_shader.insert(shader);
                self.spec.uniforms.fill_for(&kernel, shader, &self.source, HOW_TO_SET)
            });
            self.set_resources(filled);
        }
        self
    }

    /// Fills a GLSL library's resources, which only glslang can list.
    pub fn supply(&mut self, globals: Vec<Global>) {
        self.set_resources(self.spec.uniforms.fill(&globals, &self.source, HOW_TO_SET));
        self.glsl_globals = globals;
    }

    /// The library's resources that its operations reach, whether or not they have values.
    pub fn globals(&self) -> Result<Vec<Global>, Diagnostic> {
        let Some(shader) = &self.catalogue_shader else {
            return match self.language {
                Language::Glsl => Ok(self.glsl_globals.clone()),
                Language::Wgsl => self.resources().map(|_| Vec::new()),
            };
        };
        let mut globals = globals_of(&Kernel::over(self.source.text()), shader, &self.source)?;
        globals.retain(|global| global.binding > OUTPUT_BINDING);
        Ok(globals)
    }

    fn set_resources(&mut self, filled: Result<Vec<Resource>, Diagnostic>) {
        self.resources = filled.map_err(|error| in_flavor(&self.name, error));
        self.digest.take();
    }

    /// The compute shader of [`Flavor::catalogue`], unless that is GLSL or does not parse.
    pub fn catalogue_shader(&self) -> Option<&Shader> {
        self.catalogue_shader.as_ref()
    }

    /// Its resources with their values, which anything that runs it needs.
    pub fn resources(&self) -> Result<&[Resource], Diagnostic> {
        self.resources.as_deref().map_err(Clone::clone)
    }

    /// Where the function for an operation is declared.
    pub fn location(&self, op: Op) -> Option<Location> {
        self.operations.get(&op)?.location.clone()
    }

    /// Whether its functions take the device's own `f64`.
    pub fn is_native(&self) -> bool {
        self.operations.values().any(|operation| operation.takes_f64)
    }

    /// What its results are judged against. A control is held to a double-single's default.
    pub fn claim(&self, subnormals: Subnormals) -> Claim {
        Claim { subnormals, ..self.spec.claim() }
    }

    /// A hash of its code and uniforms, as 16 hex digits.
    pub fn digest(&self) -> String {
        let hash = || {
            let Kernel { library, helpers, .. } = self.catalogue();
            let mut hash = Sha256::new_with_prefix(library).chain_update(helpers);
            let words = self.resources.iter().flatten().flat_map(|resource| &resource.words);
            words.for_each(|word| hash.update(word.to_le_bytes()));
            hex::encode(&hash.finalize()[..8])
        };
        self.digest.get_or_init(hash).clone()
    }
}

/// An error, with the name of the flavor that it is about.
pub fn in_flavor(name: &str, mut error: Diagnostic) -> Diagnostic {
    error.message = format!("flavor `{name}`: {}", error.message);
    error
}

fn operations(
    spec: &FlavorSpec,
    packing: Packing,
    arguments: &Arguments,
    prefix: &str,
    source: &Source,
    functions: &[Signature],
) -> Result<BTreeMap<Op, Operation>, Diagnostic> {
    let find = |(&op, name): (&Op, &String)| {
        // GLSL may overload a name.
        let overloads = functions.iter().filter(|function| function.name == *name);
        let first = overloads.clone().next();
        let fit = |function| Some((Convention::find(packing, arguments, op, function)?, function));
        let plainest = overloads.filter_map(fit).min_by_key(|(way, _)| way.obscurity());
        let operation = plainest.and_then(|(way, function)| {
            let mut types = function.parameters.iter().map(|(_, ty)| ty);
            Some(Operation {
                wrapper: way.wrapper(prefix)?,
                location: source.locate(function.span.start),
                takes_f64: types.any(|ty| *pointee(ty) == Type::Scalar(Scalar::F64)),
            })
        });
        let operation = operation.ok_or_else(|| {
            let result = if op.is_comparison() { "a bool" } else { "one" };
            let advice = match first.is_some_and(|one| one.parameters.len() > op.arity()) {
                true => "; give a guard its value in `arguments`",
                false => "",
            };
            let message = format!(
                "`{name}` cannot be `{op}`: it must take {} of {}, and return {result}{advice}",
                op.arity(),
                value_types(spec.format)
            );
            source.diagnostic(first.map(|function| function.span.clone()), message)
        })?;
        Ok((op, operation))
    };
    spec.ops.iter().map(find).collect()
}
