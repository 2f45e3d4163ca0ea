//! Fences only the code in which the audit finds a harm that fences cure.
//!
//! The search stops early in broken code, and one cure can lay another fault bare. So the result is
//! audited again, and the region grows until the audit finds nothing more.

use std::collections::BTreeSet;

use fp64_lab_source::Diagnostic;

use super::draft::Draft;
use super::fences::{Hardened, Request, Unfenced};
use super::fencing::Fencing;
use super::region::{Reach, Region};
use crate::outcome::Finding;
use crate::{IdleRange, Subject};

/// The least reach of each round. Each takes an audit, so there are few.
const ROUNDS: [Reach; 7] = {
    use Reach::{Function, Shader, Terms};
    [Terms, Terms, Terms, Terms, Function, Function, Shader]
};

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
    let (mut hardened, mut subject) = (request.conclude(draft, &original), original);
    let (mut region, mut causes) = (Region::empty(draft), Vec::new());
    for least in ROUNDS {
        let curable = hardened.remaining.iter().filter(|finding| finding.is_curable());
        let curable = Vec::from_iter(curable.filter_map(|finding| finding.cause.as_ref()));
        let harmful = BTreeSet::from_iter(curable.iter().flat_map(|cause| &cause.operations));
        let mut reaches = [least, least.max(Reach::Function)].into_iter();
        if harmful.is_empty() || !reaches.any(|reach| region.grow(&subject, &harmful, reach)) {
            break;
        }
        for cause in curable {
            causes.extend((!causes.contains(&cause.id)).then(|| cause.id.clone()));
        }
        drop(subject);
        (hardened, subject) =
            request.pruned(draft, &unfenced, fencing, &|site| region.holds(site))?;
    }
    let has = |finding: &Finding, id: &String| finding.cause.as_ref().is_some_and(|x| x.id == *id);
    causes.retain(|id| !hardened.remaining.iter().any(|finding| has(finding, id)));
    Ok(Hardened { cured: causes, ..hardened })
}
