//! Hardens a file or a capture, and counts what that costs.

mod capture;
mod price;

use anyhow::Result;
use fp64_lab_audit::harden::{Destination, Request, harden_file, idle_ranges};
use fp64_lab_audit::{IdleRange, Realistic};
use fp64_lab_call::FenceHome;
use fp64_lab_report::harden::Repaired;
use fp64_lab_source::{Diagnostic, Range, ShaderFile};

pub use self::capture::of_capture;
use crate::lab::Lab;
use crate::notes::note;
use crate::shader_input::ShaderInput;

/// What to harden in a shader, and how.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The one function to harden, with all that it calls.
    pub function: Option<&'a str>,
    /// An unsigned expression to use as the fence word, in place of a fence resource.
    pub fence_word: Option<&'a str>,
    /// The kind of the fence resource.
    pub fence_in: Option<FenceHome>,
    /// With this, only harm is fenced. These are the bounds on the inputs of the search for it.
    pub only_harmful: Option<&'a [Range]>,
}

/// Hardens one shader.
pub fn of_file(
    lab: &Lab,
    file: &ShaderFile,
    options: Options,
    destination: Destination,
) -> Result<Repaired> {
    let input = ShaderInput::of_file(file.clone())?;
    IdleRange::refuse(&[&options.idle_ranges(lab, &input)?])?;
    Ok(options.repair(lab, &input, false, destination)?)
}

impl Options<'_> {
    /// Reads a shader, and does some work on the request to harden it.
    fn with_request<T>(
        self,
        lab: &Lab,
        input: &ShaderInput,
        note: impl Fn(String),
        work: impl FnOnce(Request) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let Self { function, fence_word, fence_in, only_harmful } = self;
        let shader = &input.file.read(note)?;
        let compile = &|text: &str, stage| lab.tools.compilers.compile_lifted(text, stage);
        let values = only_harmful.map(|it| Realistic { ranges: it.to_vec(), rows: input.rows() });
        let (only_harmful, usual) = (values.as_ref(), Request::new(shader, compile));
        work(Request { function, fence_word, fence_in, only_harmful, ..usual })
    }

    fn idle_ranges(self, lab: &Lab, input: &ShaderInput) -> Result<Vec<IdleRange>, Diagnostic> {
        match self.only_harmful {
            Some([_, ..]) => self.with_request(lab, input, drop, idle_ranges),
            _ => Ok(Vec::new()),
        }
    }

    fn repair(
        self,
        lab: &Lab,
        input: &ShaderInput,
        shares_bindings: bool,
        destination: Destination,
    ) -> Result<Repaired, Diagnostic> {
        self.with_request(lab, input, note, |request| {
            let request = Request { shares_bindings, ..request };
            let hardened = harden_file(&input.file, request, destination)?;
            let is_only_harmful = request.only_harmful.is_some();
            let prices = (is_only_harmful && hardened.fences > 0)
                .then(|| price::compare(lab, &input.file.path, request, &hardened));
            let name = input.file.path.display().to_string();
            Ok(Repaired { name, hardened, is_only_harmful, prices })
        })
    }
}
