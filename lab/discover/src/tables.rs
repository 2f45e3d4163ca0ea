//! What was found, as the tables of a configuration.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::path::Path;

use fp64_lab_flavors::Layout;
use fp64_lab_probes::{DEFAULT_BITS, Domain, Op, RelativeTo};
use fp64_lab_source::Part;
use fp64_lab_workflows::{list, quoted};

use crate::claims::Measured;
use crate::names::key;
use crate::search::Place;
use crate::{Found, Reach, Shader};

const IMMUNE: &str =
    "# immune = true    # claims to hold under fast-math, so that any failure is a regression";

fn slashed(path: &Path) -> String {
    path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/")
}

fn inline(entries: impl Iterator<Item = (impl Display, impl Display)>) -> String {
    let entries: Vec<_> = entries.map(|(key, value)| format!("{key} = {value}")).collect();
    format!("{{ {} }}", entries.join(", "))
}

/// The `source` and `include` keys.
fn write_place(out: &mut Formatter<'_>, Place { part, before, include }: &Place) -> fmt::Result {
    let spelled = |part: &Part| {
        let file = quoted(slashed(part.file()));
        match part {
            Part::File(_) => file,
            Part::Export { export, .. } => {
                format!("{{ file = {file}, export = {} }}", quoted(export))
            }
        }
    };
    match before {
        Some(before) => writeln!(out, "source = [{}, {}]", spelled(before), spelled(part))?,
        None => writeln!(out, "source = {}", spelled(part))?,
    }
    match include {
        Some(folder) => writeln!(out, "include = {}", list(&[slashed(folder)])),
        None => Ok(()),
    }
}

/// The `bits` key, and the other keys of a claim where they are not as `inherited`.
fn write_claims(out: &mut Formatter<'_>, measured: &Measured, inherited: &Measured) -> fmt::Result {
    if measured.claims().next().is_some() {
        writeln!(out, "bits = {}", inline(measured.claims()))?;
    }
    let errors = |of: &Measured| BTreeMap::from_iter(of.absolute_errors());
    let (own, others) = (errors(measured), errors(inherited));
    for op in Op::FUNCTIONS.iter().filter(|op| own.get(op) != others.get(op)) {
        writeln!(out, "absolute.{op} = {:.1e}", own.get(op).unwrap_or(&0.0))?;
    }
    for (op, Reach { domain, .. }) in &measured.functions {
        if *domain != Domain::WHOLE && !inherited.functions.contains_key(op) {
            writeln!(out, "domain.{op} = {domain}")?;
        }
    }
    for (op, bits) in measured.poor() {
        let bits = bits.floor();
        writeln!(
            out,
            "# {op} keeps only {bits} bits, so it fails the default claim of {DEFAULT_BITS}"
        )?;
    }
    match measured.relative_to {
        same if same == inherited.relative_to => Ok(()),
        RelativeTo::Result => writeln!(out, "relative_to = \"result\""),
        RelativeTo::Operands => writeln!(
            out,
            "relative_to = \"operands\"    # a sum keeps these bits of |a| + |b|, and fewer where they cancel"
        ),
    }
}

/// Its `[flavors.NAME]` table, and those of its variants.
impl Display for Found {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self { name, place, ops, layout, uniforms, arguments, measured, variants, .. } = self;
        writeln!(out, "[flavors.{name}]")?;
        write_place(out, place)?;
        writeln!(out, "ops = {}", inline(ops.iter().map(|(op, function)| (op, quoted(function)))))?;
        if *layout != Layout::default() {
            writeln!(out, "layout = {}", quoted(layout))?;
        }
        for (path, value) in uniforms {
            writeln!(out, "uniforms.{} = {value:?}", quoted(path))?;
        }
        for (name, values) in arguments {
            match values[..] {
                [value] => writeln!(out, "arguments.{} = {value:?}", quoted(name))?,
                _ => writeln!(out, "arguments.{} = {values:?}", quoted(name))?,
            }
        }
        write_claims(out, measured, &Measured::default())?;
        writeln!(out, "{IMMUNE}")?;
        let defines: Vec<&str> = variants.iter().map(|(define, _)| define.as_str()).collect();
        for (define, varied) in variants {
            let variant = key(&define[shared_prefix(&defines)..]);
            writeln!(out, "\n[flavors.{name}.variants.{variant}]\ndefines = {}", list(&[define]))?;
            write_claims(out, varied, measured)?;
        }
        Ok(())
    }
}

/// Its `[shaders.NAME]` table.
impl Display for Shader {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "[shaders.{}]", self.name)?;
        write_place(out, &self.place)
    }
}

/// The length of the words, such as `LUMA_FP64_`, that start each of several defines.
fn shared_prefix(defines: &[&str]) -> usize {
    let [first, _, ..] = defines else { return 0 };
    let ends = first.match_indices('_').map(|(at, _)| at + 1);
    let is_shared = |end: &usize| {
        defines.iter().all(|define| define.len() > *end && define.starts_with(&first[..*end]))
    };
    ends.take_while(is_shared).last().unwrap_or(0)
}
