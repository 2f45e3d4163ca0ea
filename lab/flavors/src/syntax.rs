//! The few phrases in which kernels differ between languages and between formats.

use fp64_lab_kernel::Language;
use fp64_lab_probes::Format;
use fp64_lab_translate::Type;

use crate::glsl;

/// Writes a kernel's glue for one language and one format.
#[derive(Clone, Copy)]
pub(crate) struct Syntax {
    pub(crate) language: Language,
    pub(crate) format: Format,
}

impl Syntax {
    fn pick(self, wgsl: &'static str, glsl: &'static str) -> &'static str {
        match self.language {
            Language::Wgsl => wgsl,
            Language::Glsl => glsl,
        }
    }

    /// The type of every value in a kernel: the high word, then the low.
    pub(crate) fn pair(self) -> &'static str {
        match self.format {
            Format::DoubleSingle => self.pick("vec2<f32>", "vec2"),
            Format::Binary64 => self.pick("vec2<u32>", "uvec2"),
        }
    }

    /// One component of a pair, from a `u32` expression for its bits.
    pub(crate) fn component(self, bits: &str) -> String {
        match self.format {
            Format::DoubleSingle => {
                format!("{}({bits})", self.pick("bitcast<f32>", "uintBitsToFloat"))
            }
            Format::Binary64 => bits.to_owned(),
        }
    }

    /// The bits of one component of a pair.
    pub(crate) fn bits(self, component: &str) -> String {
        match self.format {
            Format::DoubleSingle => {
                format!("{}({component})", self.pick("bitcast<u32>", "floatBitsToUint"))
            }
            Format::Binary64 => component.to_owned(),
        }
    }

    /// The pair that is 1 if `condition` holds, and else 0.
    pub(crate) fn one_if(self, condition: &str) -> String {
        let pair = self.pair();
        match self.format {
            Format::DoubleSingle => {
                format!("{pair}({}({condition}), 0.0)", self.pick("f32", "float"))
            }
            Format::Binary64 => {
                format!("{pair}({}({condition}) * 0x3ff00000u, 0u)", self.pick("u32", "uint"))
            }
        }
    }

    /// A pair with the other sign. It is exact, so the lab can do it for a library with no `neg`.
    pub(crate) fn negated(self, pair: &str) -> String {
        match self.format {
            Format::DoubleSingle => format!("-{pair}"),
            Format::Binary64 => format!("{pair} ^ {}(0x80000000u, 0u)", self.pair()),
        }
    }

    /// A statement that names a value of the type `ty`.
    pub(crate) fn bind(self, ty: &str, name: &str, value: &str) -> String {
        match self.language {
            Language::Wgsl => format!("    let {name} = {value};\n"),
            Language::Glsl => format!("    {ty} {name} = {value};\n"),
        }
    }

    /// A type, as the language spells it.
    pub(crate) fn name_of(self, ty: &Type) -> String {
        match self.language {
            Language::Wgsl => ty.to_string(),
            Language::Glsl => glsl::type_name(ty),
        }
    }

    /// A statement that declares a variable for a function to write.
    pub(crate) fn variable(self, ty: &Type, name: &str, value: Option<&str>) -> String {
        let (ty, value) = (self.name_of(ty), value.map(|value| format!(" = {value}")));
        match self.language {
            Language::Wgsl => format!("    var {name}: {ty}{};\n", value.unwrap_or_default()),
            Language::Glsl => format!("    {ty} {name}{};\n", value.unwrap_or_default()),
        }
    }

    /// Such a variable as an argument.
    pub(crate) fn address(self, variable: &str) -> String {
        format!("{}{variable}", self.pick("&", ""))
    }

    /// The expression that is `yes` if `condition` holds, and else `no`.
    pub(crate) fn choice(self, condition: &str, yes: &str, no: &str) -> String {
        match self.language {
            Language::Wgsl => format!("select({no}, {yes}, {condition})"),
            Language::Glsl => format!("({condition} ? {yes} : {no})"),
        }
    }

    /// A function that takes and returns pairs.
    pub(crate) fn function(self, name: &str, parameters: &[String], body: &str) -> String {
        let pair = self.pair();
        let list = |typed: &dyn Fn(&String) -> String| {
            parameters.iter().map(typed).collect::<Vec<_>>().join(", ")
        };
        let head = match self.language {
            Language::Wgsl => format!("fn {name}({}) -> {pair}", list(&|p| format!("{p}: {pair}"))),
            Language::Glsl => format!("{pair} {name}({})", list(&|p| format!("{pair} {p}"))),
        };
        format!("\n{head} {{\n{body}}}\n")
    }
}
