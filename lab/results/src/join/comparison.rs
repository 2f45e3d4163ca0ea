//! Pairs the cells of two runs, and says how each pair differs.

use std::collections::{BTreeMap, HashMap, HashSet};

use similar::TextDiff;

use super::{Change, ChangeKind, Diff, predecessors};
use crate::baseline::{AuditRecord, ShaderRecord};
use crate::names::some_of;
use crate::{
    Cell, CellId, CodeCell, CodeStatus, CostCell, FactCell, Index, Record, Results, Severity,
    Subject, Target, Verdict,
};

/// Every difference between two runs, in the order of their cells.
pub(super) fn compare(old: &Results, new: &Results) -> Diff {
    let pairs = predecessors(&old.targets, &new.targets).into_iter().zip(&new.targets);
    let mut comparison = Comparison {
        old: Side::new(old),
        new: Side::new(new),
        targets: pairs.filter_map(|(old, new)| Some((new.id(), Lineage::new(old?, new)))).collect(),
        old_regressions: old.findings_of(Severity::Regression).map(|f| &*f.subject).collect(),
        new_regressions: (new.findings_of(Severity::Regression))
            .map(|finding| (&*finding.subject, &*finding.message))
            .collect(),
        diff: Diff::default(),
    };
    comparison.numbers();
    comparison.code();
    comparison.costs();
    comparison.statistics();
    comparison.audits();
    comparison.shader_audits();
    comparison.facts();
    comparison.other_regressions();
    comparison.diff
}

/// One of the two runs.
struct Side<'a> {
    results: &'a Results,
    index: Index<'a>,
    /// What wrote each flavor's code.
    translators: HashMap<&'a Subject, &'a str>,
}

impl<'a> Side<'a> {
    fn new(results: &'a Results) -> Self {
        let code = results.code.iter().rev();
        let translators = code.map(|cell| (&cell.subject, &*cell.translator)).collect();
        Self { results, index: results.index(), translators }
    }
}

/// What a new target carries on from.
struct Lineage {
    old_id: String,
    /// The tools that have changed beneath it.
    changes: Vec<String>,
}

impl Lineage {
    fn new(old: &Target, new: &Target) -> Self {
        Self { old_id: old.id(), changes: new.changes_since(old) }
    }
}

struct Comparison<'a> {
    old: Side<'a>,
    new: Side<'a>,
    /// By the id of each new target that has a past.
    targets: HashMap<String, Lineage>,
    old_regressions: HashSet<&'a str>,
    /// The new run's own regressions, by subject, until each is dealt with.
    new_regressions: BTreeMap<&'a str, &'a str>,
    diff: Diff,
}

/// The cells that only one run has, so that a lost runner is a few lines and not hundreds.
type Unpaired = BTreeMap<(ChangeKind, String), Vec<String>>;

