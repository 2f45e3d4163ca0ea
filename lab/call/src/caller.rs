//! Kernels that call any function of any WGSL source, with its scalars flattened to words.

use std::ops::Range;

use fp64_lab_kernel::{Kernel, OUTPUT_BINDING, UNWRITTEN};
use fp64_lab_source::{Defines, Diagnostic, Source, did_you_mean, parse_number};
use fp64_lab_translate::{Scalar, Shader, Signature, Type};

use crate::parse::{located, parse_kernel};
use crate::uniforms::Uniforms;

/// Starts the name of each function that is a library's own business.
const PRIVATE_PREFIX: &str = "fp64_";

/// The most scalars that one call may take or give.
pub const MAX_SCALARS: usize = 1024;

/// A WGSL source, and a kernel that makes the calls added so far.
pub struct Caller {
    /// The source, with conditions resolved and resources moved past the lab's bindings.
    pub source: Source,
    /// The source, parsed.
    pub shader: Shader,
    /// Its functions.
    pub functions: Vec<Signature>,
    /// The kernel. It has no resources until [`Caller::fill`] gives them values.
    pub kernel: Kernel,
}

/// Where one call's values lie among a lane's words.
#[derive(Clone, Debug)]
pub struct Call {
    /// Each parameter's name and scalars.
    pub parameters: Vec<(String, Vec<Word>)>,
    /// The scalars that it returns.
    pub returned: Vec<Word>,
    /// The scalars that its pointer parameters hold afterwards.
    pub written: Vec<Word>,
    pub(crate) span: Range<usize>,
}

/// One scalar, as one word of a lane's input or output.
#[derive(Clone, Debug)]
pub struct Word {
    /// How WGSL would name it, as in `point.x`.
    pub path: String,
    /// Its type.
    pub scalar: Scalar,
    /// Which word of the lane it is.
    pub index: usize,
}

/// Whether a function of this name is for other code to call.
pub fn is_public(name: &str) -> bool {
    !name.starts_with(PRIVATE_PREFIX)
}

/// The parts of a composite type, each with the WGSL that selects it.
fn parts(ty: &Type) -> Option<Vec<(String, Type)>> {
    let indexed = |count: u32, part: Type| {
        (count as usize <= MAX_SCALARS)
            .then(|| (0..count).map(|i| (format!("[{i}]"), part.clone())).collect())
    };
    match ty {
        Type::Vector(scalar, length) => {
            let names = [".x", ".y", ".z", ".w"].into_iter().take(*length as usize);
            Some(names.map(|name| (name.to_owned(), Type::Scalar(*scalar))).collect())
        }
        Type::Matrix(scalar, columns, rows) => indexed(*columns, Type::Vector(*scalar, *rows)),
        Type::Array { element, length, .. } => indexed((*length)?, (**element).clone()),
        Type::Struct(_, members) => Some(
            members.iter().map(|member| (format!(".{}", member.name), member.ty.clone())).collect(),
        ),
        Type::Scalar(_) | Type::Pointer(_) | Type::Other(_) => None,
    }
}

impl Caller {
    /// Prepares a source as it was read.
    pub fn new(whole: &Source, defines: &Defines) -> Result<Self, Diagnostic> {
        let source = whole.preprocess(defines)?.with_bindings_from(OUTPUT_BINDING + 1);
        let shader = Shader::parse(source.text()).map_err(located(&source))?;
        let (functions, kernel) = (shader.functions(), Kernel::over(source.text()));
        Ok(Self { source, shader, functions, kernel })
    }

    /// Adds a call of the named function to the kernel, which an error leaves as it was.
    pub fn add(&mut self, name: &str) -> Result<Call, Diagnostic> {
        let mut kernel = self.kernel.clone();
        let call = add_call(&mut kernel, name, &self.functions, &self.source)?;
        self.kernel = kernel;
        Ok(call)
    }

    /// Gives values to the resources that the calls reach.
    pub fn fill(&mut self, uniforms: &Uniforms, how_to_set: &str) -> Result<(), Diagnostic> {
        let shader = parse_kernel(&self.kernel, &self.source)?;
        self.kernel.resources =
            uniforms.fill_for(&self.kernel, &shader, &self.source, how_to_set)?;
        Ok(())
    }

