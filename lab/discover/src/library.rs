//! Recognises a double-single library by what its functions compute.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use fp64_lab_engine::lab::Lab;
use fp64_lab_flavors::{ARGUMENTS, Flavor, FlavorSpec, Layout, Library};
use fp64_lab_kernel::Language;
use fp64_lab_probes::Op;
use rayon::prelude::*;
use strum::VariantArray;

use crate::behaviour::{BINARY, Match, OTHERS, is_packed};
use crate::bench::Bench;
use crate::claims::Measured;
use crate::names::mentions;
use crate::near_miss::Reason;
use crate::samples::Samples;
use crate::search::Place;

/// Each variant multiplies the time of every job, so a file with many switches gets only some.
const MAX_VARIANTS: usize = 4;
/// The most switches that are tried.
const MAX_SWITCHES: usize = 16;
/// A source that leaves more names to its user is a fragment of some other shader.
const MAX_UNDECLARED: usize = 3;

/// A library, with all that its table says.
#[derive(Clone, Debug)]
pub struct Found {
    /// A name for its flavor.
    pub name: String,
    /// Where it is.
    pub place: Place,
    /// Its language, which decides the runners that can take it.
    pub language: Language,
    /// The function for each operation.
    pub ops: BTreeMap<Op, String>,
    /// Functions that are named for an elementary function which `ops` lacks, and do not compute it.
    pub misnamed: BTreeMap<Op, String>,
    /// The order of a value's words.
    pub layout: Layout,
    /// The uniforms that it reads, with the values at which it kept the most bits.
    pub uniforms: BTreeMap<String, f64>,
    /// The same for the guards that it takes as arguments.
    pub arguments: BTreeMap<String, Vec<f64>>,
    /// What it kept on the reference.
    pub measured: Measured,
    /// Each define that changes its arithmetic, with what it then kept.
    pub variants: Vec<(String, Measured)>,
}

/// A source that may be a library, and what is needed to run it.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) lab: &'a Lab,
    pub(crate) samples: &'a Samples,
    pub(crate) place: &'a Place,
    pub(crate) library: &'a Library,
}

impl Found {
    /// A table that loads, with values that are still to be found.
    pub(crate) fn draft(
        subject: &Subject,
        ops: BTreeMap<Op, String>,
        layout: Layout,
        arguments: &[String],
    ) -> Self {
        let undeclared = subject.library.undeclared().into_iter().take(MAX_UNDECLARED);
        Self {
            name: "library".to_owned(),
            place: subject.place.clone(),
            language: subject.library.language(),
            ops,
            misnamed: BTreeMap::new(),
            layout,
            uniforms: undeclared.map(|name| (name, 1.0)).collect(),
            arguments: arguments.iter().map(|name| (name.clone(), vec![1.0])).collect(),
            measured: Measured::default(),
            variants: Vec::new(),
        }
    }

    /// Takes the values of those uniforms and arguments that the bench's code reads.
    fn adopt(&mut self, bench: &Bench) {
        let mut arguments: BTreeMap<String, Vec<f64>> = BTreeMap::new();
        for (path, value) in &bench.values {
            match path.split('.').collect::<Vec<_>>()[..] {
                [ARGUMENTS, name, ..] => arguments.entry(name.to_owned()).or_default().push(*value),
                _ => drop(self.uniforms.insert(path.clone(), *value)),
            }
        }
        self.arguments.extend(arguments);
    }

    /// Its flavor's specification, by way of the very text that the user will get.
    fn spec(&self) -> Result<FlavorSpec> {
        type Tables = BTreeMap<String, BTreeMap<String, FlavorSpec>>;
        let mut flavors = toml::from_str::<Tables>(&self.to_string())?.into_values().flatten();
        Ok(flavors.next().context("the table has no flavor")?.1)
    }
}

