//! Chooses the fences for a shader, writes them in, and audits the result.

use std::collections::HashSet;
use std::path::PathBuf;

use fp64_lab_call::FenceHome;
use fp64_lab_evaluator::ir::Resource;
use fp64_lab_glsl::{Compile, Version};
use fp64_lab_source::{Diagnostic, Edit, Language, ShaderText};

use super::draft::Draft;
use super::fencing::{Binding, Declarations, Fencing};
use super::obstacles::Counter;
use super::sites::Site;
use super::wgsl::Code;
use super::{clamps, edit, glsl, harmful, prune, wgsl};
use crate::outcome::{Assumption, Audit, Finding, Rule, Verdict};
use crate::proof::{Extent, Place};
use crate::{Realistic, Subject, Unit, Work};

/// SwiftShader runs a shader with this many reads of a texture, and not one with half as many again.
const MAX_TEXTURE_READS: usize = 1000;

/// What to harden, and how.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The shader as it was read. Code that its defines leave out is kept, and not hardened.
    pub shader: &'a ShaderText,
    /// The one function to harden, with all that it calls.
    pub function: Option<&'a str>,
    /// An unsigned expression to use as the fence word, in place of a fence resource.
    pub fence_word: Option<&'a str>,
    /// The kind of the fence resource. With `None`, a uniform that the shader has stays, unless a
    /// driver could inline it.
    pub fence_in: Option<FenceHome>,
    /// With this, only the harm that the audit finds on these values is fenced.
    pub only_harmful: Option<&'a Realistic>,
    /// Whether its pipeline has another WGSL module, whose bindings the fence must keep clear of.
    pub shares_bindings: bool,
    /// glslang, for GLSL.
    pub compile: Compile<'a>,
}

/// A hardened shader.
pub struct Hardened {
    /// Its text.
    pub text: String,
    /// Its language.
    pub language: Language,
    /// How many fences were written into it.
    pub fences: usize,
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
}

/// What is kept of a shader's code from before it had new fences.
pub(super) struct Unfenced {
    /// The words that it gives away. With a fence at every site more may leak, until those fences go.
    lost: Vec<Place>,
    resources: Vec<Resource>,
    units: HashSet<String>,
}

impl Unfenced {
    pub fn of(subject: &Subject) -> Self {
        let units = subject.units.iter().map(|unit| unit.name.clone()).collect();
        Self { lost: subject.lost_words(), resources: subject.resources(), units }
    }
}

impl Hardened {
    /// Whether the audit found no harm, followed all of the code, and saw no fence undone.
    pub fn is_harmless(&self) -> bool {
        let undoes_fences = |x: &Finding| matches!(x.rule, Rule::WordTested | Rule::WordInlined);
        self.verdict() <= Verdict::Exposed && !self.remaining.iter().any(undoes_fences)
    }

    /// A function that reads the new texture more often than SwiftShader is known to manage.
    pub fn too_many_reads(&self) -> Option<&str> {
        self.binding.as_ref().filter(|binding| binding.home == FenceHome::Texture)?;
        let (function, work) = self.work.iter().max_by_key(|(_, work)| work.fences)?;
        (work.fences > MAX_TEXTURE_READS).then_some(function)
    }

    fn is_inlined(&self) -> bool {
        self.remaining.iter().any(|finding| finding.rule == Rule::WordInlined)
    }

    /// The worst verdict of what remains.
    pub fn verdict(&self) -> Verdict {
        self.remaining.iter().map(|finding| finding.verdict).max().unwrap_or(Verdict::Proved)
    }
}

/// Adds the fences that the audit needs for a proof. GLSL comes back with its macros expanded.
pub fn harden(request: Request) -> Result<Hardened, Diagnostic> {
    if request.fence_word.is_some_and(|word| {
        word.contains([';', '{', '}', '\n', '\r', '#', '"', '\'', '`', '\\', '$'])
            || word.contains("//")
            || word.contains("/*")
    }) {
        return Err(Diagnostic::new("the fence word must be one `u32` expression"));
    }
    request.harden(&Draft::new(request.shader)?)
}

impl<'a> Request<'a> {
    /// The request to harden all of a shader, with a fence resource of its own.
    pub fn new(shader: &'a ShaderText, compile: Compile<'a>) -> Self {
        let (function, fence_word, fence_in, only_harmful, shares_bindings) = Default::default();
        Self { shader, function, fence_word, fence_in, only_harmful, shares_bindings, compile }
    }

