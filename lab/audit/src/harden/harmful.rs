//! Fences only the code in which the audit finds a harm that fences cure.
//!
//! The search stops early in broken code, and one cure can lay another fault bare. So the result is
//! audited again, and the region grows until the audit finds nothing more.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use fp64_lab_source::{Diagnostic, Location};

use super::draft::Draft;
use super::fences::{Request, Unfenced};
use super::fencing::Fencing;
use super::hardened::Hardened;
use super::region::{Reach, Region};
use crate::outcome::{Audit, Cause, Finding, Rule};
use crate::{IdleRange, Subject};

/// The least reach of each round. Each takes an audit, so there are few.
const ROUNDS: [Reach; 6] = {
    use Reach::{Callers, Function, Shader, Terms};
    [Terms, Callers, Callers, Function, Function, Shader]
};
/// How often the fences spread to a test of a fenced value, which may feed another such test.
const TESTS_FOLLOWED: usize = 2;

/// A shader with fences, and its code.
type Fenced = (Hardened, Subject);

/// The ranges of a request that bound no input of its shader.
pub fn idle_ranges(request: Request) -> Result<Vec<IdleRange>, Diagnostic> {
    let Some(values) = request.only_harmful.filter(|values| !values.ranges.is_empty()) else {
        return Ok(Vec::new());
    };
    Ok(IdleRange::among(&values.ranges, &request.subject(&Draft::new(request.shader)?)?))
}

/// Hardens a draft, whose code is `original`.
pub(super) fn add_fences(
    request: Request,
    draft: &Draft,
    original: Subject,
    fencing: &dyn Fencing,
) -> Result<Hardened, Diagnostic> {
    let unfenced = Unfenced::of(&original);
    let fenced = |region: &Region| request.pruned(draft, &unfenced, fencing, &|x| region.holds(x));
    let mut best = searched(request.conclude(draft, &original), &original, &[]);
    let (mut subject, mut findings) = (original, best.remaining.clone());
    let (mut region, mut causes) = (Region::empty(draft), Vec::<String>::new());
    let mut follows_tests = true;
    for least in ROUNDS {
        let harmful = BTreeSet::from_iter(curable(&findings).flat_map(|cause| &cause.operations));
        let mut reaches = ROUNDS.into_iter().filter(|reach| *reach >= least);
        if harmful.is_empty() || !reaches.any(|reach| region.grow(&subject, &harmful, reach)) {
            break;
        }
        for cause in curable(&findings) {
            causes.extend((!causes.contains(&cause.id)).then(|| cause.id.clone()));
        }
        let mut result = fenced(&region)?;
        if follows_tests && !word_tests(&result.0).is_empty() {
            match with_tests_fenced(&region, &result, &fenced)? {
                Some(wider) => (region, result) = wider,
                None => follows_tests = false,
            }
        }
        let hardened = searched(result.0, &result.1, &findings);
        (subject, findings) = (result.1, hardened.remaining.clone());
        let cured = Vec::from_iter(causes.iter().filter(|id| !has_cause(&findings, id)).cloned());
        // Fences that cure nothing more, as when their word is tested, are only a cost.
        if harm_left(&hardened.remaining, &cured) < harm_left(&best.remaining, &best.cured) {
            best = Hardened { cured, ..hardened };
        }
    }
    Ok(best)
}

fn curable(findings: &[Finding]) -> impl Iterator<Item = &Cause> {
    findings.iter().filter(|it| it.is_curable()).filter_map(|it| it.cause.as_ref())
}

/// A measure by which the better of two results is the lesser.
fn harm_left(findings: &[Finding], cured: &[String]) -> (usize, Reverse<usize>) {
    (BTreeSet::from_iter(curable(findings).map(|cause| &cause.id)).len(), Reverse(cured.len()))
}

/// The places at which a use of a fenced value may give the word away.
fn word_tests(hardened: &Hardened) -> BTreeSet<&Location> {
    let tests = hardened.remaining.iter().filter(|it| it.rule == Rule::WordRevealed);
    tests.filter_map(|it| it.location.as_ref()).collect()
}

/// A wider region and its result, if fences on those uses make all of them safe.
fn with_tests_fenced<'d>(
    region: &Region<'d>,
    narrow: &Fenced,
    fenced: &dyn Fn(&Region) -> Result<Fenced, Diagnostic>,
) -> Result<Option<(Region<'d>, Fenced)>, Diagnostic> {
    let (mut region, mut wider) = (region.clone(), None);
    for _ in 0..TESTS_FOLLOWED {
        let (hardened, subject) = wider.as_ref().unwrap_or(narrow);
        if !region.grow(subject, &word_tests(hardened), Reach::Terms) {
            break;
        }
        let next = fenced(&region)?;
        if word_tests(&next.0).is_empty() {
            return Ok(Some((region, next)));
        }
        wider = Some(next);
    }
    Ok(None)
}

/// The same result, with all that the search for harm finds in its code.
///
/// A fence may hide from the search a harm that it cannot cure, so the `earlier` such findings stay.
pub(super) fn searched(hardened: Hardened, subject: &Subject, earlier: &[Finding]) -> Hardened {
    let Audit { mut findings, assumptions, .. } = subject.audit();
    let is_lost = |old: &&Finding| {
        !old.is_curable() && old.cause.as_ref().is_some_and(|it| !has_cause(&findings, &it.id))
    };
    let lost = Vec::from_iter(earlier.iter().filter(is_lost).cloned());
    findings.splice(0..0, lost);
    // A witness could be replayed only on the file that is yet to be written.
    findings.iter_mut().for_each(|finding| finding.witness = None);
    Hardened { remaining: findings, assumptions, ..hardened }
}

fn has_cause(findings: &[Finding], id: &str) -> bool {
    findings.iter().any(|finding| finding.cause.as_ref().is_some_and(|cause| cause.id == id))
}