impl Subject<'_> {
    fn flavor(&self, found: &Found) -> Result<Flavor> {
        Ok(self.lab.admit(Flavor::of(&found.name, found.spec()?, self.library)?)?)
    }

    pub(crate) fn bench(&self, found: &Found) -> Result<Bench> {
        Bench::new(self.flavor(found)?)
    }

    /// The library, or why this is none.
    pub(crate) fn recognise(&self) -> Result<Found, Reason> {
        let (layout, mut matches) = self.binary_operations()?;
        let others = OTHERS.into_iter().flat_map(|group| self.matches(group, layout));
        matches.extend(others.flatten().filter(|one| one.is_for_pairs));
        matches.sort_by_key(|one| (one.op, one.rank()));
        let mut arguments: BTreeSet<String> = BTreeSet::new();
        let mut ops = BTreeMap::new();
        for Match { op, function, arguments: own, .. } in matches {
            // `clamp(a, 0.0)` may be `max`, but only the basic operations can show a guard.
            let is_plain =
                Op::BASIC.contains(&op) || own.iter().all(|name| arguments.contains(name));
            if is_plain && !ops.contains_key(&op) {
                ops.insert(op, function);
                arguments.extend(own);
            }
        }
        let mut found = Found::draft(self, ops, layout, &Vec::from_iter(arguments));
        let bench = self.tuned(&found).map_err(Reason::refused)?;
        found.adopt(&bench);
        found.misnamed = self.misnamed(&found.ops);
        found.measured = Measured::on(&bench, self.samples, &Measured::default());
        // The table of the arithmetic itself has the variants.
        if self.place.before.is_none() {
            self.add_variants(&mut found, &bench);
        }
        Ok(found)
    }

    /// A series that is plainly wrong matches no operation, and would be left out with no word.
    fn misnamed(&self, ops: &BTreeMap<Op, String>) -> BTreeMap<Op, String> {
        let named_for = |op: Op| {
            let functions = self.library.functions.iter().filter(|one| {
                mentions(&one.name, op)
                    && !ops.values().any(|taken| *taken == one.name)
                    && self.guards_for(one, op).is_some()
            });
            Some((op, functions.min_by_key(|one| one.name.len())?.name.clone()))
        };
        Op::FUNCTIONS.into_iter().filter(|op| !ops.contains_key(op)).filter_map(named_for).collect()
    }

    /// The layout in which some function adds, subtracts or multiplies pairs, and each that does.
    fn binary_operations(&self) -> Result<(Layout, Vec<Match>), Reason> {
        let (mut why, mut is_near) = (Reason::NoOperation, false);
        for &layout in Layout::VARIANTS {
            let is_worth_trying = match layout {
                Layout::HiLo => true,
                // With its words swapped, a sum is still right to 24 bits.
                Layout::LoHi => is_near,
                Layout::HiHiLoLo => self.library.functions.iter().any(|function| {
                    is_packed(function) && self.guards_for(function, Op::Add).is_some()
                }),
            };
            if !is_worth_trying {
                continue;
            }
            let mut matches = Vec::new();
            for tried in self.matches(BINARY, layout) {
                match tried {
                    Ok(one) => matches.push(one),
                    Err(error) if why == Reason::NoOperation => why = Reason::refused(error),
                    Err(_) => {}
                }
            }
            is_near |= !matches.is_empty();
            matches.retain(|one| one.is_for_pairs);
            let core =
                || matches.iter().filter(|one| [Op::Add, Op::Sub, Op::Mul].contains(&one.op));
            if core().any(Match::is_accurate) {
                return Ok((layout, matches));
            }
            // Code that unpacks a colour can pass for a rough sum of two pairs in one `vec4`.
            let rough = core().find(|one| layout == Layout::HiLo && !one.is_packed);
            if let Some(Match { op, function, bits, .. }) = rough {
                why = Reason::Inaccurate { function: function.clone(), op: *op, bits: *bits };
            }
        }
        Err(why)
    }

    /// Each function that is one of a group of operations, or that could not be run as one.
    fn matches(&self, group: &[Op], layout: Layout) -> Vec<Result<Match>> {
        let functions = self.library.functions.par_iter();
        functions.filter_map(|one| self.identify(one, group, layout).transpose()).collect()
    }

    /// A bench for all of the operations, with the values that serve them best together.
    fn tuned(&self, found: &Found) -> Result<Bench> {
        let mut bench = self.bench(found)?;
        bench.tune(|bench| found.ops.keys().map(|&op| bench.bits(op, self.samples.few(op))).sum());
        Ok(bench)
    }

    /// Adds each switch that changes the operations' code, and leaves them working.
    fn add_variants(&self, found: &mut Found, plain: &Bench) {
        let build = |define: &String| {
            let library = self.place.library(std::slice::from_ref(define)).ok()?;
            let bench = Subject { library: &library, ..*self }.tuned(found).ok()?;
            let measured = Measured::on(&bench, self.samples, &found.measured);
            let works = measured.poor().count() <= found.measured.poor().count();
            (works && bench.sizes() != plain.sizes()).then(|| (define.clone(), measured, bench))
        };
        let mut switches = self.library.switches();
        switches.truncate(MAX_SWITCHES);
        let builds: Vec<_> = switches.par_iter().filter_map(build).collect();
        for (define, measured, bench) in builds.into_iter().take(MAX_VARIANTS) {
            // Variants share their flavor's uniforms, so the plain build must take the new ones.
            let mut varied = found.clone();
            varied.adopt(&bench);
            varied.adopt(plain);
            varied.variants.push((define, measured));
            if self.flavor(&varied).is_ok_and(|one| one.resources().is_ok()) {
                *found = varied;
            }
        }
    }
}
