//! Fences at sites that a caller chooses, with no proof. They show by experiment where harm is done.

use fp64_lab_call::FenceHome;
use fp64_lab_glsl::Glsl;
use fp64_lab_source::{Defines, Diagnostic, Edit, Source};

use super::fencing::Fencing;
use super::sites::Site;
use super::{edit, glsl, wgsl};

/// Every place in a shader where a fence could go.
pub struct Sites<'a> {
    text: &'a str,
    sites: Vec<Site>,
    fencing: Box<dyn Fencing + 'a>,
}

/// What to add to a shader to fence some of its sites.
#[derive(Default)]
pub struct Fences {
    /// The edits of its text, which in GLSL is the expanded one.
    pub edits: Vec<Edit>,
    /// Declarations that go before all of its code.
    pub first: String,
    /// Declarations that go after that of the fence word.
    pub last: String,
}

impl<'a> Sites<'a> {
    /// Those of valid GLSL, for fences that read the `uint` expression `word`.
    pub fn of_glsl(shader: &'a Glsl, word: &'a str) -> Self {
        let fencing = Box::new(glsl::Helpers::new(shader, FenceHome::default(), Some(word)));
        Self { text: shader.text(), sites: glsl::sites(shader, false), fencing }
    }

    /// Those of WGSL that has no conditions, for fences that read the `u32` expression `word`.
    pub fn of_wgsl(source: &'a Source, word: &'a str) -> Result<Self, Diagnostic> {
        let code = wgsl::Code::new(source, &Defines::default())?;
        let fencing = Box::new(wgsl::Helpers::new(source, &code, FenceHome::default(), Some(word)));
        Ok(Self { text: source.text(), sites: wgsl::sites(&code), fencing })
    }

    /// The byte at which each starts.
    pub fn starts(&self) -> impl Iterator<Item = usize> {
        self.sites.iter().map(|site| site.span.start)
    }

    /// Fences for the sites whose start is chosen.
    pub fn fences(&self, is_chosen: impl Fn(usize) -> bool) -> Fences {
        let sites = Vec::from_iter(self.sites.iter().filter(|site| is_chosen(site.span.start)));
        let declarations = self.fencing.declarations(&sites);
        Fences {
            edits: edit::fences(self.text, &sites, &*self.fencing, |_| String::new()),
            first: declarations.first + &self.fencing.for_other_types(),
            last: declarations.last,
        }
    }
}
