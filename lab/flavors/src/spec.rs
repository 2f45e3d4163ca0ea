//! A flavor as a configuration declares it.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use fp64_lab_audit::Condition;
use fp64_lab_call::Uniforms;
use fp64_lab_probes::contracts::functions::Scope;
use fp64_lab_probes::{Claim, Domain, Format, Op, PairContract, RelativeTo};
use fp64_lab_source::{Defines, Diagnostic, Part};
use serde::Deserialize;

use crate::Layout;

/// What `[flavors.NAME]` holds.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FlavorSpec {
    /// One line for reports.
    #[serde(default)]
    pub description: String,
    /// The files, joined in order.
    #[serde(deserialize_with = "Part::one_or_many")]
    pub source: Vec<Part>,
    /// Names for the source's `#if` and `#ifdef`.
    #[serde(default)]
    pub defines: Defines,
    /// Where imports and `#include` are looked for, after the source's own folder.
    #[serde(default)]
    pub include: Vec<PathBuf>,
    /// The order of a value's words.
    #[serde(default)]
    pub layout: Layout,
    /// How it stores a value.
    #[serde(default)]
    pub format: Format,
    /// The function for each operation that it has.
    pub ops: BTreeMap<Op, String>,
    /// Values for the uniforms that it reads.
    #[serde(default)]
    pub uniforms: Uniforms,
    /// Values for the parameters that are guards, by name.
    #[serde(default)]
    pub arguments: Uniforms,
    /// The accuracy that it claims for each operation.
    #[serde(default)]
    pub bits: BTreeMap<Op, f64>,
    /// The error that each function may have besides its relative one.
    #[serde(default)]
    pub absolute: BTreeMap<Op, f64>,
    /// The operands for which each function's claim holds.
    #[serde(default)]
    pub domain: BTreeMap<Op, Domain>,
    /// What the claims for `add` and `sub` are relative to.
    #[serde(default)]
    pub relative_to: RelativeTo,
    /// It claims to hold under fast-math.
    #[serde(default)]
    pub immune: bool,
    /// What it needs of a device. Its claims, and its proof, hold only where these are true.
    #[serde(default)]
    pub assumes: Vec<Condition>,
    /// It is judged as a double-single and must fail, which shows that a probe can see.
    #[serde(default)]
    pub control: bool,
    /// It must keep failing wherever it is known to, which shows that a runner still rewrites.
    #[serde(default)]
    pub canary: bool,
    /// The least and greatest magnitude that it accepts.
    pub range: Option<(f64, f64)>,
    /// The built-in flavor whose rules for underflow, overflow, zeros and NaN it keeps.
    pub contract: Option<PairContract>,
    /// The only runners that it runs on.
    pub runners: Option<Vec<String>>,
    /// More flavors, named `NAME-VARIANT`, from the same source.
    #[serde(default)]
    variants: BTreeMap<String, Variant>,
}

/// The cache's key for a flavor. It names every field, so that a new one cannot be forgotten.
impl Hash for FlavorSpec {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self {
            description,
            source,
            defines,
            include,
            layout,
            format,
            ops,
            uniforms,
            arguments,
            bits,
            absolute,
            domain,
            relative_to,
            immune,
            assumes,
            control,
            canary,
            range,
            contract,
            runners,
            variants: _,
        } = self;
        (description, source, defines, format, ops, contract, runners).hash(state);
        (include, layout, relative_to, assumes, arguments.0.len()).hash(state);
        (immune, control, canary, range.map(|(least, most)| [least, most].map(f64::to_bits)))
            .hash(state);
        for claims in [bits, absolute] {
            Vec::from_iter(claims.iter().map(|(op, claim)| (op, claim.to_bits()))).hash(state);
        }
        domain.hash(state);
        for (name, values) in arguments.0.iter().chain(&uniforms.0) {
            (name, Vec::from_iter(values.iter().map(|value| value.to_bits()))).hash(state);
        }
    }
}

/// What a variant adds to its flavor, or changes.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Variant {
    description: Option<String>,
    defines: Defines,
    bits: BTreeMap<Op, f64>,
    absolute: BTreeMap<Op, f64>,
    domain: BTreeMap<Op, Domain>,
    relative_to: Option<RelativeTo>,
    immune: Option<bool>,
    runners: Option<Vec<String>>,
}

impl FlavorSpec {
    fn varied(&self, variant: Variant) -> Self {
        let mut spec = self.clone();
        spec.description = variant.description.unwrap_or(spec.description);
        spec.defines = spec.defines.with(&variant.defines);
        spec.bits.extend(variant.bits);
        spec.absolute.extend(variant.absolute);
        spec.domain.extend(variant.domain);
        spec.relative_to = variant.relative_to.unwrap_or(spec.relative_to);
        spec.immune = variant.immune.unwrap_or(spec.immune);
        spec.runners = variant.runners.or(spec.runners);
        spec
    }