    /// Gives `value` to each uniform that the calls read and `uniforms` lacks, and names those.
    pub fn set_rest(&self, uniforms: &mut Uniforms, value: f64) -> Result<Vec<String>, Diagnostic> {
        let shader = parse_kernel(&self.kernel, &self.source)?;
        let globals = crate::uniforms::globals_of(&self.kernel, &shader, &self.source)?;
        uniforms.set_rest(&globals, &self.source, value)
    }

    /// What naga cannot write as SPIR-V in all that the calls reach, at the user's lines.
    pub fn defects(&self) -> Result<Vec<Diagnostic>, Diagnostic> {
        let shader = parse_kernel(&self.kernel, &self.source)?;
        let entry_point = self.kernel.entry_point(fp64_lab_kernel::Stage::Compute);
        Ok(crate::defects(&shader, Some(&entry_point), &self.source))
    }
}

impl Call {
    /// Its input words, from one comma-separated argument for each parameter.
    pub fn encode(
        &self,
        source: &Source,
        arguments: &[impl AsRef<str>],
    ) -> Result<Vec<u32>, Diagnostic> {
        let error = |message| source.diagnostic(Some(self.span.clone()), message);
        if arguments.len() != self.parameters.len() {
            let (due, given) = (self.parameters.len(), arguments.len());
            return Err(error(format!(
                "this takes {due} arguments, not {given}; write a vector as 1,2"
            )));
        }
        let mut words = Vec::new();
        for ((name, scalars), argument) in self.parameters.iter().zip(arguments) {
            let texts: Vec<&str> = argument.as_ref().split(',').map(str::trim).collect();
            if texts.len() != scalars.len() {
                return Err(error(format!(
                    "`{name}` holds {} numbers, not {}",
                    scalars.len(),
                    texts.len()
                )));
            }
            for (word, text) in scalars.iter().zip(texts) {
                let unfit =
                    || error(format!("`{}` is {}, which `{text}` is not", word.path, word.scalar));
                words.push(word.encode(text).ok_or_else(unfit)?);
            }
        }
        Ok(words)
    }
}

/// Adds a call of the named function to the kernel, which is of no use after an error.
pub fn add_call(
    kernel: &mut Kernel,
    name: &str,
    functions: &[Signature],
    source: &Source,
) -> Result<Call, Diagnostic> {
    let function = functions.iter().find(|function| function.name == name).ok_or_else(|| {
        let hint = did_you_mean(name, functions.iter().map(|function| &function.name));
        Diagnostic::new(format!(
            "there is no function `{name}` (entry points cannot be called){hint}"
        ))
    })?;
    write_call(kernel, function).map_err(|ty| {
        let message = format!(
            "`{name}` cannot be called: `{ty}` is not up to {MAX_SCALARS} of bool, i32, u32 and f32"
        );
        source.diagnostic(Some(function.span.clone()), message)
    })
}

/// Writes the call, or gives the type that cannot be passed.
fn write_call(kernel: &mut Kernel, function: &Signature) -> Result<Call, Type> {
    let stem = format!("{}call{}", kernel.prefix, kernel.body.lines().count());
    let mut call = Call {
        parameters: Vec::new(),
        returned: Vec::new(),
        written: Vec::new(),
        span: function.span.clone(),
    };
    let mut arguments = Vec::new();
    let mut pointers = Vec::new();
    for (index, (name, ty)) in function.parameters.iter().enumerate() {
        let mut words = Vec::new();
        if let Type::Pointer(target) = ty {
            let (variable, value) =
                (format!("{stem}_{index}"), load(kernel, target, name, &mut words)?);
            kernel.body += &format!("    var {variable} = {value};\n");
            arguments.push(format!("&{variable}"));
            pointers.push((target, variable, name));
        } else {
            arguments.push(load(kernel, ty, name, &mut words)?);
        }
        call.parameters.push((name.clone(), words));
    }
    let binding = function.result.as_ref().map(|_| format!("let {stem} = ")).unwrap_or_default();
    kernel.body += &format!("    {binding}{}({});\n", function.name, arguments.join(", "));
    if let Some(ty) = &function.result {
        store(kernel, ty, &stem, "result", &mut call.returned)?;
    }
    for (ty, variable, name) in pointers {
        store(kernel, ty, &variable, name, &mut call.written)?;
    }
    Ok(call)
}

