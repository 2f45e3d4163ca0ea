//! A checked probe, ready to make its cases.

use std::collections::BTreeMap;

use crate::error::limit;
use crate::value::Value;
use crate::{
    Demand, Error, Expr, Format, Input, Inputs, ProbeSpec, Result, Sweep, Written, sweep, tree,
};

/// The most values, inputs and steps together, that one probe keeps in memory.
const MAX_VALUES: usize = 1 << 24;
/// The most values of elementary functions in one probe, since big numbers compute each.
const MAX_FUNCTION_VALUES: usize = 1 << 20;

/// An expression and the inputs to try it on.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// Its name in reports and on the command line.
    pub name: String,
    /// What it is for; may be empty.
    pub description: String,
    /// Where its inputs come from.
    pub kind: ProbeKind,
    /// What the shader computes.
    pub expr: Expr,
    /// For each input slot, whether the shader loads only an `f32` and adds a literal zero.
    pub promoted: Vec<bool>,
    /// What a result must do besides being within tolerance.
    pub demands: Vec<Demand>,
    source: Source,
}

/// Where a probe's inputs come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(serde::Serialize, serde::Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ProbeKind {
    /// Chosen by its author.
    Directed,
    /// Drawn at random.
    Sweep,
    /// Drawn at random, as the expression was.
    Tree,
}

#[derive(Clone, Debug, PartialEq)]
enum Source {
    /// A value for each slot, case after case.
    Listed(Vec<Value>),
    /// The values that each slot takes in turn.
    Grid(Vec<Vec<Value>>),
    Sweep(Sweep),
}

impl Probe {
    /// Checks a specification and gives its probe, or one for each tree. Generates no inputs.
    pub fn expand(name: &str, spec: &ProbeSpec) -> Result<Vec<Self>> {
        Self::expand_unnamed(name, spec)
            .map_err(|problem| Error::InProbe { name: name.to_owned(), problem: Box::new(problem) })
    }

    /// A probe of one case, from each name's value as text: a number, or a pair `high:low`.
    pub fn single(expr: &str, values: &[(String, String)], promoted: &[String]) -> Result<Self> {
        let mut case = BTreeMap::new();
        for (name, text) in values {
            if case.insert(name.clone(), Written::Text(text.clone())).is_some() {
                return Err(Error::SetTwice(name.clone()));
            }
        }
        let spec = ProbeSpec {
            expr: Some(expr.to_owned()),
            inputs: Some(Inputs::One(case)),
            promoted: promoted.to_vec(),
            ..ProbeSpec::default()
        };
        Self::new("eval", &spec)
    }

    /// The names of the promoted inputs.
    pub fn promoted_names(&self) -> impl Iterator<Item = &str> {
        let slots = self.expr.inputs().iter().zip(&self.promoted);
        slots.filter(|(_, promoted)| **promoted).filter_map(|(input, _)| input.name())
    }

    /// How many cases it has.
    pub fn case_count(&self) -> usize {
        match &self.source {
            Source::Listed(values) => values.len() / self.expr.inputs().len(),
            Source::Grid(axes) => axes.iter().map(Vec::len).fold(1, usize::saturating_mul),
            Source::Sweep(sweep) => sweep.count,
        }
    }

    /// Two words for each slot, case after case.
    pub(crate) fn words(&self, format: Format) -> Vec<u32> {
        let mut words = Vec::with_capacity(self.case_count() * self.expr.inputs().len() * 2);
        let mut push = |value: Value| words.extend(value.words(format));
        match &self.source {
            Source::Listed(values) => values.iter().copied().for_each(push),
            Source::Grid(axes) => {
                for mut case in 0..self.case_count() {
                    for axis in axes {
                        push(axis[case % axis.len()]);
                        case /= axis.len();
                    }
                }
            }
            Source::Sweep(sweep) => sweep::generate(sweep, &self.expr, &self.promoted, push),
        }
        words
    }

