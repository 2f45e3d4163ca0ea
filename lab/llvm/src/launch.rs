//! One kernel's MSL, with the cases to run it on.

use std::borrow::Cow;
use std::collections::BTreeMap;

use fp64_lab_kernel::{
    Answer, BindingKind, Case, DRAWN_INVOCATIONS, EntryJob, Fault, Job, Stage, TEXEL_WORDS,
    TEXTURE_WIDTH, UNWRITTEN,
};

use crate::call::{Block, Call};
use crate::{coverage, lanes};

/// Pixels in a row of a quad.
const QUAD_WIDTH: usize = 2;

/// A kernel that is ready to compile and run.
pub struct Launch<'a> {
    pub(crate) msl: &'a str,
    pub(crate) call: Call,
    job: Cow<'a, EntryJob>,
    /// The vertices or pixels of a draw.
    drawn: usize,
}

impl<'a> Launch<'a> {
    /// Binds a job of lanes to the entry point of `msl`, or names what is not covered.
    ///
    /// `bindings` has the binding behind each `buffer(N)`, `texture(N)` and `sizeN` in the code.
    pub fn new(
        msl: &'a str,
        entry_point: &str,
        bindings: &BTreeMap<String, u32>,
        job: &Job,
    ) -> Result<Self, Fault> {
        coverage::check(msl)?;
        if coverage::has_derivatives(msl) {
            return Err(Fault::Unsupported("lanes form no quads for a derivative".to_owned()));
        }
        let entry = lanes::as_entry(job, entry_point);
        let call = Call::new(msl, entry_point, bindings, &entry, TEXTURE_WIDTH)?;
        Ok(Self { msl, call, job: Cow::Owned(entry), drawn: job.output_len() / TEXEL_WORDS })
    }

    /// Adds a job of lanes that [shares its code](Job::shares_code_with) with the first.
    pub fn add(&mut self, job: &Job) {
        let cases = lanes::as_entry(job, &self.job.entry_point).cases;
        self.job.to_mut().cases.extend(cases);
    }

    /// The same as [`Self::new`], for a job that runs any entry point.
    pub fn of_entry(
        msl: &'a str,
        entry_point: &str,
        bindings: &BTreeMap<String, u32>,
        job: &'a EntryJob,
    ) -> Result<Self, Fault> {
        coverage::check(msl)?;
        let call = Call::new(msl, entry_point, bindings, job, QUAD_WIDTH)?;
        Ok(Self { msl, call, job: Cow::Borrowed(job), drawn: DRAWN_INVOCATIONS })
    }

    /// Appends its part of the file that `runtime/main.c` reads. A draw is a dispatch of quads.
    pub(crate) fn write_input(&self, words: &mut Vec<u32>) {
        let draws = self.job.stage != Stage::Compute;
        let (quad, quads) = (DRAWN_INVOCATIONS as u32, (self.drawn / DRAWN_INVOCATIONS) as u32);
        let takes_turns = coverage::has_derivatives(self.msl) || coverage::has_barriers(self.msl);
        let start = words.len();
        words.extend([0, takes_turns.into()]);
        words.extend(if draws { [quad, 1, 1] } else { self.job.workgroup_size });
        words.push(self.job.cases.len() as u32);
        for case in &self.job.cases {
            words.extend(if draws { [quads, 1, 1] } else { case.workgroups });
            words.push(self.call.blocks.len() as u32);
            for block in &self.call.blocks {
                let contents = self.contents(block, case);
                words.extend([self.is_result(block).into(), contents.len() as u32]);
                words.extend_from_slice(&contents);
            }
        }
        words[start] = (words.len() - start - 1) as u32;
    }

    /// Takes its results from the front of what the runtime printed.
    pub(crate) fn read_answers(&self, words: &mut &[u32]) -> Option<Vec<Answer>> {
        self.job.cases.iter().map(|case| self.read_answer(case, words)).collect()
    }

    fn read_answer(&self, case: &Case, words: &mut &[u32]) -> Option<Answer> {
        let mut answer = Answer {
            contents: vec![Vec::new(); self.job.bindings.len()],
            outputs: vec![None; self.job.outputs.len()],
        };
        for block in self.call.blocks.iter().filter(|block| self.is_result(block)) {
            let result = words.split_off(..self.contents(block, case).len())?;
            match *block {
                Block::Binding(index) => {
                    answer.contents[index] = as_stored(self.job.bindings[index].kind, result);
                }
                Block::Output(index) => answer.outputs[index] = Some(result.to_vec()),
                Block::Input(_) | Block::Sizes(_) | Block::Fixed(_) => {}
            }
        }
        Some(answer)
    }

    fn is_result(&self, block: &Block) -> bool {
        match *block {
            Block::Binding(index) => self.job.bindings[index].kind.is_writable(),
            Block::Output(_) => true,
            Block::Input(_) | Block::Sizes(_) | Block::Fixed(_) => false,
        }
    }

    fn contents<'c>(&self, block: &'c Block, case: &'c Case) -> Cow<'c, [u32]> {
        let bytes = |index: usize| size_of_val(case.contents[index].as_slice()) as u32;
        match block {
            Block::Binding(index) => Cow::Borrowed(&case.contents[*index]),
            Block::Input(index) => Cow::Borrowed(&case.inputs[*index]),
            Block::Output(index) => {
                Cow::Owned(vec![UNWRITTEN; self.drawn * self.job.outputs[*index].components])
            }
            Block::Sizes(bindings) => bindings.iter().map(|index| index.map_or(0, bytes)).collect(),
            Block::Fixed(words) => Cow::Borrowed(words),
        }
    }
}

/// What a later shader would read from a resource that a kernel wrote these words to.
fn as_stored(kind: BindingKind, words: &[u32]) -> Vec<u32> {
    let BindingKind::Texture(texture) = kind else { return words.to_vec() };
    let reread = |(at, &word)| texture.format.reread(at % TEXEL_WORDS, word);
    words.iter().enumerate().map(reread).collect()
}