/// The expression that builds a value of `ty` from the next input words.
fn load(kernel: &mut Kernel, ty: &Type, path: &str, words: &mut Vec<Word>) -> Result<String, Type> {
    let &Type::Scalar(scalar) = ty else {
        let loaded = parts(ty)
            .ok_or_else(|| ty.clone())?
            .into_iter()
            .map(|(step, part)| load(kernel, &part, &format!("{path}{step}"), words));
        return Ok(format!("{ty}({})", loaded.collect::<Result<Vec<_>, _>>()?.join(", ")));
    };
    let index = next_word(&mut kernel.input_words, scalar, path, words)?;
    let word = kernel.input(index);
    Ok(match scalar {
        Scalar::Bool => format!("({word} != 0u)"),
        Scalar::U32 => word,
        _ => format!("bitcast<{scalar}>({word})"),
    })
}

/// Writes the raw bits of `value` to the next output words.
fn store(
    kernel: &mut Kernel,
    ty: &Type,
    value: &str,
    path: &str,
    words: &mut Vec<Word>,
) -> Result<(), Type> {
    let &Type::Scalar(scalar) = ty else {
        return parts(ty).ok_or_else(|| ty.clone())?.into_iter().try_for_each(|(step, part)| {
            store(kernel, &part, &format!("{value}{step}"), &format!("{path}{step}"), words)
        });
    };
    let index = next_word(&mut kernel.output_words, scalar, path, words)?;
    let convert = if scalar == Scalar::Bool { "u32" } else { "bitcast<u32>" };
    kernel.body += &format!("    {} = {convert}({value});\n", kernel.output(index));
    Ok(())
}

fn next_word(
    count: &mut usize,
    scalar: Scalar,
    path: &str,
    words: &mut Vec<Word>,
) -> Result<usize, Type> {
    if scalar.words() != 1 || words.len() >= MAX_SCALARS {
        return Err(Type::Other(format!("{path}: {scalar}")));
    }
    words.push(Word { path: path.to_owned(), scalar, index: *count });
    *count += 1;
    Ok(*count - 1)
}

impl Word {
    fn encode(&self, text: &str) -> Option<u32> {
        let number = || text.parse::<bool>().map(f64::from).or_else(|_| parse_number(text)).ok();
        let whole = |least: f64, greatest: f64| {
            number()
                .filter(|n| n.fract() == 0.0 && (least..=greatest).contains(n))
                .map(|n| n as i64 as u32)
        };
        match self.scalar {
            // Reading a decimal as a double first would round it twice.
            Scalar::F32 => text.parse().ok().or_else(|| Some(number()? as f32)).map(f32::to_bits),
            Scalar::I32 => whole(i32::MIN.into(), i32::MAX.into()),
            Scalar::U32 => whole(0.0, u32::MAX.into()),
            Scalar::Bool => whole(0.0, 1.0),
            Scalar::F64 => None,
        }
    }

    /// Its value among a lane's words. A bool is 0 or 1.
    pub fn value(&self, lane: &[u32]) -> f64 {
        let bits = lane[self.index];
        match self.scalar {
            Scalar::F32 => f32::from_bits(bits).into(),
            Scalar::I32 => (bits as i32).into(),
            _ => bits.into(),
        }
    }

    /// Whether two lanes hold the same bits here. Any NaN that a shader wrote equals any other.
    pub fn agrees(&self, one: &[u32], other: &[u32]) -> bool {
        let (one, other) = (one[self.index], other[self.index]);
        one == other || (self.scalar == Scalar::F32 && same_float(one, other))
    }
}

/// Whether two `f32` have the same bits, or are both a NaN that a shader wrote.
pub fn same_float(one: u32, other: u32) -> bool {
    one == other
        || [one, other].iter().all(|bits| f32::from_bits(*bits).is_nan() && *bits != UNWRITTEN)
}
