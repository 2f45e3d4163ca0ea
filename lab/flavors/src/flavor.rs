//! A flavor that has been read and checked.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use fp64_lab_call::{Caller, located, parse_kernel};
use fp64_lab_kernel::{Kernel, Language, Resource, Stage};
use fp64_lab_probes::{Claim, Op, Subnormals};
use fp64_lab_source::{Diagnostic, Location, Root, Source, did_you_mean};
use fp64_lab_translate::{Dialect, Global, Scalar, Shader, Signature, Type};
use sha2::{Digest, Sha256};

use crate::syntax::Syntax;
use crate::wrapper::{value_types, wrapper};
use crate::{FlavorSpec, glsl};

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
    /// Only running needs values, so cost and snapshots never see this error.
    resources: Result<Vec<Resource>, Diagnostic>,
    catalogue_shader: Option<Shader>,
    digest: OnceLock<String>,
}

#[derive(Debug)]
pub(crate) struct Operation {
    pub(crate) wrapper: String,
    declared_at: usize,
    takes_f64: bool,
}

impl Flavor {
    /// Reads the source and checks it against the configuration.
    pub fn load(name: &str, spec: FlavorSpec, root: &Root) -> Result<Self, Diagnostic> {
        Self::read(name, spec, root).map_err(|error| in_flavor(name, error))
    }

    fn read(name: &str, spec: FlavorSpec, root: &Root) -> Result<Self, Diagnostic> {
        spec.check()?;
        let whole = root.load(&spec.source)?;
        let idle_defines = whole.idle_defines(&spec.defines)?;
        let (language, source, functions) = if glsl::is_glsl(&whole) {
            let source = glsl::embeddable(&whole);
            let functions = glsl::functions(&source);
            (Language::Glsl, source, functions)
        } else {
            let Caller { source, functions, .. } = Caller::new(&whole, &spec.defines)?;
            (Language::Wgsl, source, functions)
        };
        let operations =
            operations(&spec, Syntax { language, format: spec.format }, &source, &functions)?;
        let flavor = Self {
            name: name.to_owned(),
            spec,
            language,
            source,
            idle_defines,
            functions,
            operations,
            resources: Ok(Vec::new()),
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
    pub fn supply(&mut self, globals: &[Global]) {
        self.set_resources(self.spec.uniforms.fill(globals, &self.source, HOW_TO_SET));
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
        self.source.locate(self.operations.get(&op)?.declared_at)
    }

    /// Whether its functions take the device's own `f64`.
    pub fn is_native(&self) -> bool {
        self.operations.values().any(|operation| operation.takes_f64)
    }

    /// What its results are judged against. A control is held to a double-single's default.
    pub fn claim(&self, subnormals: Subnormals) -> Claim {
        let bits = if self.spec.control { BTreeMap::new() } else { self.spec.bits.clone() };
        Claim { bits, range: self.spec.range, subnormals, contract: self.spec.contract }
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

fn in_flavor(name: &str, mut error: Diagnostic) -> Diagnostic {
    error.message = format!("flavor `{name}`: {}", error.message);
    error
}

fn operations(
    spec: &FlavorSpec,
    syntax: Syntax,
    source: &Source,
    functions: &[Signature],
) -> Result<BTreeMap<Op, Operation>, Diagnostic> {
    let prefix = Kernel::over(source.text()).prefix;
    let find = |(&op, name): (&Op, &String)| {
        // GLSL may overload a name.
        let overloads = functions.iter().filter(|function| function.name == *name);
        let function = overloads.clone().next().ok_or_else(|| {
            let hint = did_you_mean(name, functions.iter().map(|function| &function.name));
            Diagnostic::new(format!("ops.{op} names `{name}`, which the source lacks{hint}"))
        })?;
        let fit = |function: &Signature| {
            Some(Operation {
                wrapper: wrapper(syntax, &prefix, op, function)?,
                declared_at: function.span.start,
                takes_f64: function
                    .parameters
                    .iter()
                    .any(|(_, ty)| *ty == Type::Scalar(Scalar::F64)),
            })
        };
        let operation = overloads.filter_map(fit).next().ok_or_else(|| {
            let result = if op.is_comparison() { "a bool" } else { "one" };
            let message = format!(
                "`{name}` cannot be `{op}`: it must take {} of {}, and return {result}",
                op.arity(),
                value_types(spec.format)
            );
            source.diagnostic(Some(function.span.clone()), message)
        })?;
        Ok((op, operation))
    };
    spec.ops.iter().map(find).collect()
}
