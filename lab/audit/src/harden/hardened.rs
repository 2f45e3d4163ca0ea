//! The result of hardening.

use std::path::PathBuf;

use fp64_lab_call::FenceHome;
use fp64_lab_source::{Edit, Language};

use super::fencing::{Binding, Declarations};
use crate::Work;
use crate::outcome::{Assumption, Finding, Rule, Verdict};

/// SwiftShader runs a shader with this many reads of a texture, and not one with half as many again.
pub(super) const MAX_TEXTURE_READS: usize = 1000;

/// A hardened shader.
pub struct Hardened {
    /// Its text.
    pub text: String,
    /// Its language.
    pub language: Language,
    /// How many fences were written into it.
    pub fences: usize,
    /// Whether some were chosen on a guess, to save time.
    pub is_guessed: bool,
    /// A resource that the host must now bind, because it is new or of a new kind.
    pub binding: Option<Binding>,
    /// What each function with a fence in it now runs.
    pub work: Vec<(String, Work)>,
    /// Private helpers that are safe only as the shader calls them.
    pub through_callers: Vec<String>,
    /// What no fence could make safe or, if only harm was fenced, all that an audit still finds.
    /// With none, it is proved.
    pub remaining: Vec<Finding>,
    /// If only harm was fenced, the causes that are gone.
    pub cured: Vec<String>,
    /// What the functions that are proved rely on.
    pub assumptions: Vec<Assumption>,
    /// The files that were changed in place.
    pub changed: Vec<PathBuf>,
    /// The edits of the first draft.
    pub(super) edits: Vec<Edit>,
    pub(super) declarations: Declarations,
    /// Whether each function reads the texture once, and not once for each fence.
    pub(super) reads_once: bool,
}

impl Hardened {
    /// Whether the audit found no harm, followed all of the code, and saw no fence undone.
    pub fn is_harmless(&self) -> bool {
        let undoes_fences = |x: &Finding| matches!(x.rule, Rule::WordTested | Rule::WordInlined);
        self.verdict() <= Verdict::Exposed && !self.remaining.iter().any(undoes_fences)
    }

    /// A function that reads the new texture more often than SwiftShader is known to manage.
    pub fn too_many_reads(&self) -> Option<&str> {
        self.binding.as_ref().filter(|x| x.home == FenceHome::Texture && !self.reads_once)?;
        let (function, work) = self.work.iter().max_by_key(|(_, work)| work.fences)?;
        (work.fences > MAX_TEXTURE_READS).then_some(function)
    }

    pub(super) fn is_inlined(&self) -> bool {
        self.remaining.iter().any(|finding| finding.rule == Rule::WordInlined)
    }

    /// The worst verdict of what remains.
    pub fn verdict(&self) -> Verdict {
        self.remaining.iter().map(|finding| finding.verdict).max().unwrap_or(Verdict::Proved)
    }
}