impl Comparison<'_> {
    fn push(&mut self, subject: String, news: (ChangeKind, String), beneath: Vec<String>) {
        let (kind, message) = news;
        self.diff.changes.push(Change { kind, subject, message, beneath, patch: None });
    }

    fn push_unpaired(&mut self, unpaired: Unpaired) {
        for ((kind, subject), names) in unpaired {
            let verb = if kind == ChangeKind::New { "now checks" } else { "no longer checks" };
            self.push(subject, (kind, format!("{verb} {}", some_of(&names))), Vec::new());
        }
    }

    /// What the new run holds against a cell, if the old run held nothing against it.
    fn fresh_regression(&mut self, id: &str, old_id: Option<&str>) -> Option<(ChangeKind, String)> {
        let message = self.new_regressions.remove(id)?;
        let is_fresh = old_id.is_none_or(|old_id| !self.old_regressions.contains(old_id));
        is_fresh.then(|| (ChangeKind::Regression, message.to_owned()))
    }

    /// A comparison's verdict, unless the new run's own findings are worse, as a blind canary's is.
    fn worse_of(
        compared: Option<(Severity, String)>,
        fresh: Option<(ChangeKind, String)>,
    ) -> Option<(ChangeKind, String)> {
        match compared {
            Some((Severity::Regression, message)) => Some((ChangeKind::Regression, message)),
            Some((Severity::Improvement, message)) => {
                fresh.or(Some((ChangeKind::Improvement, message)))
            }
            _ => fresh,
        }
    }

    fn beneath_subject(&self, subject: &Subject) -> Vec<String> {
        let shaders = self.old.index.shader_of(subject).zip(self.new.index.shader_of(subject));
        if shaders.is_some_and(|(old, new)| old.digest != new.digest) {
            return vec!["the source changed".to_owned()];
        }
        let flavors = self.old.index.flavor_of(subject).zip(self.new.index.flavor_of(subject));
        let Some((old, new)) = flavors else {
            return Vec::new();
        };
        let labs = (&self.old.results.lab_version, &self.new.results.lab_version);
        let changes = [
            (old.digest != new.digest, "the source changed".to_owned()),
            (!old.has_claim_of(new), "the claim changed".to_owned()),
            (labs.0 != labs.1, format!("fp64-lab changed from {} to {}", labs.0, labs.1)),
        ];
        changes.into_iter().filter_map(|(changed, words)| changed.then_some(words)).collect()
    }

    fn beneath_cell(&self, cell: &Cell) -> Vec<String> {
        let mut beneath = self.beneath_subject(&cell.subject);
        let probes = self.old.index.probe(&cell.probe).zip(self.new.index.probe(&cell.probe));
        if probes.is_some_and(|(old, new)| !old.is_same(new)) {
            beneath.push("the probe changed".to_owned());
        }
        beneath.extend(self.beneath_target(&cell.target));
        beneath
    }

    fn beneath_target(&self, id: &str) -> Vec<String> {
        self.targets.get(id).map(|lineage| lineage.changes.clone()).unwrap_or_default()
    }

    fn beneath_code(&self, subject: &Subject) -> Vec<String> {
        let mut beneath = self.beneath_subject(subject);
        let translators = self.old.translators.get(subject).zip(self.new.translators.get(subject));
        if let Some((old, new)) = translators.filter(|(old, new)| old != new) {
            beneath.push(format!("the translator changed from {old} to {new}"));
        }
        beneath
    }

    fn numbers(&mut self) {
        let (old, new) = (self.old.results, self.new.results);
        let mut before: HashMap<CellId, &Cell> = old.cells.iter().map(|c| (c.id(), c)).collect();
        let mut unpaired = Unpaired::new();
        let mut note = |kind, cell: &Cell| {
            if cell.verdict != Verdict::Skipped {
                let subject = format!("{}/*/{}", cell.subject, cell.target);
                unpaired.entry((kind, subject)).or_default().push(cell.probe.clone());
            }
        };
        for cell in &new.cells {
            let lineage = self.targets.get(&cell.target);
            let old_id = lineage.map(|on| CellId { target: on.old_id.clone(), ..cell.id() });
            let was = old_id.as_ref().and_then(|id| before.remove(id));
            let (id, old_id) = (cell.id().to_string(), old_id.map(|id| id.to_string()));
            let fresh = self.fresh_regression(&id, old_id.as_deref());
            let news = Self::worse_of(was.and_then(|was| cell.compare(&Record::from(was))), fresh);
            match was {
                Some(_) => self.diff.compared += 1,
                None => note(ChangeKind::New, cell),
            }
            if let Some(news) = news.or_else(|| other_bits(was?, cell)) {
                self.push(id, news, self.beneath_cell(cell));
            }
        }
        for cell in old.cells.iter().filter(|cell| before.contains_key(&cell.id())) {
            note(ChangeKind::Vanished, cell);
        }
        self.push_unpaired(unpaired);
    }

    fn code(&mut self) {
        let (old, new) = (self.old.results, self.new.results);
        let mut before: BTreeMap<String, &CodeCell> =
            old.code.iter().map(|c| (c.id(), c)).collect();
        let mut unpaired = Unpaired::new();
        let mut note = |kind, cell: &CodeCell| {
            let names = unpaired.entry((kind, format!("{}/code/*", cell.subject))).or_default();
            names.push(cell.backend.to_string());
        };
        for cell in &new.code {
            // Whether code matches its snapshot is for a run to say, not for a diff of two.
            self.new_regressions.remove(cell.id().as_str());
            let was = before.remove(&cell.id());
            match was {
                Some(_) => self.diff.compared += 1,
                None => note(ChangeKind::New, cell),
            }
            if let Some((kind, message, patch)) = code_change(was, cell) {
                let (subject, beneath) = (cell.id(), self.beneath_code(&cell.subject));
                self.diff.changes.push(Change { kind, subject, message, beneath, patch });
            }
        }
        before.into_values().for_each(|cell| note(ChangeKind::Vanished, cell));
        self.push_unpaired(unpaired);
    }

    fn costs(&mut self) {
        let (old, new) = (self.old.results, self.new.results);
        let mut before: BTreeMap<String, &CostCell> =
            old.costs.iter().map(|c| (c.id(), c)).collect();
        for cell in &new.costs {
            let id = cell.id();
            let was = before.remove(&id);
            let is_excused =
                was.is_some_and(|was| cell.is_excused(was.is_over_budget(), was.is_doubted()));
            let was = was.map(|was| was.inlined_size);
            self.diff.compared += usize::from(was.is_some());
            let fresh = self.fresh_regression(&id, Some(&id));
            let resized = was.filter(|was| *was != cell.inlined_size);
            let change = resized.and_then(|_| cell.compare(was, is_excused));
            if let Some(news) = Self::worse_of(change, fresh) {
                self.push(id, news, self.beneath_code(&cell.subject));
            }
        }
        let mut unpaired = Unpaired::new();
        for cell in before.into_values() {
            let subject = format!("{}/cost-*/{}", cell.subject, cell.backend);
            unpaired.entry((ChangeKind::Vanished, subject)).or_default().push(cell.op.clone());
        }
        self.push_unpaired(unpaired);
    }

    /// Only one version of one compiler is compared with itself.
    fn statistics(&mut self) {
        let [old, new] = [self.old.results, self.new.results].map(|it| &it.cost_detail.statistics);
        let before = BTreeMap::from_iter(old.iter().map(|row| ((row.cost_id(), &row.tool), row)));
        for row in new {
            let was = before.get(&(row.cost_id(), &row.tool));
            let change = was.and_then(|was| row.compare(was.outcome.counts().ok()?));
            let id = row.id();
            // Counts that are hurt fail nothing, but they show that the compiled code differs.
            let hurt = change.clone().map(|(_, message)| (ChangeKind::Code, message));
            let fresh = self.fresh_regression(&id, Some(&id));
            if let Some(news) = Self::worse_of(change, fresh).or(hurt) {
                self.push(id, news, self.beneath_code(&row.subject));
            }
        }
    }

    fn audits(&mut self) {
        for flavor in &self.new.results.flavors {
            let old = self.old.index.flavor(&flavor.name);
            let Some(was) = old.and_then(AuditRecord::of) else { continue };
            let id = flavor.audit_id();
            if flavor.audit.is_none() {
                self.push(id, (ChangeKind::Vanished, "no longer runs".to_owned()), Vec::new());
                continue;
            }
            let change =
                flavor.assess_audit(Some(&was)).map(|found| (found.severity, found.message));
            let fresh = self.fresh_regression(&id, Some(&id));
            if let Some(news) = Self::worse_of(change, fresh) {
                self.push(id, news, self.beneath_code(&flavor.subject()));
            }
        }
    }

    fn shader_audits(&mut self) {
        for shader in &self.new.results.shaders {
            let subject = shader.subject();
            let Some(was) = self.old.index.shader_of(&subject).and_then(ShaderRecord::of) else {
                continue;
            };
            let mut news = shader.changes_since(&was);
            if shader.audit.is_none() {
                let vanished = (ChangeKind::Vanished, "no longer runs".to_owned());
                self.push(format!("{subject}/audit"), vanished, Vec::new());
            }
            news.retain(|found| found.severity <= Severity::Improvement);
            for found in news {
                let fresh = self.fresh_regression(&found.subject, Some(&found.subject));
                if let Some(news) = Self::worse_of(Some((found.severity, found.message)), fresh) {
                    self.push(found.subject, news, self.beneath_code(&subject));
                }
            }
        }
    }

    fn facts(&mut self) {
        let (old, new) = (self.old.results, self.new.results);
        let mut before: HashMap<String, &FactCell> =
            old.facts.iter().map(|cell| (cell.id(), cell)).collect();
        for cell in &new.facts {
            let Some(lineage) = self.targets.get(&cell.target) else { continue };
            let old_id = format!("facts/{}/{}", cell.fact, lineage.old_id);
            let was = before.get(&old_id).map(|was| was.holds);
            self.diff.compared += usize::from(was.is_some());
            let answers = was.flatten().zip(cell.holds).filter(|(was, now)| was != now);
            let habit = answers
                .map(|(was, now)| (ChangeKind::Habit, format!("is now {now}; it was {was}")));
            let fresh = self.fresh_regression(&cell.id(), Some(&old_id));
            if cell.holds.is_some() || fresh.is_some() {
                before.remove(&old_id);
            }
            if let Some(news) = fresh.or(habit) {
                self.push(cell.id(), news, self.beneath_target(&cell.target));
            }
        }
        let mut unpaired = Unpaired::new();
        let answered = old.facts.iter().filter(|cell| cell.holds.is_some());
        for cell in answered.filter(|cell| before.contains_key(&cell.id())) {
            let subject = format!("facts/*/{}", cell.target);
            unpaired.entry((ChangeKind::Vanished, subject)).or_default().push(cell.fact.clone());
        }
        self.push_unpaired(unpaired);
    }

    /// Regressions that are about no cell, such as a missing shard.
    fn other_regressions(&mut self) {
        for (subject, message) in std::mem::take(&mut self.new_regressions) {
            if !self.old_regressions.contains(subject) {
                let news = (ChangeKind::Regression, message.to_owned());
                self.push(subject.to_owned(), news, Vec::new());
            }
        }
    }
}

