//! Adds to WGSL the fences that make it immune to fast-math.
//!
//! Every float operation and operand gets a fence, and each that the audit's proof can do without
//! is taken away again. What is left is written into the user's own text, which is audited afresh.

mod edit;
mod helpers;
mod prune;
mod sites;
mod syntax;

use std::ops::Range;

use fp64_lab_results::audit::Finding;
use fp64_lab_source::{Defines, Diagnostic, Source};

use self::helpers::Helpers;
use self::sites::{Assignment, Site};
use crate::{Subject, Work};

/// What to harden, and how.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The source as it was read. Code that the defines leave out is kept, and not hardened.
    pub whole: &'a Source,
    /// Names for its conditions.
    pub defines: &'a Defines,
    /// The one function to harden, with all that it calls.
    pub function: Option<&'a str>,
    /// A `u32` expression to use as the fence word, in place of a new uniform.
    pub fence_word: Option<&'a str>,
}

/// A hardened source.
pub struct Hardened {
    /// Its text.
    pub text: String,
    /// How many fences were written into it.
    pub fences: usize,
    /// The declaration of a resource that the host must now bind.
    pub binding: Option<String>,
    /// What each function with a fence in it now runs.
    pub work: Vec<(String, Work)>,
    /// What no fence could make safe. With none, it is proved.
    pub remaining: Vec<Finding>,
}

/// Adds the fences that the audit needs for a proof.
pub fn harden(request: Request) -> Result<Hardened, Diagnostic> {
    let Request { whole, defines, function, fence_word } = request;
    let subject = |source: &Source| Subject::file(source, defines, function);
    let original = subject(whole)?;
    if original.is_proved() {
        return Ok(conclude(whole, &original, 0, None));
    }
    drop(original);
    if fence_word
        .is_some_and(|word| word.contains([';', '{', '}', '\n', '\r']) || word.contains("//"))
    {
        return Err(Diagnostic::new("the fence word must be one `u32` expression"));
    }

    let active = Source::from_text("", whole.text()).preprocess(defines)?.with_auto_bindings();
    let sites = sites::sites(active.text()).map_err(Diagnostic::new)?;
    let sites: Vec<Site> = sites.into_iter().filter_map(|site| in_whole(&active, site)).collect();
    let helpers = Helpers::new(whole, active.text(), fence_word);
    let all: Vec<&Site> = sites.iter().collect();
    let everywhere =
        subject(&edit::fenced(whole, &all, &helpers, prune::label)).map_err(|error| {
            let culprit = if fence_word.is_some() { "with this fence word" } else { "with fences" };
            Diagnostic::new(format!("{culprit} the source is refused: {}", error.message))
        })?;
    let work: Vec<Work> = everywhere.units.iter().map(|unit| unit.work()).collect();
    if let Some(word) = fence_word
        && work.iter().all(|work| work.fences == 0)
        && work.iter().any(|work| work.float_operations > 0)
    {
        return Err(Diagnostic::new(format!(
            "`{word}` is not a fence word: it must be a word of a read-only resource, changed at \
             most by `^`, `+` or `-` with a constant"
        )));
    }

    let needed = prune::needed(&everywhere, all.len())?;
    drop(everywhere);
    let kept: Vec<&Site> =
        all.into_iter().zip(needed).filter_map(|(site, is)| is.then_some(site)).collect();
    let hardened = edit::fenced(whole, &kept, &helpers, |_| String::new());
    let binding = helpers.new_binding().filter(|_| !kept.is_empty());
    Ok(conclude(&hardened, &subject(&hardened)?, kept.len(), binding))
}

fn conclude(
    source: &Source,
    subject: &Subject,
    fences: usize,
    binding: Option<String>,
) -> Hardened {
    let work = subject.units.iter().map(|unit| (unit.name.clone(), unit.work()));
    Hardened {
        text: source.text().to_owned(),
        fences,
        binding,
        work: work.filter(|(_, work)| work.fences > 0 && work.float_operations > 0).collect(),
        remaining: subject.obstacles(),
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
