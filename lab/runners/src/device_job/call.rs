//! Calls a vertex or fragment shader as a plain function, and packs its outputs into texels.

use fp64_lab_kernel::{DRAWN_INVOCATIONS, EntryJob, Fault, Number, Place, Port, TEXEL_WORDS};
use fp64_lab_translate::Shader;

use super::plain_function::PlainFunction;

/// The parts of a new entry point that calls the job's own.
pub(super) struct Call<'a> {
    job: &'a EntryJob,
    source: String,
    /// It starts no name in the shader.
    pub(super) prefix: String,
    /// The original parameters under new names, each with a comma after it.
    pub(super) parameters: String,
    /// The statement that makes the call.
    pub(super) statement: String,
    /// The expressions, of type `vec4<u32>`, that hold the words of one output after another.
    pub(super) texels: Vec<String>,
}

impl<'a> Call<'a> {
    pub(super) fn of(job: &'a EntryJob) -> Result<Self, Fault> {
        let name = &job.entry_point;
        let PlainFunction { source, parameters } = PlainFunction::new(&job.source, name, job.stage)
            .ok_or_else(|| uncallable(job, "its declaration was not found"))?;
        let mut prefix = "lab_".to_owned();
        while source.contains(&prefix) {
            prefix.insert(0, 'l');
        }
        let (mut declared, mut arguments) = (String::new(), String::new());
        for (index, (attributes, ty)) in parameters.iter().enumerate() {
            declared += &format!("{attributes} {prefix}in{index}: {ty}, ");
            arguments += &format!("{prefix}in{index}, ");
        }
        let mut words: Vec<_> = job.outputs.iter().flat_map(|port| bits(&prefix, port)).collect();
        words.resize(words.len().next_multiple_of(TEXEL_WORDS), "0u".to_owned());
        let texels = words.chunks(TEXEL_WORDS).map(|own| format!("vec4<u32>({})", own.join(", ")));
        let statement = format!("let {prefix}result = {name}({arguments});");
        Ok(Self { job, source, prefix, parameters: declared, statement, texels: texels.collect() })
    }

    /// The whole shader, with the new entry point's code at its end.
    pub(super) fn shader_with(&self, code: &str) -> Result<String, Fault> {
        let whole = format!("{}\n{code}", self.source);
        // A shader may give a name such as `vec4` its own meaning, which is no compiler's fault.
        Shader::parse(&whole).map_err(|error| uncallable(self.job, &error.message))?;
        Ok(whole)
    }
}

fn uncallable(job: &EntryJob, why: &str) -> Fault {
    Fault::Uncovered(format!("the lab cannot call `{}`: {why}", job.entry_point))
}

/// An expression for the bits of each of an output's components.
fn bits(prefix: &str, port: &Port) -> Vec<String> {
    let is_scalar = port.components == 1 && port.place != Place::ClipDistances;
    let word = |component| {
        let index = if is_scalar { String::new() } else { format!("[{component}]") };
        let value = format!("{prefix}{}{index}", port.name);
        match port.number {
            Number::U32 => value,
            Number::F16 => format!("bitcast<u32>(f32({value}))"),
            Number::F32 | Number::I32 => format!("bitcast<u32>({value})"),
        }
    };
    (0..port.components).map(word).collect()
}

/// Each output, given for each of [`Call::texels`] its value in one invocation after another.
pub(super) fn unpacked(outputs: &[Port], texels: &[impl AsRef<[u32]>]) -> Vec<Option<Vec<u32>>> {
    let word = |invocation: usize, index: usize| {
        texels[index / TEXEL_WORDS].as_ref()[invocation * TEXEL_WORDS + index % TEXEL_WORDS]
    };
    let mut end = 0;
    let output = |port: &Port| {
        let own = end..end + port.components;
        end = own.end;
        let words = |invocation| own.clone().map(move |index| word(invocation, index));
        Some((0..DRAWN_INVOCATIONS).flat_map(words).collect())
    };
    outputs.iter().map(output).collect()
}
