//! Kernels that call each function of a GLSL library on unknown arguments, for the audit.

use std::ops::Range;
use std::sync::LazyLock;

use fp64_lab_kernel::Kernel;
use regex::{Captures, Regex};

use crate::{Flavor, glsl};

/// A definition's result type, name and parameters.
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)(\w+(?:\s*\[[\w\s]*\])?)\s+(\w+)\s*\(([\w\s,\[\]]*)\)\s*\{")
        .expect("the pattern is a constant")
});
/// A parameter's type, and the size that follows its name if it is an array.
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)(\w+(?:\s*\[[\w\s]*\])?)\s+\w+\s*(\[[\w\s]*\])?\s*$")
        .expect("the pattern is a constant")
});
/// The start of a structure or of a block of uniforms.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\b(?:struct|uniform)\s+\w+\s*\{").expect("the pattern is a constant")
});
/// A macro that a driver may or may not define, outside the `#extension` that asks for it, or
/// a name that is continued on the next line and so may be one.
static DRIVER_MACRO: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)#\s*extension\s+\w+|(\bGL_\w+|\w\\[\r\n]+\w)")
        .expect("the pattern is a constant")
});
/// The macros that are the same in every WebGL2.
const EVERYWHERE: [&str; 3] = ["GL_ES", "GL_FRAGMENT_PRECISION_HIGH", "GL_SPIRV"];
const STATEMENTS: [&str; 4] = ["if", "for", "while", "switch"];

/// A function of a GLSL library, which may lie in a branch of `#if` that is not compiled.
pub(crate) struct GlslCaller {
    /// The function's name.
    pub name: String,
    /// Where it is defined.
    pub span: Range<usize>,
    /// A kernel that passes it global variables, and leaves its result in another.
    pub kernel: Kernel,
}

impl Flavor {
    /// The opening brace of each outermost block that is not understood, and so may be a function.
    ///
    /// A macro may stand for its parameters, say, or a condition may cut through its signature. An
    /// extension's macro counts too, since each driver then compiles other code.
    pub(crate) fn unread_glsl_blocks(&self) -> Vec<Range<usize>> {
        let code = glsl::code(&self.source);
        let is_read = |definition: &Captures| {
            let is_parameter = |text: &str| PARAMETER.is_match(text);
            matches!(definition[3].trim(), "" | "void")
                || definition[3].split(',').all(is_parameter)
        };
        let definitions = DEFINITION.captures_iter(&code).filter(is_read);
        let read: Vec<usize> = (definitions.map(|found| found.get_match().end()))
            .chain(DECLARATION.find_iter(&code).map(|found| found.end()))
            .collect();
        let mut depth = 0;
        let braces = code.match_indices(['{', '}']).filter(|&(at, brace)| {
            depth += if brace == "{" { 1 } else { -1 };
            let line = code[..at].rsplit('\n').next().unwrap_or_default();
            let is_in_macro = line.trim_start().starts_with('#');
            brace == "{" && depth <= 1 && (is_in_macro || !read.contains(&(at + 1)))
        });
        let is_everywhere =
            |found: &Captures| found.get(1).is_none_or(|x| EVERYWHERE.contains(&x.as_str()));
        let macros = DRIVER_MACRO.captures_iter(&code).filter(|found| !is_everywhere(found));
        braces
            .map(|(at, _)| at..at + 1)
            .chain(macros.map(|found| found.get_match().range()))
            .collect()
    }

    /// A caller for each function of a GLSL library, and for each overload.
    pub(crate) fn glsl_callers(&self) -> Vec<GlslCaller> {
        let (code, blank) = (glsl::code(&self.source), self.catalogue_of(|_| false));
        let definitions = DEFINITION.captures_iter(&code);
        let mut callers: Vec<GlslCaller> = Vec::new();
        for definition in definitions.filter(|found| !STATEMENTS.contains(&&found[2])) {
            let kernel = calling(&blank, &definition);
            if callers.iter().all(|earlier| earlier.kernel != kernel) {
                let (name, span) = (definition[2].to_owned(), definition.get_match().range());
                callers.push(GlslCaller { name, span, kernel });
            }
        }
        callers
    }
}

fn calling(blank: &Kernel, definition: &Captures) -> Kernel {
    let (p, [result, name, parameters]) = (&blank.prefix, definition.extract().1);
    let parameters = parameters.split(',').filter_map(|text| PARAMETER.captures(text));
    let (mut helpers, arguments): (String, Vec<String>) = (parameters.enumerate())
        .map(|(n, found)| {
            let size = found.get(2).map_or("", |size| size.as_str());
            (format!("{} {p}argument{n}{size};\n", &found[1]), format!("{p}argument{n}"))
        })
        .unzip();
    let mut body = format!("{name}({});\n", arguments.join(", "));
    if result != "void" {
        helpers += &format!("{result} {p}result;\n");
        body.insert_str(0, &format!("{p}result = "));
    }
    Kernel { helpers, body, ..blank.clone() }
}
