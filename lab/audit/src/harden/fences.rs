//! Chooses the fences for a shader, writes them in, and audits the result.

use std::collections::HashSet;

use fp64_lab_call::FenceHome;
use fp64_lab_evaluator::ir::Resource;
use fp64_lab_glsl::{Compile, Version};
use fp64_lab_source::{Diagnostic, ShaderText};

use super::draft::Draft;
use super::fencing::{Binding, Declarations, Fencing};
use super::hardened::{Hardened, MAX_TEXTURE_READS};
use super::obstacles::Counter;
use super::prune::{Effort, Needed};
use super::sites::Site;
use super::wgsl::Code;
use super::{clamps, edit, glsl, harmful, prune, wgsl};
use crate::outcome::{Audit, Rule};
use crate::proof::{Extent, Place};
use crate::{Realistic, Subject, Unit, Work};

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
    /// Whether the result is wanted only for its size. A large shader's fences are then guessed.
    pub is_estimate: bool,
    /// glslang, for GLSL.
    pub compile: Compile<'a>,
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
        Self {
            shader,
            function: None,
            fence_word: None,
            fence_in: None,
            only_harmful: None,
            shares_bindings: false,
            is_estimate: false,
            compile,
        }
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
        let effort = match (self.is_estimate, self.only_harmful) {
            (true, _) => Effort::Estimate,
            (_, Some(_)) => Effort::Quick,
            _ => Effort::Exact,
        };
        let allowing = |learnt| {
            let counter = Counter::new(&everywhere, learnt, &lost);
            let Needed { kept, is_guessed } =
                prune::needed(&everywhere, sites.len(), counter, effort)?;
            let kept = sites.iter().zip(kept).filter_map(|(site, is)| is.then_some(site));
            let (hardened, subject) = self.fenced_at(draft, &Vec::from_iter(kept), fencing)?;
            Ok::<_, Diagnostic>((Hardened { is_guessed, ..hardened }, subject))
        };
        let best = allowing(Extent::LowBits)?;
        if (self.is_estimate && best.0.is_guessed)
            || best.0.remaining.iter().all(|finding| finding.rule != Rule::WordRevealed)
        {
            return Ok(best);
        }
        // A caller that is not being hardened may compare a fenced constant, which takes more fences.
        let second = allowing(Extent::LowBitsOfConstant)?;
        Ok(std::cmp::min_by_key(best, second, |(hardened, _)| {
            (hardened.verdict(), hardened.remaining.len())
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
        let reads_once = !fencing.first_argument().is_empty();
        if !reads_once
            && subject.units.iter().any(|unit| unit.work().fences > MAX_TEXTURE_READS / 2)
            && let Some(fencing) = fencing.reading_once(draft)
        {
            drop(subject);
            return self.fenced_at(draft, sites, &*fencing);
        }
        let is_new = |binding: &Binding| {
            self.fence_word.is_none() && !sites.is_empty() && !binding.is_declared
        };
        let hardened = Hardened {
            fences: sites.len(),
            binding: Some(fencing.binding()).filter(is_new),
            declarations,
            reads_once,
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

    /// A draft's obstacles to a proof, as if no fence had been added to it.
    pub(super) fn conclude(&self, draft: &Draft, subject: &Subject) -> Hardened {
        let work = subject.units.iter().map(|unit| (unit.name.clone(), unit.work()));
        let Audit { findings, assumptions, .. } = subject.obstacles();
        Hardened {
            text: draft.source().text().to_owned(),
            language: self.shader.language,
            fences: 0,
            is_guessed: false,
            binding: None,
            work: work.filter(|(_, work)| work.fences > 0 && work.float_operations > 0).collect(),
            through_callers: subject.through_callers.clone(),
            remaining: findings,
            cured: Vec::new(),
            assumptions,
            changed: Vec::new(),
            edits: draft.changes(),
            declarations: Declarations::default(),
            reads_once: false,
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
