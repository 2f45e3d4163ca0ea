//! Copies of a shader whose results can be compared between compilers.

use std::fmt::Write;

use fp64_lab_source::Diagnostic;

use crate::{Glsl, Precision, Storage};

/// The built-in variables that become parameters: the name, the type, and the parameter's qualifier.
const BUILT_INS: [(&str, &str, &str); 12] = [
    ("gl_VertexID", "int", "in"),
    ("gl_InstanceID", "int", "in"),
    ("gl_FragCoord", "vec4", "in"),
    ("gl_PointCoord", "vec2", "in"),
    ("gl_FrontFacing", "bool", "in"),
    ("gl_Position", "vec4", "out"),
    ("gl_PointSize", "float", "out"),
    ("gl_FragColor", "vec4", "out"),
    ("gl_FragData", "vec4[4]", "out"),
    ("gl_FragDepth", "float", "out"),
    ("gl_FragDepthEXT", "float", "out"),
    ("discard", "bool", "out"),
];

/// The types whose precision is less by default.
const HIGH_DEFAULTS: &str =
    "precision highp int; precision highp sampler2D; precision highp samplerCube; ";

impl Glsl {
    /// A copy in which everything is `highp`. A device may keep as few bits as it likes of the rest.
    pub fn at_high_precision(&self) -> Result<Self, Diagnostic> {
        let reduced =
            (0..self.tokens.len()).filter(|at| matches!(self.token(*at), "mediump" | "lowp"));
        let raised = reduced.map(|at| (self.tokens[at].span(), "highp".to_owned()));
        let start =
            self.tokens.first().map(|first| (first.start..first.start, HIGH_DEFAULTS.to_owned()));
        self.edited(start.into_iter().chain(raised).collect())
    }

    /// A copy whose last function takes the stage's inputs, calls `main`, and gives its outputs.
    ///
    /// Each parameter is named as its variable is, after [`Self::prefix`]. A `discard` sets a flag.
    pub fn with_main_as_function(&self) -> Result<Self, Diagnostic> {
        let p = self.prefix();
        let (mut edits, mut declarations, mut passed) = (Vec::new(), String::new(), Vec::new());
        for (name, ty, direction) in BUILT_INS {
            let uses = Vec::from_iter((0..self.tokens.len()).filter(|at| self.token(*at) == name));
            let variable = format!("{p}own_{name}");
            let (precision, start, spelt) = match (name, ty) {
                ("discard", _) => ("", " = false", format!("{variable} = true")),
                (_, "bool") => ("", "", variable.clone()),
                _ => ("highp ", "", variable.clone()),
            };
            if !uses.is_empty() {
                // ES 1.00 has an array's length after its name.
                let (ty, length) = ty.split_at(ty.find('[').unwrap_or(ty.len()));
                _ = write!(declarations, "{precision}{ty} {variable}{length}{start}; ");
                let parameter = format!("{direction} {precision}{ty} {p}{name}{length}");
                passed.push((parameter, name.to_owned(), variable, direction));
            }
            edits.extend(uses.into_iter().map(|at| (self.tokens[at].span(), spelt.clone())));
        }
        for global in &self.globals {
            let direction = match global.storage {
                Storage::Input => "in",
                Storage::Output => "out",
                _ => continue,
            };
            let name = &global.variable.name;
            let parameter = global.variable.ty.declare(Precision::High, &format!("{p}{name}"));
            passed.push((
                format!("{direction} {parameter}"),
                name.clone(),
                name.clone(),
                direction,
            ));
            let first = self.tokens[self.after_qualifiers(&global.declaration)].start;
            edits.push((global.declaration.start..first, String::new()));
        }
        let copies = |wanted: &'static str| {
            let own = passed.iter().filter(move |(.., direction)| *direction == wanted);
            String::from_iter(own.map(|(_, name, variable, _)| match wanted {
                "in" => format!("{variable} = {p}{name}; "),
                _ => format!("{p}{name} = {variable}; "),
            }))
        };
        let parameters =
            Vec::from_iter(passed.iter().map(|(parameter, ..)| &**parameter)).join(", ");
        let (before, after, end) = (copies("in"), copies("out"), self.text().len());
        edits.extend(self.main().map(|main| (main.name_span.clone(), format!("{p}main"))));
        edits.extend(self.invariances().map(|statement| (statement, String::new())));
        edits.extend(self.tokens.first().map(|first| (first.start..first.start, declarations)));
        edits.push((
            end..end,
            format!("\nvoid {p}stage({parameters}) {{ {before}{p}main(); {after}}}\n"),
        ));
        edits.sort_by_key(|(span, _)| (span.start, span.end));
        edits.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
        self.edited(edits)
    }
}
