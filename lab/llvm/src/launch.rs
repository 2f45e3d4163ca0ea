//! One kernel's MSL, with what goes in each of its entry point's parameters.

use std::borrow::Cow;
use std::collections::BTreeMap;

use fp64_lab_kernel::{
    Fault, INPUT_BINDING, Job, OUTPUT_BINDING, TEXEL_WORDS, TEXTURE_WIDTH, UNWRITTEN,
};

use crate::coverage;

/// The struct in which naga gets the byte sizes of buffers that end in a run-time array.
const SIZES: &str = "_mslBufferSizes";

/// A kernel that is ready to compile and run.
pub struct Launch<'a> {
    pub(crate) msl: &'a str,
    /// The C++ that calls the entry point, given `blocks` and `lane`.
    call: String,
    /// Whether the entry point is a fragment shader, which runs once for each texel of the output.
    draws: bool,
    job: &'a Job,
    /// The memory behind the parameters. The driver makes block 0, the output, so these start at 1.
    blocks: Vec<Cow<'a, [u32]>>,
}

impl<'a> Launch<'a> {
    /// Binds a job to the entry point of `msl`, or names the construct that is not covered.
    ///
    /// `bindings` has the binding behind each `buffer(N)`, `texture(N)` and `sizeN` in the code.
    pub fn new(
        msl: &'a str,
        entry_point: &str,
        bindings: &BTreeMap<String, u32>,
        job: &'a Job,
    ) -> Result<Self, Fault> {
        coverage::check(msl)?;
        let after = |head: &str| between(msl, &format!("{head} {entry_point}(\n"), ") {");
        let computes = after("kernel void");
        let parameters = (computes.or_else(|| after(&format!("fragment {entry_point}Output"))))
            .ok_or_else(|| Fault::Failed(format!("the MSL has no kernel `{entry_point}`")))?;
        let draws = computes.is_none();
        let mut launch = Self { msl, call: String::new(), draws, job, blocks: Vec::new() };
        let arguments = parameters.lines().map(|line| launch.argument(line, bindings));
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        launch.call = format!("{entry_point}({})", arguments.join(", "));
        Ok(launch)
    }

    /// The C++ that runs one lane or pixel, if the MSL is in `namespace`.
    pub(crate) fn statement(&self, namespace: &str) -> String {
        let call = format!("{namespace}::{}", self.call);
        if self.draws { format!("lab::draw(blocks[0], lane, {call})") } else { call }
    }

    /// Words in its answer.
    pub(crate) fn output_len(&self) -> usize {
        self.job.output_len()
    }

    /// Appends its part of the file that `driver.h` reads.
    pub(crate) fn write_input(&self, words: &mut Vec<u32>) {
        let lanes = if self.draws { self.output_len() / TEXEL_WORDS } else { self.job.lanes };
        let [lanes, length, count] =
            [lanes, self.output_len(), self.blocks.len()].map(|number| number as u32);
        words.extend([lanes, length, UNWRITTEN, count]);
        for block in &self.blocks {
            words.push(block.len() as u32);
            words.extend_from_slice(block);
        }
    }

    fn argument(
        &mut self,
        parameter: &str,
        bindings: &BTreeMap<String, u32>,
    ) -> Result<String, Fault> {
        let binding = |name: &str| {
            let unbound = || Fault::Failed(format!("nothing is bound to `{name}` in the MSL"));
            bindings.get(name).copied().ok_or_else(unbound)
        };
        let block = match between(parameter, "[[", "]]").unwrap_or_default() {
            "thread_position_in_grid" => return Ok("metal::uint3(lane, 0, 0)".to_owned()),
            "position" => {
                let (x, y) = (format!("lane % {TEXTURE_WIDTH}"), format!("lane / {TEXTURE_WIDTH}"));
                return Ok(format!("metal::float4({x} + 0.5f, {y} + 0.5f, 0.5f, 1.0f)"));
            }
            slot if slot.starts_with("texture(") => {
                let texels = self.contents(binding(slot)?)?;
                self.blocks.push(Cow::Borrowed(texels));
                let (block, count) = (self.blocks.len(), texels.len() / TEXEL_WORDS);
                let width = count.min(TEXTURE_WIDTH);
                return Ok(format!("lab::Texture{{blocks[{block}], {width}, {count}}}"));
            }
            _ if parameter.contains(SIZES) => {
                let members = between(self.msl, &format!("struct {SIZES} {{\n"), "};");
                let sizes = members.unwrap_or_default().lines().map(|member| {
                    self.bytes(binding(between(member, "uint ", ";").unwrap_or(member))?)
                });
                Cow::Owned(sizes.collect::<Result<_, _>>()?)
            }
            slot if slot.starts_with("buffer(") => match binding(slot)? {
                OUTPUT_BINDING => return Ok("blocks[0]".to_owned()),
                other => Cow::Borrowed(self.contents(other)?),
            },
            _ => {
                let parameter = parameter.trim_start_matches([' ', ',']);
                return Err(coverage::unsupported(&format!("value for `{parameter}`")));
            }
        };
        self.blocks.push(block);
        Ok(format!("blocks[{}]", self.blocks.len()))
    }

    fn contents(&self, binding: u32) -> Result<&'a [u32], Fault> {
        if binding == INPUT_BINDING {
            return Ok(&self.job.input);
        }
        let resource = self.job.kernel.resources.iter().find(|r| r.binding == binding);
        let unset = || Fault::Failed(format!("the job has nothing for binding {binding}"));
        Ok(&resource.ok_or_else(unset)?.words)
    }

    fn bytes(&self, binding: u32) -> Result<u32, Fault> {
        let words = match binding {
            OUTPUT_BINDING => self.output_len(),
            other => self.contents(other)?.len(),
        };
        u32::try_from(words * size_of::<u32>()).map_err(Fault::failed)
    }
}

fn between<'t>(text: &'t str, start: &str, end: &str) -> Option<&'t str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}