    /// Whether it is right only where `fma` rounds once.
    pub fn needs_fused_fma(&self) -> bool {
        self.assumes.contains(&Condition::FusedFma)
    }

    /// Refuses claims under which no probe could fail, or none could run.
    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        if self.ops.is_empty() {
            return Err(Diagnostic::new(
                "`ops` is empty; name a function, as in ops = { add = \"sum_fp64\" }",
            ));
        }
        if let Some((op, bits)) = self.bits.iter().find(|(_, bits)| !(8.0..=64.0).contains(*bits)) {
            return Err(Diagnostic::new(format!(
                "bits.{op} is {bits}, but a claim must be from 8 to 64 bits"
            )));
        }
        if let Some(op) = self.bits.keys().find(|op| !self.ops.contains_key(op)) {
            return Err(Diagnostic::new(format!(
                "bits.{op} is a claim for an operation that `ops` lacks; add ops.{op}"
            )));
        }
        let is_whole = Claim { range: self.range, ..Claim::default() }.covers_every_exponent();
        if self.contract.is_some() && !(is_whole && self.format == Format::DoubleSingle) {
            return Err(Diagnostic::new(
                "`contract` is for pairs of f32 at every exponent; set range = [0, 3.4e38], \
                        or remove it",
            ));
        }
        let is_plain_pair = self.contract.is_none() && self.format == Format::DoubleSingle;
        if self.relative_to == RelativeTo::Operands && !is_plain_pair {
            return Err(Diagnostic::new(
                "relative_to = \"operands\" is for pairs of f32 with no `contract`; remove it",
            ));
        }
        match self.range {
            Some((least, greatest)) if !(0.0..greatest).contains(&least) => Err(Diagnostic::new(
                "`range` is two magnitudes, the least first, as in [1e-20, 1e20]",
            )),
            _ => self.check_functions(),
        }
    }

    fn check_functions(&self) -> Result<(), Diagnostic> {
        let refuse = |message: String| Err(Diagnostic::new(message));
        let absolute = self.absolute.keys().map(|op| ("absolute", op));
        for (key, op) in absolute.chain(self.domain.keys().map(|op| ("domain", op))) {
            if !op.is_function() {
                return refuse(format!(
                    "{key}.{op}: only functions such as `exp` and `sin` take `{key}`; remove it"
                ));
            } else if !self.ops.contains_key(op) {
                return refuse(format!(
                    "{key}.{op} is a claim for an operation that `ops` lacks; add ops.{op}"
                ));
            }
        }
        let is_error = |error: &f64| error.is_finite() && *error >= 0.0;
        if let Some((op, error)) = self.absolute.iter().find(|(_, error)| !is_error(error)) {
            return refuse(format!("absolute.{op} is {error}; give an error, such as 1e-14"));
        }
        for (op, domain) in &self.domain {
            if matches!(domain, Domain::Each(_)) && op.arity() == 1 {
                return refuse(format!("`{op}` has one operand; give domain.{op} one interval"));
            } else if !domain.intervals().iter().all(|[least, greatest]| least < greatest) {
                return refuse(format!(
                    "domain.{op} is {domain}; give two values, the least first, as in [-10, 10]"
                ));
            }
        }
        let claim = self.claim();
        let is_empty =
            |op: &&Op| op.is_function() && !Scope::new(**op, self.format, &claim).can_fail(&claim);
        self.ops.keys().find(is_empty).map_or(Ok(()), |op| {
            refuse(format!(
                "the claim for `{op}` leaves nothing to test; widen domain.{op} or `range`, or \
                 lower absolute.{op}"
            ))
        })
    }

    /// What it promises where subnormals are kept.
    pub(crate) fn claim(&self) -> Claim {
        let (range, contract, domain) = (self.range, self.contract, self.domain.clone());
        let default = Claim { range, contract, domain, ..Claim::default() };
        if self.control {
            return default;
        }
        let (bits, absolute) = (self.bits.clone(), self.absolute.clone());
        Claim { bits, absolute, relative_to: self.relative_to, ..default }
    }
}

/// Every flavor, with each variant as a flavor of its own.
pub fn with_variants(
    declared: BTreeMap<String, FlavorSpec>,
) -> Result<BTreeMap<String, FlavorSpec>, Diagnostic> {
    let mut all: BTreeMap<String, FlavorSpec> = BTreeMap::new();
    for (name, mut spec) in declared {
        let variants = std::mem::take(&mut spec.variants).into_iter();
        let varied: Vec<_> = variants
            .map(|(suffix, variant)| (format!("{name}-{suffix}"), spec.varied(variant)))
            .collect();
        for (name, spec) in [(name, spec)].into_iter().chain(varied) {
            if let Some(twin) = all.keys().find(|other| other.to_lowercase() == name.to_lowercase())
            {
                let message = format!("flavors `{twin}` and `{name}` have one name; rename either");
                return Err(Diagnostic::new(message));
            }
            all.insert(name, spec);
        }
    }
    Ok(all)
}
