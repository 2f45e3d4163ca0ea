//! One kernel's MSL, with what goes in each of its entry point's parameters.

use std::borrow::Cow;
use std::collections::BTreeMap;

use fp64_lab_kernel::{Fault, INPUT_BINDING, Job, OUTPUT_BINDING, UNWRITTEN};

use crate::coverage;

/// The struct in which naga gets the byte sizes of buffers that end in a run-time array.
const SIZES: &str = "_mslBufferSizes";

/// A kernel that is ready to compile and run.
pub struct Launch<'a> {
    pub(crate) msl: &'a str,
    /// The C++ that calls the entry point, given `blocks` and `lane`.
    pub(crate) call: String,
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
        let parameters = between(msl, &format!("kernel void {entry_point}(\n"), ") {")
            .ok_or_else(|| Fault::Failed(format!("the MSL has no kernel `{entry_point}`")))?;
        let mut launch = Self { msl, call: String::new(), job, blocks: Vec::new() };
        let arguments = parameters.lines().map(|line| launch.argument(line, bindings));
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        launch.call = format!("{entry_point}({})", arguments.join(", "));
        Ok(launch)
    }

    /// Words in its answer.
    pub(crate) fn output_len(&self) -> usize {
        self.job.output_len()
    }

    /// Appends its part of the file that `driver.h` reads.
    pub(crate) fn write_input(&self, words: &mut Vec<u32>) {
        let [lanes, length, count] =
            [self.job.lanes, self.output_len(), self.blocks.len()].map(|number| number as u32);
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
            _ if parameter.contains(SIZES) => {
                let members = between(self.msl, &format!("struct {SIZES} {{\n"), "};");
                let sizes = members.unwrap_or_default().lines().map(|member| {
                    self.bytes(binding(between(member, "uint ", ";").unwrap_or(member))?)
                });
                Cow::Owned(sizes.collect::<Result<_, _>>()?)
            }
            slot if slot.starts_with("buffer(") || slot.starts_with("texture(") => {
                match binding(slot)? {
                    OUTPUT_BINDING => return Ok("blocks[0]".to_owned()),
                    other => Cow::Borrowed(self.contents(other)?),
                }
            }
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
