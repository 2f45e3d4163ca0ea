//! Writes a call of a GLSL function into a kernel.

use std::fmt::Write;

use fp64_lab_glsl::{self as glsl, Direction, Function, Glsl, Precision, Type, Unpassable};
use fp64_lab_kernel::Kernel;
use fp64_lab_source::{Diagnostic, did_you_mean};
use fp64_lab_translate::Scalar;

use crate::{Call, Word};

/// The functions of a name, or the one overload that a signature such as `sum(vec2,float)` names.
pub fn glsl_functions<'g>(glsl: &'g Glsl, name: &str) -> Result<Vec<&'g Function>, Diagnostic> {
    let signature: String = name.split_whitespace().collect();
    let is_meant =
        |function: &&Function| function.name == name || function.signature() == signature;
    let meant: Vec<&Function> = glsl.functions.iter().filter(is_meant).collect();
    if meant.is_empty() {
        let spelling =
            |x: &Function| if name.contains('(') { x.signature() } else { x.name.clone() };
        let hint = did_you_mean(name, glsl.functions.iter().map(spelling));
        return Err(Diagnostic::new(format!("there is no function `{name}`{hint}")));
    }
    Ok(meant)
}

/// Adds a call of a function, by the name that the kernel's library has for it.
///
/// An `out` parameter takes no argument. It and an `inout` are written after the result.
/// With `samplers`, a sampler parameter gets a uniform of its own, which only an analysis can bind.
pub fn add_glsl_call(
    kernel: &mut Kernel,
    glsl: &Glsl,
    function: &Function,
    name: &str,
    samplers: bool,
) -> Result<Call, Diagnostic> {
    write_call(kernel, glsl, function, name, samplers).map_err(|why| {
        let message = format!("`{}` cannot be called by itself: {why}", function.name);
        glsl.as_used.diagnostic(Some(function.name_span.clone()), message)
    })
}

fn write_call(
    kernel: &mut Kernel,
    glsl: &Glsl,
    function: &Function,
    name: &str,
    samplers: bool,
) -> Result<Call, Unpassable> {
    let stem = format!("{}call{}", kernel.prefix, kernel.body.lines().count());
    let (parameters, returned, written) = Default::default();
    let mut call = Call { parameters, returned, written, span: function.name_span.clone() };
    let (mut arguments, mut changed) = (Vec::new(), Vec::new());
    for (number, glsl::Parameter { direction, variable }) in function.parameters.iter().enumerate()
    {
        let (local, mut words) = (format!("{stem}_{number}"), Vec::new());
        if samplers && matches!(variable.ty, Type::Sampler(_)) {
            _ = writeln!(
                kernel.helpers,
                "uniform {};",
                variable.ty.declare(Precision::High, &local)
            );
            arguments.push(local);
            continue;
        }
        let scalars = glsl.words(&variable.name, &variable.ty)?;
        let place = |word: &glsl::Word| format!("{local}{}", &word.path[variable.name.len()..]);
        _ = writeln!(kernel.body, "    {};", variable.ty.declare(Precision::High, &local));
        if *direction != Direction::Out {
            for scalar in &scalars {
                words.push(next_word(&mut kernel.input_words, scalar));
                let value = scalar.scalar.from_bits(&kernel.input(kernel.input_words - 1));
                _ = writeln!(kernel.body, "    {} = {value};", place(scalar));
            }
            call.parameters.push((variable.name.clone(), words));
        }
        if *direction != Direction::In {
            changed.extend(scalars.into_iter().map(|scalar| (place(&scalar), scalar)));
        }
        arguments.push(local);
    }
    let result = match &function.result {
        Type::Void => String::new(),
        ty => format!("{} = ", ty.declare(Precision::High, &stem)),
    };
    _ = writeln!(kernel.body, "    {result}{name}({});", arguments.join(", "));
    let mut store = |place: &str, scalar: &glsl::Word| {
        let word = next_word(&mut kernel.output_words, scalar);
        let (output, bits) = (kernel.output(word.index), scalar.scalar.to_bits(place));
        _ = writeln!(kernel.body, "    {output} = {bits};");
        word
    };
    for scalar in glsl.words("result", &function.result)? {
        call.returned.push(store(&scalar.path.replacen("result", &stem, 1), &scalar));
    }
    call.written.extend(changed.iter().map(|(place, scalar)| store(place, scalar)));
    Ok(call)
}

fn next_word(count: &mut usize, word: &glsl::Word) -> Word {
    let scalar = match word.scalar {
        glsl::Scalar::Float => Scalar::F32,
        glsl::Scalar::Int => Scalar::I32,
        glsl::Scalar::Uint => Scalar::U32,
        glsl::Scalar::Bool => Scalar::Bool,
    };
    *count += 1;
    Word { path: word.path.clone(), scalar, index: *count - 1 }
}
