//! What a pull request changes against its base, even where it has accepted the change.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use crate::names::some_of;
use crate::{
    Baseline, Cause, Cell, Error, FactCell, Finding, Record, Results, Severity, Subject, Verdict,
};

/// A run as the records of its base judge it.
#[derive(Clone, Debug)]
pub struct Base {
    /// The base's commit.
    pub commit: String,
    /// The run, held against the base's snapshots and baseline.
    pub judged: Results,
    /// The same, with only the findings that the run's own records accept.
    pub accepted: Results,
    /// Why the base's baseline was of no use, if it was not.
    pub caveat: Option<String>,
}

impl Base {
    /// Judges `run` by the baseline in `base_folder`, and sets that beside the one in `own_folder`.
    ///
    /// `judged` is the run with its code held against the base's snapshots. A base whose baseline
    /// is damaged is no error, or no pull request could repair it.
    pub fn new(
        commit: String,
        run: &Results,
        mut judged: Results,
        [base_folder, own_folder]: [&Path; 2],
    ) -> Result<Self, Error> {
        let (base, caveat) = match Baseline::load_all(base_folder) {
            Ok(base) if base.targets().next().is_none() && base.shaders().is_empty() => {
                (base, Some("it records no results".to_owned()))
            }
            Ok(base) => (base, None),
            Err(error) => {
                let folder = format!("{}{}", base_folder.display(), std::path::MAIN_SEPARATOR);
                (Baseline::default(), Some(error.to_string().replace(&folder, "")))
            }
        };
        judged.assess(&base);

        let told = run.findings.iter().filter(|one| one.severity <= Severity::Improvement);
        let told: HashSet<_> = told.map(|one| (one.severity, one.subject.as_str())).collect();
        let orphans = judged.orphans.iter().map(|path| path.display().to_string());
        let snapshots: HashSet<String> =
            judged.code.iter().map(|cell| cell.id()).chain(orphans).collect();
        let mut accepted = judged.clone();
        accepted.findings.retain(|one| {
            !told.contains(&(one.severity, one.subject.as_str()))
                && !snapshots.contains(&one.subject)
        });
        let own = Baseline::load_all(own_folder)?;
        accepted.findings.extend(weakened(&base, &own, &judged));
        accepted.findings.extend(dropped_shaders(&base, &own));
        Ok(Self { commit, judged, accepted, caveat })
    }

    /// How many findings would fail the run under the base's baseline, or weaken that baseline.
    pub fn worse(&self) -> usize {
        self.accepted.findings_of(Severity::Regression).count()
    }
}

/// Records that are worse or gone where the run cannot show it, as on a runner that did not run.
fn weakened(base: &Baseline, own: &Baseline, judged: &Results) -> Vec<Finding> {
    let shown: HashSet<&str> =
        judged.findings_of(Severity::Regression).map(|one| one.subject.as_str()).collect();
    let only_own = own.targets().filter(|on| !base.has_file(on));
    let names: BTreeSet<&str> = base.flavors().into_iter().chain(own.flavors()).collect();
    let mut findings = Vec::new();
    for target in base.targets().chain(only_own) {
        let id = target.id();
        for &name in &names {
            let flavor = judged.flavor(name);
            // Another version of a compiler breaks a control or a canary in its own way.
            let is_on_both_sides = base.has_file(target) && own.has_file(target);
            if flavor.is_some_and(|one| one.is_meant_to_fail() && !one.must_hold())
                && !is_on_both_sides
                && !own.known(target, &Subject::flavor(name)).is_empty()
                && !base.known(target, &Subject::flavor(name)).is_empty()
            {
                continue;
            }
            let must_hold = flavor.is_some_and(|one| one.must_hold() && one.must_hold_on(target));
            let was = base.known(target, &Subject::flavor(name)).probes();
            let now = own
                .known(target, &Subject::flavor(renamed(base, own, name).unwrap_or(name)))
                .probes();
            let mut news: BTreeMap<&str, Vec<String>> = BTreeMap::new();
            for &probe in was.keys().chain(now.keys()).collect::<BTreeSet<_>>() {
                let [was, now] = [&was, &now].map(|records| records.get(probe).copied());
                let is_expected = was.is_none()
                    && own.fact(target, FactCell::FUSES_FMA) == Some(false)
                    && (flavor.zip(judged.probes.iter().find(|one| one.name == *probe)))
                        .is_some_and(|(flavor, probe)| flavor.relies_on_fma_in(probe));
                if let Some(words) = weakening(must_hold && !is_expected, was, now)
                    && !shown.contains(format!("{name}/{probe}/{id}").as_str())
                {
                    news.entry(words).or_default().push(probe.clone());
                }
            }
            findings.extend(news.into_iter().map(|(words, probes)| {
                let message = format!("{words} {}", some_of(&probes));
                Finding::regression(format!("{name}/*/{id}"), Some(name), message)
            }));
        }
    }
    findings
}

/// The shaders whose records are gone, unless the very same code is recorded under a new name.
fn dropped_shaders(base: &Baseline, own: &Baseline) -> Vec<Finding> {
    let (before, now) = (base.shaders(), own.shaders());
    let renamed: HashSet<&String> =
        now.difference(&before).filter_map(|name| Some(&own.shader(name)?.source)).collect();
    let is_renamed = |name: &str| base.shader(name).is_some_and(|it| renamed.contains(&it.source));
    let dropped = before.difference(&now).filter(|name| !is_renamed(name)).map(|name| {
        let (subject, message) = (Subject::shader(name), "is no longer recorded".to_owned());
        Finding::about(&subject, Severity::Regression, subject.records_id(), message)
    });
    dropped.collect()
}

/// The new name under which `own` records the very code that `base` records as `name`.
fn renamed<'a>(base: &Baseline, own: &'a Baseline, name: &str) -> Option<&'a str> {
    if own.records_of(name).next().is_some() {
        return None;
    }
    let source = base.records_of(name).find_map(|(_, record)| record.source.as_ref())?;
    own.flavors().into_iter().find(|new| {
        base.records_of(new).next().is_none()
            && own.records_of(new).any(|(_, record)| record.source.as_ref() == Some(source))
    })
}

fn weakening(must_hold: bool, was: Option<&Record>, now: Option<&Record>) -> Option<&'static str> {
    match (was, now) {
        (_, None) => Some("is no longer recorded for"),
        (None, Some(now)) => {
            let is_failure =
                now.verdict == Verdict::Error || (now.verdict == Verdict::Fail && must_hold);
            is_failure.then_some("is newly recorded as failing")
        }
        (Some(was), Some(&Record { verdict, bits, cause, judged, failed, .. })) => {
            let [judged, failed] = [judged.or(was.judged), failed].map(Option::unwrap_or_default);
            let blank = Cell::without_answer([""; 3], Cause::NotCovered, "");
            let (severity, _) =
                Cell { verdict, bits, cause, judged, failed, ..blank }.compare(was)?;
            (severity == Severity::Regression).then_some("is recorded as worse for")
        }
    }
}
