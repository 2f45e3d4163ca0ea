//! Chooses the fences for a source, writes them in, and audits the result.

use std::collections::HashSet;
use std::ops::Range;

use fp64_lab_call::FenceHome;
use fp64_lab_source::{Defines, Diagnostic, Source};

use super::code::Code;
use super::helpers::{Helpers, Words};
use super::obstacles::Counter;
use super::resource::FenceResource;
use super::sites::{self, Assignment, Site};
use super::{clamps, edit, prune};
use crate::outcome::{Assumption, Audit, Finding, Rule, Verdict};
use crate::proof::Place;
use crate::{Subject, Unit, Work};

/// What to harden, and how.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The source as it was read. Code that the defines leave out is kept, and not hardened.
    pub whole: &'a Source,
    /// Names for its conditions.
    pub defines: &'a Defines,
    /// The one function to harden, with all that it calls.
    pub function: Option<&'a str>,
    /// A `u32` expression to use as the fence word, in place of a fence resource.
    pub fence_word: Option<&'a str>,
    /// The kind of the fence resource. With `None`, a uniform that the source has stays, unless a
    /// driver could inline it.
    pub fence_in: Option<FenceHome>,
}

/// A hardened source.
pub struct Hardened {
    /// Its text, in which each of the original's lines has kept its number.
    pub text: String,
    /// How many fences were written into it.
    pub fences: usize,
    /// A resource that the host must now bind, because it is new or of a new kind.
    pub binding: Option<FenceResource>,
    /// What each function with a fence in it now runs.
    pub work: Vec<(String, Work)>,
    /// Private helpers that are safe only as the source calls them.
    pub through_callers: Vec<String>,
    /// What no fence could make safe. With none, it is proved.
    pub remaining: Vec<Finding>,
    /// What the functions that are proved rely on.
    pub assumptions: Vec<Assumption>,
}

impl Hardened {
    /// The worst verdict of what remains.
    pub fn verdict(&self) -> Verdict {
        self.remaining.iter().map(|finding| finding.verdict).max().unwrap_or(Verdict::Proved)
    }
}

/// Adds the fences that the audit needs for a proof.
pub fn harden(request: Request) -> Result<Hardened, Diagnostic> {
    let Request { whole, defines, fence_word, fence_in, .. } = request;
    // The audit checks the limits, without which naga must not see a source.
    let original = request.subject(whole)?;
    let code = Code::new(whole, defines)?;
    if let Some(whole) = &clamps::written_out(whole, &original) {
        drop(original);
        return harden(Request { whole, ..request });
    }
    let resource = FenceResource::of(whole, &code, fence_in.unwrap_or_default());
    let moved_to = |home| {
        let moved = resource.moved(whole, home);
        let code = Code::new(&moved, defines).map_err(refused("with its fence words moved"))?;
        let hardened = harden(Request { whole: &moved, fence_in: Some(home), ..request })?;
        Ok(Hardened { binding: Some(FenceResource::of(&moved, &code, home)), ..hardened })
    };
    if let Some(home) = fence_in.filter(|&home| home != resource.home) {
        drop(original);
        return moved_to(home);
    }
    let hardened = add_fences(request, original, &code, &resource)?;
    let may_move =
        fence_word.is_none() && fence_in.is_none() && resource.home == FenceHome::Uniform;
    if may_move && hardened.remaining.iter().any(|finding| finding.rule == Rule::WordInlined) {
        return moved_to(FenceHome::Texture);
    }
    Ok(hardened)
}

