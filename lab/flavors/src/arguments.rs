//! Guards that a library takes as arguments, as in `two_sum(a, b, one)`.
//!
//! A literal would be folded, and the guard with it. So the lab declares a uniform of its own, as
//! the library's user must, and passes that uniform's members.

use std::collections::BTreeMap;

use fp64_lab_kernel::Language;
use fp64_lab_source::{Diagnostic, Source, did_you_mean};
use fp64_lab_translate::{Scalar, Signature, Type};

use crate::FlavorSpec;
use crate::syntax::Syntax;

/// The name of the uniform that holds the values of `arguments`.
pub const ARGUMENTS: &str = "fp64_arguments";
/// The name of its type.
pub(crate) const BLOCK: &str = "Fp64Arguments";
/// Opens the uniform's declaration, which ends the source.
const HEADING: &str = "// The values of the configuration's `arguments`.\n";

/// The type of each parameter that `arguments` names.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arguments(BTreeMap<String, Type>);

/// The expression for an argument's value.
pub(crate) fn place(name: &str) -> String {
    format!("{ARGUMENTS}.{name}")
}

/// Whether a uniform can hold a parameter's type.
pub fn can_be_argument(ty: &Type) -> bool {
    use Scalar::{F32, I32, U32};
    matches!(ty, Type::Scalar(F32 | I32 | U32) | Type::Vector(F32 | I32 | U32, _))
}

/// The length of a text without the declaration that [`Arguments::declaration`] added to it.
pub(crate) fn own_length(text: &str) -> usize {
    text.rfind(HEADING).unwrap_or(text.len())
}

impl FromIterator<(String, Type)> for Arguments {
    fn from_iter<I: IntoIterator<Item = (String, Type)>>(parameters: I) -> Self {
        Self(parameters.into_iter().collect())
    }
}

impl Arguments {
    /// Finds each of `arguments` among the parameters of the operations, or else of any function.
    pub(crate) fn of(spec: &FlavorSpec, functions: &[Signature]) -> Result<Self, Diagnostic> {
        let is_operation = |one: &&Signature| spec.ops.values().any(|name| *name == one.name);
        let in_order = functions.iter().filter(is_operation).chain(functions);
        let parameters = in_order.flat_map(|function| &function.parameters);
        let parameters = parameters.filter(|(_, ty)| can_be_argument(ty));
        let find = |name: &String| {
            parameters.clone().find(|(own, _)| own == name).cloned().ok_or_else(|| {
                let hint = did_you_mean(name, parameters.clone().map(|(name, _)| name));
                Diagnostic::new(format!(
                    "`arguments` names `{name}`, but no function takes a number or a vector of \
                     that name{hint}"
                ))
            })
        };
        spec.arguments.0.keys().map(find).collect()
    }

    /// The expression to pass for a parameter, if it is one of these.
    pub(crate) fn value_for(&self, (name, ty): &(String, Type)) -> Option<String> {
        (self.0.get(name) == Some(ty)).then(|| place(name))
    }

    /// The uniform, to follow the library. There is none if there are no arguments.
    pub(crate) fn declaration(&self, syntax: Syntax, binding: u32) -> Option<Source> {
        let member = |(name, ty): (&String, &Type)| match syntax.language {
            Language::Wgsl => format!("    {name}: {ty},\n"),
            Language::Glsl => format!("    highp {} {name};\n", syntax.name_of(ty)),
        };
        let members: String = self.0.iter().map(member).collect();
        let text = match syntax.language {
            Language::Wgsl => format!(
                "struct {BLOCK} {{\n{members}}}\n\
                 @group(0) @binding({binding}) var<uniform> {ARGUMENTS}: {BLOCK};\n"
            ),
            Language::Glsl => {
                format!("layout(std140) uniform {BLOCK} {{\n{members}}} {ARGUMENTS};\n")
            }
        };
        (!members.is_empty()).then(|| Source::from_text("<arguments>", format!("{HEADING}{text}")))
    }
}