fn other_bits(was: &Cell, cell: &Cell) -> Option<(ChangeKind, String)> {
    let (before, now) = was.digest.as_ref().zip(cell.digest.as_ref())?;
    let kept = was.bits?;
    let message = || format!("gives other raw results and {}; it kept {kept:.1}", cell.outcome());
    (before != now).then(|| (ChangeKind::Bits, message()))
}

fn code_change(
    was: Option<&CodeCell>,
    cell: &CodeCell,
) -> Option<(ChangeKind, String, Option<String>)> {
    use CodeStatus::{Invalid, Unsupported};
    let why = cell.detail.as_deref().unwrap_or_default();
    let (kind, message) = match (was.map(|was| was.status), cell.status) {
        (Some(Invalid), Invalid) | (Some(Invalid | Unsupported) | None, Unsupported) => {
            return None;
        }
        (_, Invalid | Unsupported) => {
            (ChangeKind::Regression, format!("is {}: {why}", cell.status))
        }
        (Some(before @ (Invalid | Unsupported)), _) => {
            (ChangeKind::Improvement, format!("is valid; it was {before}"))
        }
        _ => {
            let was = was.filter(|was| was.code != cell.code)?;
            let patch = TextDiff::from_lines(&was.code, &cell.code).unified_diff().to_string();
            let count = |sign| patch.lines().filter(|line| line.starts_with(sign)).count();
            let message = format!("differs: {} lines added, {} removed", count('+'), count('-'));
            return Some((ChangeKind::Code, message, Some(patch)));
        }
    };
    Some((kind, message, None))
}