/// Hardens a source by fences alone.
fn add_fences(
    request: Request,
    original: Subject,
    code: &Code,
    resource: &FenceResource,
) -> Result<Hardened, Diagnostic> {
    let Request { whole, defines, fence_word, .. } = request;
    let unchanged = conclude(whole, &original);
    if unchanged.remaining.is_empty() {
        return Ok(unchanged);
    }
    let obstacles_before = obstacle_count(&original);
    // With a fence at every site more words may leak, but only until those fences go.
    let lost = original.lost_words();
    let units: Vec<String> = original.units.iter().map(|unit| unit.name.clone()).collect();
    drop(original);

    if fence_word.is_some_and(|word| {
        word.contains([';', '{', '}', '\n', '\r']) || word.contains("//") || word.contains("/*")
    }) {
        return Err(Diagnostic::new("the fence word must be one `u32` expression"));
    }
    let words = fence_word.map_or(Words::Resource(resource), Words::Expression);
    let helpers = Helpers::new(whole, code.active.text(), words);
    let sites = sites::sites(code).into_iter().filter_map(|site| in_whole(&code.active, site));
    let sites: Vec<Site> = sites.collect();
    let kept = request.needed(&sites, &helpers, &units, &lost)?;

    let fenced = edit::fenced(whole, &kept, &helpers, |_| String::new());
    let subject = request.subject(&fenced).map_err(refused("with fences"))?;
    Code::new(&fenced, defines).map_err(refused("with fences"))?;
    let is_new = fence_word.is_none() && !kept.is_empty() && !resource.is_declared;
    let hardened = Hardened {
        fences: kept.len(),
        binding: is_new.then(|| resource.clone()),
        ..conclude(&fenced, &subject)
    };
    // Fences that remove no obstacle would pile up with each run.
    let helps = hardened.remaining.is_empty() || obstacle_count(&subject) < obstacles_before;
    Ok(if helps { hardened } else { unchanged })
}

impl Request<'_> {
    /// What `audit` would examine in a source.
    fn subject(&self, source: &Source) -> Result<Subject, Diagnostic> {
        let mut subject = Subject::file(source, self.defines, self.function)?;
        // In a library that has fences, a private helper may rightly expect fenced arguments.
        if subject.units.iter().any(|unit| unit.work().fences > 0) {
            subject.leave_helpers_to_callers();
        }
        Ok(subject)
    }

    /// The sites at which the named units need a fence, if the `lost` words hide nothing.
    fn needed<'s>(
        &self,
        sites: &'s [Site],
        helpers: &Helpers,
        units: &[String],
        lost: &[Place],
    ) -> Result<Vec<&'s Site>, Diagnostic> {
        let all: Vec<&Site> = sites.iter().collect();
        let fenced = edit::fenced(self.whole, &all, helpers, prune::label);
        let culprit =
            if self.fence_word.is_some() { "with this fence word" } else { "with fences" };
        let mut everywhere =
            Subject::file(&fenced, self.defines, self.function).map_err(refused(culprit))?;
        let work: Vec<Work> = everywhere.units.iter().map(Unit::work).collect();
        if let Some(word) = self.fence_word
            && !all.is_empty()
            && work.iter().all(|work| work.fences == 0)
            && work.iter().any(|work| work.float_operations > 0)
        {
            return Err(Diagnostic::new(format!(
                "`{word}` is not a fence word: it must be a word of a read-only resource, changed \
                 at most by `^`, `+` or `-` with a constant"
            )));
        }
        let units: HashSet<&String> = units.iter().collect();
        let helpers = everywhere.units.extract_if(.., |unit| !units.contains(&unit.name));
        everywhere.others.extend(helpers);
        let needed = prune::needed(&everywhere, all.len(), Counter::new(&everywhere, lost))?;
        Ok(all.into_iter().zip(needed).filter_map(|(site, is)| is.then_some(site)).collect())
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

/// A source's audit, as if nothing had been added to it.
fn conclude(source: &Source, subject: &Subject) -> Hardened {
    let work = subject.units.iter().map(|unit| (unit.name.clone(), unit.work()));
    let Audit { findings, assumptions, .. } = subject.obstacles();
    Hardened {
        text: source.text().to_owned(),
        fences: 0,
        binding: None,
        work: work.filter(|(_, work)| work.fences > 0 && work.float_operations > 0).collect(),
        through_callers: subject.through_callers.clone(),
        remaining: findings,
        assumptions,
    }
}

/// A site of the active code in the whole text, unless a condition cuts through it.
fn in_whole(active: &Source, site: Site) -> Option<Site> {
    let moved = |span: Range<usize>| {
        let (start, last) = (active.origin(span.start)?.1, active.origin(span.end - 1)?.1);
        (last + 1 == start + span.len()).then_some(start..last + 1)
    };
    let within = match site.within {
        Some(Assignment { target, operator, value }) => {
            moved(target.start..value.end)?;
            Some(Assignment {
                target: moved(target)?,
                operator: moved(operator)?,
                value: moved(value)?,
            })
        }
        None => None,
    };
    Some(Site { span: moved(site.span)?, within, ..site })
}