    fn harden(self, draft: &Draft) -> Result<Hardened, Diagnostic> {
        let Self { fence_word, fence_in, .. } = self;
        // The audit checks the limits, without which naga must not see a source.
        let original = self.subject(draft)?;
        if self.only_harmful.is_none()
            && let Some(edits) = clamps::written_out(draft, &original)
        {
            drop(original);
            return self.harden(&draft.edited(edits)?);
        }
        let fencing = self.fencing(draft, fence_in.unwrap_or_default())?;
        let binding = fencing.binding();
        let moved_to = |home| {
            let moved = draft.edited(fencing.moved(home))?;
            let fencing =
                self.fencing(&moved, home).map_err(refused("with its fence words moved"))?;
            let hardened = Self { fence_in: Some(home), ..self }.harden(&moved)?;
            Ok(Hardened { binding: Some(fencing.binding()), ..hardened })
        };
        if let Some(home) = fence_in.filter(|&home| home != binding.home) {
            drop(original);
            return moved_to(home);
        }
        let hardened = match self.only_harmful {
            Some(_) => harmful::add_fences(self, draft, original, &*fencing)?,
            None => self.add_fences(draft, original, &*fencing)?,
        };
        let may_move =
            fence_word.is_none() && fence_in.is_none() && binding.home == FenceHome::Uniform;
        if may_move && hardened.is_inlined() {
            return moved_to(FenceHome::Texture);
        }
        Ok(hardened)
    }

