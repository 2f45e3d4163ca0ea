//! Reads a GLSL ES library's declarations, since naga cannot.
//!
//! glslang checks the code. This only finds the functions that the lab must call.

use std::sync::LazyLock;

use fp64_lab_source::{Defines, Source};
use fp64_lab_translate::{Member, Scalar, Signature, Type};
use regex::{Captures, Regex};

macro_rules! pattern {
    ($name:ident, $text:literal) => {
        static $name: LazyLock<Regex> =
            LazyLock::new(|| Regex::new($text).expect("the pattern is a constant"));
    };
}

pattern!(COMMENT, r"//[^\n]*|(?s:/\*.*?\*/)");
pattern!(WGSL_FUNCTION, r"(?-u:\b)fn[ \t\n]");
pattern!(FUNCTION, r"(?-u)(\w+)\s+(\w+)\s*\(([\w\s,]*)\)\s*\{");
pattern!(STRUCT, r"(?-u)\bstruct\s+(\w+)\s*\{([\w\s,;]*)\}");
pattern!(BLOCK, r"(?-u:\buniform\s+\w+\s*)\{[^}]*\}");
pattern!(LOOSE_UNIFORM, r"(?-u)\buniform\s+([\w\s,\[\]]+);");
pattern!(VERSION, r"(?m)^[ \t]*#[ \t]*version[^\n]*");

const QUALIFIERS: [&str; 6] = ["const", "in", "uniform", "highp", "mediump", "lowp"];

/// The text with each match blanked, so that offsets stay.
fn blanked(pattern: &Regex, text: &str) -> String {
    pattern.replace_all(text, |found: &Captures| " ".repeat(found[0].len())).into_owned()
}

pub(crate) fn code(source: &Source) -> String {
    blanked(&COMMENT, source.text())
}

/// Every WGSL function starts with `fn`, which no GLSL has.
pub(crate) fn is_glsl(source: &Source) -> bool {
    let has_no_fn = |text: &str| !text.lines().any(|line| line.trim_start().starts_with("fn "));
    has_no_fn(source.text()) && {
        let code = code(source);
        !WGSL_FUNCTION.is_match(&code) && FUNCTION.is_match(&code)
    }
}

/// The library as it is, but for what a kernel cannot have: a second `#version`, and uniforms
/// outside a block, which wgpu cannot set. Lines keep their numbers.
pub(crate) fn embeddable(whole: &Source) -> Source {
    let versions = VERSION.find_iter(whole.text()).map(|line| (line.range(), String::new()));
    let source = whole.replaced(versions);
    let code = blanked(&BLOCK, &code(&source));
    let loose = LOOSE_UNIFORM.captures_iter(&code).filter_map(|found| {
        let declaration = found.get(1).filter(|text| !text.as_str().contains("sampler"))?.as_str();
        let name = declarations(declaration).first()?.1.split('[').next()?;
        Some((
            found.get(0)?.range(),
            format!("layout(std140) uniform {name}Block {{ {declaration}; }};"),
        ))
    });
    source.replaced(loose)
}

/// The library after its defines, with its first line numbered 1.
pub(crate) fn with_defines(source: &Source, defines: &Defines) -> String {
    let set = defines.iter().filter(|(_, value)| *value != 0.0);
    let lines: String = set.map(|(name, value)| format!("#define {name} {value}\n")).collect();
    format!("layout(std140) uniform;\n{lines}#line 1\n{}", source.text())
}

/// The type and name of each variable in text like `float a, b; highp vec2 c`.
fn declarations(text: &str) -> Vec<(&str, &str)> {
    let mut found = Vec::new();
    for statement in text.split(';') {
        let words = statement.split(|c: char| c == ',' || c.is_whitespace());
        let mut words = words.filter(|word| !word.is_empty() && !QUALIFIERS.contains(word));
        if let Some(ty) = words.next() {
            found.extend(words.map(|name| (ty, name)));
        }
    }
    found
}

fn plain_type(name: &str) -> Option<Type> {
    match name {
        "float" => Some(Type::Scalar(Scalar::F32)),
        "vec2" => Some(Type::Vector(Scalar::F32, 2)),
        "uvec2" => Some(Type::Vector(Scalar::U32, 2)),
        "bool" => Some(Type::Scalar(Scalar::Bool)),
        _ => None,
    }
}

fn ty(name: &str, code: &str) -> Type {
    let structure = || {
        let found = STRUCT.captures_iter(code).find(|found| found[1] == *name)?;
        let member = |(ty, name): (&str, &str)| {
            Some(Member { name: name.to_owned(), ty: plain_type(ty)?, offset: 0 })
        };
        let members = declarations(&found[2]).into_iter().map(member).collect::<Option<_>>()?;
        Some(Type::Struct(name.to_owned(), members))
    };
    plain_type(name).or_else(structure).unwrap_or_else(|| Type::Other(name.to_owned()))
}

/// The functions that the library defines, in any branch of its conditions.
pub(crate) fn functions(source: &Source) -> Vec<Signature> {
    let code = code(source);
    let signature = |found: Captures| {
        let parameters = found[3].split(',').flat_map(declarations);
        Signature {
            name: found[2].to_owned(),
            parameters: parameters.map(|(of, name)| (name.to_owned(), ty(of, &code))).collect(),
            result: Some(ty(&found[1], &code)),
            span: found.get_match().range(),
        }
    };
    FUNCTION.captures_iter(&code).map(signature).collect()
}
