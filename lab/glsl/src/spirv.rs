//! A shader as SPIR-V that has the author's names, and the exact place of each operation.

use fp64_lab_kernel::{OUTPUT_BINDING, Stage};
use fp64_lab_source::{Diagnostic, LineStarts};
use serde::{Deserialize, Serialize};

use crate::lift::{FIRST_LINE, Lifted};
use crate::locate::Locator;
use crate::{Glsl, Kind, is_built_in, names};

/// The most calls of built-ins that the shader also overloads. Each costs a run of glslang.
const MAX_OVERLOADED_CALLS: usize = 64;

const HEADER_WORDS: usize = 5;
const OP_NAME: u32 = 5;
const OP_MEMBER_NAME: u32 = 6;
const OP_LINE: u32 = 8;
const OP_VARIABLE: u32 = 59;
const OP_DECORATE: u32 = 71;
const STORAGE_BUFFER: u32 = 12;
const BINDING: u32 = 33;

/// glslang's first complaint.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    /// The line of the text that it was given, from 1.
    pub line: Option<usize>,
    /// Its own words.
    pub message: String,
}

/// Runs glslang on ES 3.10 for Vulkan, with loose uniforms allowed. The SPIR-V must have an
/// `OpLine` for each line, and every function, whether or not it is called.
pub type Compile<'a> = &'a (dyn Fn(&str, Stage) -> Result<Vec<u32>, Refusal> + Sync);

impl Glsl {
    /// Compiles the shader followed by `extra`, which is ES 3.00 that may declare storage buffers.
    ///
    /// Each `OpLine` has the line and the column, in bytes, of a token of [`Self::text`]: the
    /// operator, or the name of what is called or constructed. Code from `extra` has line 0. A
    /// library gets a `main` that only initialises its globals. The shader's own resources have
    /// the bindings after [`OUTPUT_BINDING`].
    pub fn spirv(&self, extra: &str, compile: Compile) -> Result<Vec<u32>, Diagnostic> {
        let (words, prefix) = self.compile(extra, compile)?;
        let lines = LineStarts::new(self.text());
        let (header, code) = words.split_at(HEADER_WORDS.min(words.len()));
        let added = instructions(code).filter_map(|(opcode, words)| match (opcode, words) {
            (OP_VARIABLE, &[_, _, id, STORAGE_BUFFER]) => Some(id),
            _ => None,
        });
        let (added, mut binding) = (Vec::from_iter(added), OUTPUT_BINDING);
        let op_line = |file, token: Option<usize>| {
            let (line, column) = token.map_or((0, 0), |at| {
                let (line, start) = lines.line_of(self.tokens[at].start);
                (line, self.tokens[at].start - start + 1)
            });
            [4 << 16 | OP_LINE, file, line as u32, column as u32]
        };
        let (mut restored, mut locator, mut file) = (header.to_vec(), Locator::new(self), 0);
        for (opcode, instruction) in instructions(code) {
            match (opcode, instruction) {
                (OP_DECORATE, &[first, id, BINDING, _]) if !added.contains(&id) => {
                    binding += 1;
                    restored.extend([first, id, BINDING, binding]);
                }
                (OP_LINE, &[_, own_file, line, _]) => {
                    file = own_file;
                    restored.extend(op_line(file, locator.line(self.token_on(line as usize))));
                }
                (OP_NAME, [_, _, _, ..]) => restored.extend(renamed(instruction, 2, &prefix)),
                (OP_MEMBER_NAME, [_, _, _, _, ..]) => {
                    restored.extend(renamed(instruction, 3, &prefix));
                }
                _ => {
                    if let Some(token) = locator.moved(opcode, instruction) {
                        restored.extend(op_line(file, Some(token)));
                    }
                    restored.extend(instruction);
                }
            }
        }
        Ok(restored)
    }

    /// glslang's SPIR-V, and the prefix of the author's names in it.
    fn compile(&self, extra: &str, compile: Compile) -> Result<(Vec<u32>, String), Diagnostic> {
        let mut built_ins = Vec::new();
        loop {
            let Lifted { text, prefix } = self.lift(extra, &built_ins);
            let Refusal { line, message } = match compile(&text, self.stage) {
                Ok(words) => return Ok((words, prefix)),
                Err(refusal) => refusal,
            };
            // ES 1.00 may overload a built-in, and only glslang knows which a call means.
            let at = line.and_then(|line| self.token_on(line)).unwrap_or(usize::MAX);
            let name = self.token(at);
            let is_overloaded = is_built_in(name) && self.functions.iter().any(|x| x.name == name);
            if !is_overloaded || built_ins.contains(&at) || built_ins.len() >= MAX_OVERLOADED_CALLS
            {
                let message = message.trim_start_matches("'' :").trim_start().replace(&prefix, "");
                return Err(self.unknown_type(at).unwrap_or_else(|| self.at_token(at, message)));
            }
            built_ins.push(at);
        }
    }

    /// The better message if glslang stops at a declaration, which it calls a syntax error, because
    /// the type is not declared.
    fn unknown_type(&self, at: usize) -> Option<Diagnostic> {
        let is_authors = |at: usize| {
            self.tokens.get(at).is_some_and(|token| token.kind == Kind::Word)
                && names::own(self.token(at)).is_none()
        };
        let is_declared =
            |name| (1..at).any(|x| self.token(x - 1) == "struct" && self.token(x) == name);
        let is_unknown =
            |&ty: &usize| is_authors(ty) && is_authors(ty + 1) && !is_declared(self.token(ty));
        let ty = [at.checked_sub(1)?, at].into_iter().find(is_unknown)?;
        let name = self.token(ty);
        Some(self.at_token(
            ty,
            format!("`{name}` is not a type; does it need an #include or a --define?"),
        ))
    }

    /// The token that glslang means by a line. It gives a call the line of its closing bracket.
    fn token_on(&self, line: usize) -> Option<usize> {
        let at = line.checked_sub(FIRST_LINE).filter(|&at| at < self.tokens.len())?;
        let name = self.partner(at).checked_sub(1).filter(|_| self.token(at) == ")");
        Some(name.filter(|&name| self.tokens[name].kind == Kind::Word).unwrap_or(at))
    }
}

/// The opcode and the words of each instruction.
fn instructions(mut code: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    std::iter::from_fn(move || {
        let first = *code.first()?;
        Some((first & 0xffff, code.split_off(..(first as usize >> 16).max(1))?))
    })
}

/// An instruction with the prefix taken out of the string that follows its first `fixed` words.
fn renamed(instruction: &[u32], fixed: usize, prefix: &str) -> Vec<u32> {
    let bytes = instruction[fixed..].iter().flat_map(|word| word.to_le_bytes());
    let name: String = bytes.take_while(|&byte| byte != 0).map(char::from).collect();
    let name = name.replace(prefix, "") + "\0\0\0\0";
    let packed = name.as_bytes().as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
    let mut words: Vec<u32> = instruction[..fixed].iter().copied().chain(packed).collect();
    words[0] = (words.len() as u32) << 16 | (words[0] & 0xffff);
    words
}