    fn expand_unnamed(name: &str, spec: &ProbeSpec) -> Result<Vec<Self>> {
        let sources = [
            spec.inputs.is_some(),
            spec.grid.is_some(),
            spec.sweep.is_some(),
            spec.trees.is_some(),
        ];
        if sources.into_iter().filter(|given| *given).count() != 1 {
            return Err(Error::NotOneSource);
        }
        let Some(trees) = &spec.trees else { return Ok(vec![Self::new(name, spec)?]) };
        if spec.expr.is_some() || !spec.promoted.is_empty() {
            return Err(Error::TreesWithExpression);
        }
        let probes = tree::generate(trees)?.into_iter().zip(1..).map(|((expr, sweep), number)| {
            let spec =
                ProbeSpec { expr: Some(expr), sweep: Some(sweep), trees: None, ..spec.clone() };
            Ok(Self { kind: ProbeKind::Tree, ..Self::new(&format!("{name}-{number}"), &spec)? })
        });
        probes.collect()
    }

    fn new(name: &str, spec: &ProbeSpec) -> Result<Self> {
        let expr = Expr::parse(spec.expr.as_deref().ok_or(Error::NoExpression)?)?;
        let mut promoted = vec![false; expr.inputs().len()];
        for name in &spec.promoted {
            promoted[expr.slot(name)?] = true;
        }
        let listed = |cases: &[BTreeMap<String, Written>]| {
            let cases = cases.iter().map(|case| bind(&expr, &promoted, case, std::slice::from_ref));
            Ok::<_, Error>(Source::Listed(cases.collect::<Result<Vec<_>>>()?.concat().concat()))
        };
        let (kind, source) = match (&spec.inputs, &spec.grid, &spec.sweep) {
            (Some(Inputs::One(case)), ..) => {
                (ProbeKind::Directed, listed(std::slice::from_ref(case))?)
            }
            (Some(Inputs::Many(cases)), ..) => (ProbeKind::Directed, listed(cases)?),
            (_, Some(grid), _) => {
                (ProbeKind::Directed, Source::Grid(bind(&expr, &promoted, grid, Vec::as_slice)?))
            }
            (.., Some(sweep)) => {
                sweep::check(sweep, &expr)?;
                (ProbeKind::Sweep, Source::Sweep(sweep.clone()))
            }
            (None, None, None) => return Err(Error::NotOneSource),
        };
        let probe = Self {
            name: name.to_owned(),
            description: spec.description.clone().unwrap_or_default(),
            kind,
            expr,
            promoted,
            demands: spec.demands.clone(),
            source,
        };
        let functions = probe.expr.steps().iter().filter(|step| step.op.is_function()).count();
        let most = MAX_FUNCTION_VALUES.checked_div(functions).unwrap_or(usize::MAX);
        let most = most.min(MAX_VALUES / probe.expr.nodes());
        limit("the number of cases", probe.case_count(), [1, most])?;
        Ok(probe)
    }
}

/// The values that a table gives to each slot.
fn bind<Entry>(
    expr: &Expr,
    promoted: &[bool],
    table: &BTreeMap<String, Entry>,
    written: fn(&Entry) -> &[Written],
) -> Result<Vec<Vec<Value>>> {
    for name in table.keys() {
        expr.slot(name)?;
    }
    let slots = expr.inputs().iter().zip(promoted).map(|(input, &promoted)| match input {
        Input::Number(number) => Ok(vec![Value::Number(*number)]),
        Input::Variable(name) => {
            let entry = table.get(name).ok_or_else(|| Error::Unset(name.clone()))?;
            let values = written(entry).iter().map(|written| {
                let value = written.value()?;
                if promoted { value.promoted() } else { Ok(value) }
            });
            values.collect::<Result<_>>().map_err(|problem| problem.in_input(name))
        }
    });
    slots.collect()
}
