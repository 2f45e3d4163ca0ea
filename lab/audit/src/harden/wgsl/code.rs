//! The code that a compiler gets from a source, with the source's own binding numbers.

use fp64_lab_source::{Defines, Diagnostic, Source};
use fp64_lab_translate::Error;
use naga::Module;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

/// Each `@binding(auto)` is numbered from here, clear of any binding that a device accepts.
pub const FIRST_AUTO_BINDING: u32 = 1 << 30;

/// A source that naga accepts.
pub struct Code {
    /// The branches that the defines choose. Its origins are bytes of the whole text.
    pub active: Source,
    pub module: Module,
    pub info: ModuleInfo,
}

impl Code {
    /// Validates every function and entry point. The audit does not see a clash of two bindings,
    /// since it numbers them afresh.
    pub fn new(whole: &Source, defines: &Defines) -> Result<Self, Diagnostic> {
        let active = Source::from_text("", whole.text()).preprocess(defines)?;
        let active = active.with_auto_bindings_from(FIRST_AUTO_BINDING);
        let located = |error: Error| {
            let start = |at| Some(active.origin(at)?.1);
            let span = error.span.and_then(|span| start(span.start).map(|at| at..at + span.len()));
            whole.diagnostic(span, error.message)
        };
        let module = naga::front::wgsl::parse_str(active.text()).map_err(|x| located(x.into()))?;
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
        let info = validator.validate(&module).map_err(|x| located(x.into()))?;
        Ok(Self { active, module, info })
    }
}