    /// The fence functions that a draft has, or else new ones that read from `home`.
    fn fencing<'d>(
        &'d self,
        draft: &'d Draft,
        home: FenceHome,
    ) -> Result<Box<dyn Fencing + 'd>, Diagnostic> {
        Ok(match draft.glsl() {
            Some(shader) => Box::new(glsl::Helpers::new(shader, home, self.fence_word)),
            None => {
                let code = Code::new(draft.source(), &self.shader.defines)?;
                let helpers = wgsl::Helpers::new(draft.source(), &code, home, self.fence_word);
                Box::new(if self.shares_bindings { helpers.bound_last(&code) } else { helpers })
            }
        })
    }

    /// Hardens a draft by fences alone.
    fn add_fences(
        self,
        draft: &Draft,
        original: Subject,
        fencing: &dyn Fencing,
    ) -> Result<Hardened, Diagnostic> {
        let unchanged = self.conclude(draft, &original);
        if unchanged.remaining.is_empty() {
            return Ok(unchanged);
        }
        let (obstacles_before, unfenced) = (obstacle_count(&original), Unfenced::of(&original));
        drop(original);
        let (hardened, subject) = self.pruned(draft, &unfenced, fencing, &|_| true)?;
        // Fences that remove no obstacle would pile up with each run. Those that a driver would
        // undo are kept the first time, since it is their word that must move.
        let helps = hardened.remaining.is_empty()
            || (hardened.is_inlined() && !unchanged.is_inlined())
            || obstacle_count(&subject) < obstacles_before;
        Ok(if helps { hardened } else { unchanged })
    }

    /// A draft with a fence at each `wanted` site that the proof needs, and its code.
    pub(super) fn pruned(
        self,
        draft: &Draft,
        Unfenced { lost, resources, units }: &Unfenced,
        fencing: &dyn Fencing,
        wanted: &dyn Fn(&Site) -> bool,
    ) -> Result<(Hardened, Subject), Diagnostic> {
        let (sites, mut everywhere) = self.fenced_everywhere(draft, fencing, wanted)?;
        self.check_fence_word(&sites, &everywhere)?;
        let helpers = everywhere.units.extract_if(.., |unit| !units.contains(&unit.name));
        everywhere.others.extend(helpers);
        let renumbered = everywhere.resources();
        let lost = Vec::from_iter(lost.iter().filter_map(|x| x.among(resources, &renumbered)));
        let allowing = |learnt| {
            let counter = Counter::new(&everywhere, learnt, &lost);
            let needed = prune::needed(&everywhere, sites.len(), counter)?;
            let kept = sites.iter().zip(needed).filter_map(|(site, is)| is.then_some(site));
            self.fenced_at(draft, &Vec::from_iter(kept), fencing)
        };
        let best = allowing(Extent::LowBits)?;
        if best.0.remaining.iter().all(|finding| finding.rule != Rule::WordRevealed) {
            return Ok(best);
        }
        // A caller that is not being hardened may compare a fenced constant, which takes more fences.
        Ok(std::cmp::min_by_key(best, allowing(Extent::LowBitsOfConstant)?, |(hardened, _)| {
            (self.only_harmful.map(|_| hardened.verdict()), hardened.remaining.len())
        }))
    }

    /// A draft with fences at some sites, and its code.
    fn fenced_at(
        self,
        draft: &Draft,
        sites: &[&Site],
        fencing: &dyn Fencing,
    ) -> Result<(Hardened, Subject), Diagnostic> {
        let declarations = fencing.declarations(sites);
        let edits = edit::fences(draft.source().text(), sites, fencing, |_| String::new());
        let fenced = draft.edited(edits)?.declaring(&declarations)?;
        let subject = self.subject(&fenced).map_err(refused("with fences"))?;
        fenced.validate().map_err(refused("with fences"))?;
        let is_new = |binding: &Binding| {
            self.fence_word.is_none() && !sites.is_empty() && !binding.is_declared
        };
        let hardened = Hardened {
            fences: sites.len(),
            binding: Some(fencing.binding()).filter(is_new),
            declarations,
            ..self.conclude(&fenced, &subject)
        };
        Ok((hardened, subject))
    }

    /// What `audit` would examine in a draft.
    pub(super) fn subject(&self, draft: &Draft) -> Result<Subject, Diagnostic> {
        if let Some(values) = self.only_harmful {
            let mut subject = draft.searched(self.function, self.compile)?;
            subject.leave_helpers_to_callers();
            subject.realistic = values.clone();
            return Ok(subject);
        }
        let mut subject = draft.subject(self.function, self.compile)?;
        // In a library that has fences, a private helper may rightly expect fenced arguments.
        if subject.units.iter().any(|unit| unit.work().fences > 0) {
            subject.leave_helpers_to_callers();
        }
        Ok(subject)
    }

    /// A draft's `wanted` sites, and its code with a labelled fence at each.
    fn fenced_everywhere(
        &self,
        draft: &Draft,
        fencing: &dyn Fencing,
        wanted: &dyn Fn(&Site) -> bool,
    ) -> Result<(Vec<Site>, Subject), Diagnostic> {
        let labelled = |mut sites: Vec<Site>| {
            sites.retain(|site| wanted(site) && draft.may_fence(site));
            let all: Vec<&Site> = sites.iter().collect();
            let mut declarations = fencing.declarations(&all);
            declarations.first += &fencing.for_other_types();
            let edits = edit::fences(draft.source().text(), &all, fencing, prune::label);
            let fenced = draft.edited(edits)?.declaring(&declarations)?;
            Ok((sites, fenced.subject(self.function, self.compile)?))
        };
        let fenced = match draft.glsl() {
            None => labelled(wgsl::sites(&Code::new(draft.source(), &self.shader.defines)?)),
            Some(shader) if shader.version == Version::Es100 => {
                return Err(Diagnostic::new(
                    "GLSL ES 1.00 cannot read a float's bits, so it can have no fence; move the \
                     shader to `#version 300 es`, which needs WebGL2",
                ));
            }
            Some(shader) => labelled(glsl::sites(shader, true))
                .or_else(|_: Diagnostic| labelled(glsl::sites(shader, false))),
        };
        let culprit =
            if self.fence_word.is_some() { "with this fence word" } else { "with fences" };
        fenced.map_err(refused(culprit))
    }

    /// Refuses a user's word that makes a fence of none of the sites.
    fn check_fence_word(&self, sites: &[Site], everywhere: &Subject) -> Result<(), Diagnostic> {
        let work: Vec<Work> = everywhere.units.iter().map(Unit::work).collect();
        if let Some(word) = self.fence_word
            && !sites.is_empty()
            && work.iter().all(|work| work.fences == 0)
            && work.iter().any(|work| work.float_operations > 0)
        {
            return Err(Diagnostic::new(format!(
                "`{word}` is not a fence word: it must be a word of a read-only resource, changed \
                 at most by `^`, `+` or `-` with a constant"
            )));
        }
        Ok(())
    }

    /// A draft's audit, as if no fence had been added to it.
    pub(super) fn conclude(&self, draft: &Draft, subject: &Subject) -> Hardened {
        let work = subject.units.iter().map(|unit| (unit.name.clone(), unit.work()));
        let Audit { mut findings, assumptions, .. } =
            if self.only_harmful.is_some() { subject.audit() } else { subject.obstacles() };
        // A witness could be replayed only on the file that is yet to be written.
        findings.iter_mut().for_each(|finding| finding.witness = None);
        Hardened {
            text: draft.source().text().to_owned(),
            language: self.shader.language,
            fences: 0,
            binding: None,
            work: work.filter(|(_, work)| work.fences > 0 && work.float_operations > 0).collect(),
            through_callers: subject.through_callers.clone(),
            remaining: findings,
            cured: Vec::new(),
            assumptions,
            changed: Vec::new(),
            edits: draft.changes(),
            declarations: Declarations::default(),
        }
    }
}

fn refused(culprit: &str) -> impl Fn(Diagnostic) -> Diagnostic {
    move |error| Diagnostic::new(format!("{culprit} the source is refused: {}", error.message))
}

/// The obstacles that fences could remove.
fn obstacle_count(subject: &Subject) -> usize {
    let count = subject.obstacle_counter();
    subject.units.iter().filter_map(|unit| Some(count(unit, unit.program.as_ref().ok()?))).sum()
}
