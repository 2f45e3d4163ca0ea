//! A GLSL library's functions, in the types that describe WGSL's.

use fp64_lab_glsl::{self as glsl, Direction, Function, Glsl, Parameter};
use fp64_lab_translate::{Member, Scalar, Signature, Type};

/// No value nests deeper or has more parts than this, so a larger type is known only by its name.
const MAX_PARTS: usize = 4;

/// Each function but `main`. A parameter that is `out` or `inout` is a pointer.
pub(crate) fn signatures(glsl: &Glsl) -> Vec<Signature> {
    let parameter = |Parameter { direction, variable }: &Parameter| {
        let ty = described(glsl, &variable.ty, MAX_PARTS);
        let ty = if *direction == Direction::In { ty } else { Type::Pointer(Box::new(ty)) };
        (variable.name.clone(), ty)
    };
    let signature = |function: &Function| Signature {
        name: function.name.clone(),
        parameters: function.parameters.iter().map(parameter).collect(),
        result: (function.result != glsl::Type::Void)
            .then(|| described(glsl, &function.result, MAX_PARTS)),
        span: function.span.clone(),
    };
    glsl.functions.iter().filter(|function| function.name != "main").map(signature).collect()
}

fn described(glsl: &Glsl, ty: &glsl::Type, depth: usize) -> Type {
    let scalar = |scalar: &glsl::Scalar| match scalar {
        glsl::Scalar::Float => Scalar::F32,
        glsl::Scalar::Int => Scalar::I32,
        glsl::Scalar::Uint => Scalar::U32,
        glsl::Scalar::Bool => Scalar::Bool,
    };
    let part = |ty: &glsl::Type| described(glsl, ty, depth - 1);
    let known = match ty {
        glsl::Type::Scalar(of) => Some(Type::Scalar(scalar(of))),
        glsl::Type::Vector(of, length) => Some(Type::Vector(scalar(of), *length as u32)),
        glsl::Type::Array(element, length) if depth > 0 => {
            let length = length.value.filter(|length| (1..=MAX_PARTS).contains(length));
            let array = |length| Type::Array {
                element: Box::new(part(element)),
                length: Some(length as u32),
                stride: 0,
            };
            length.map(array)
        }
        glsl::Type::Struct(name) if depth > 0 => {
            let member = |one: &glsl::Variable| Member {
                name: one.name.clone(),
                ty: part(&one.ty),
                offset: 0,
            };
            let found = glsl.structure(name).filter(|found| found.members.len() <= MAX_PARTS);
            found
                .map(|found| Type::Struct(name.clone(), found.members.iter().map(member).collect()))
        }
        _ => None,
    };
    known.unwrap_or_else(|| Type::Other(ty.to_string()))
}

/// A type of one of those signatures, as GLSL spells it.
pub(crate) fn type_name(ty: &Type) -> String {
    let spelling = |scalar: &Scalar| match scalar {
        Scalar::F32 | Scalar::F64 => ("float", ""),
        Scalar::I32 => ("int", "i"),
        Scalar::U32 => ("uint", "u"),
        Scalar::Bool => ("bool", "b"),
    };
    match ty {
        Type::Scalar(scalar) => spelling(scalar).0.to_owned(),
        Type::Vector(scalar, length) => format!("{}vec{length}", spelling(scalar).1),
        Type::Matrix(_, columns, rows) => format!("mat{columns}x{rows}"),
        Type::Array { element, length, .. } => {
            format!("{}[{}]", type_name(element), length.unwrap_or_default())
        }
        Type::Pointer(target) => type_name(target),
        Type::Struct(name, _) | Type::Other(name) => name.clone(),
    }
}
