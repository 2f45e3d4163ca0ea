//! Fills the gaps that the translator leaves for a shader's inputs and outputs.
//!
//! The translator keeps each of them in a static variable. ANGLE's Direct3D back end copies those
//! from and to the entry point's structs when it links two stages, and so does this. It sees one
//! stage, so it keeps every varying, where a browser drops those that the other stage ignores.

use std::sync::LazyLock;

use regex::Regex;

use crate::pattern;

/// As in `static nointerpolation uint2 _cell[3] = `.
static STATIC: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m-u)^static +((?:\w+ +)*?)(\w+) (\w+)((?:\[\d+\])*) ="));

/// One input or output.
struct Variable<'a> {
    interpolation: &'a str,
    ty: &'a str,
    name: &'a str,
    lengths: &'a str,
}

fn statics(hlsl: &str) -> impl Iterator<Item = Variable<'_>> {
    STATIC.captures_iter(hlsl).map(|found| {
        let [interpolation, ty, name, lengths] = found.extract().1;
        Variable { interpolation, ty, name, lengths }
    })
}

/// The variables between a comment of the translator's and the next empty line.
fn section<'a>(hlsl: &'a str, title: &str) -> impl Iterator<Item = Variable<'a>> {
    let rest = hlsl.split_once(&format!("// {title}")).map_or("", |(_, rest)| rest);
    statics(rest.split("\n\n").next().unwrap_or_default())
}

/// A struct of the entry point, and the statements that copy its members.
#[derive(Default)]
struct Interface {
    members: String,
    copies: String,
}

impl Interface {
    fn member(&mut self, declaration: &str, semantic: &str) {
        self.members += &format!("    {declaration} : {semantic};\n");
    }

    fn copy(&mut self, to: &str, from: &str) {
        self.copies += &format!("    {to} = {from};\n");
    }

    /// A matrix or an array takes several numbers of its semantic, so each has a semantic of its own.
    fn declare(&mut self, Variable { interpolation, ty, name, lengths }: &Variable) {
        let semantic = format!("USER{}_", self.members.lines().count());
        self.member(&format!("{interpolation}{ty} {name}{lengths}"), &semantic);
    }

    fn input(&mut self, variable: &Variable) {
        self.declare(variable);
        self.copy(variable.name, &format!("input.{}", variable.name));
    }

    fn output(&mut self, declaration: &str, semantic: &str, from: &str) {
        self.member(declaration, semantic);
        let name = declaration.rsplit(' ').next().unwrap_or_default();
        self.copy(&format!("output.{name}"), from);
    }

    fn structure(&self, name: &str) -> String {
        format!("struct {name}\n{{\n{}}};\n", self.members)
    }

    /// The struct, and the function that `main` calls wherever it returns.
    fn generator(&self, name: &str, parameters: &str) -> String {
        let (structure, copies) = (self.structure(name), &self.copies);
        format!(
            "{structure}\n{name} generateOutput({parameters})\n{{\n    {name} output;\n{copies}    \
             return output;\n}}"
        )
    }
}

fn uses(hlsl: &str, feature: &str) -> bool {
    hlsl.contains(&format!("#define GL_USES_{feature}\n"))
}

pub(crate) fn vertex(hlsl: &str) -> String {
    let mut input = Interface::default();
    section(hlsl, "Attributes").for_each(|attribute| input.input(&attribute));
    for (name, semantic) in [("gl_InstanceID", "SV_InstanceID"), ("gl_VertexID", "SV_VertexID")] {
        if hlsl.contains(&format!("static int {name};")) {
            input.member(&format!("uint {name}"), semantic);
            input.copy(name, &format!("input.{name}"));
        }
    }
    let mut output = Interface::default();
    // Direct3D's y runs the other way, and its depth starts at 0.
    let position = "float4(gl_Position.x, -gl_Position.y, (gl_Position.z + gl_Position.w) * 0.5, \
                    gl_Position.w)";
    output.output("float4 dx_Position", "SV_Position", position);
    if uses(hlsl, "POINT_SIZE") {
        output.output("float gl_PointSize", "PSIZE", "gl_PointSize");
    }
    for varying in section(hlsl, "Varyings") {
        output.declare(&varying);
        output.copy(&format!("output.{}", varying.name), varying.name);
    }
    hlsl.replace("@@ VERTEX ATTRIBUTES @@", &input.structure("VS_INPUT"))
        .replace("@@ VERTEX OUTPUT @@", &output.generator("VS_OUTPUT", "VS_INPUT input"))
        .replace("@@ MAIN PROLOGUE @@\n", &input.copies)
}

pub(crate) fn fragment(hlsl: &str) -> String {
    let mut input = Interface::default();
    input.member("float4 dx_Position", "SV_Position");
    if uses(hlsl, "FRAG_COORD") {
        input.member("float4 clip", "CLIP");
        input.copy("gl_FragCoord.xy", "input.dx_Position.xy");
        input.copy("gl_FragCoord.w", "1.0 / input.clip.w");
        let depth = "input.clip.z * gl_FragCoord.w * dx_DepthFront.x + dx_DepthFront.y";
        input.copy("gl_FragCoord.z", depth);
    }
    if uses(hlsl, "POINT_COORD") {
        input.member("float2 sprite", "SPRITE");
        input.copy("gl_PointCoord", "float2(input.sprite.x, 1.0 - input.sprite.y)");
    }
    section(hlsl, "Varyings").for_each(|varying| input.input(&varying));
    if uses(hlsl, "FRONT_FACING") {
        input.member("bool front", "SV_IsFrontFace");
        input.copy("gl_FrontFacing", "input.front");
    }
    let mut output = Interface::default();
    for (target, (ty, place)) in colours(hlsl).iter().enumerate() {
        output.output(&format!("{ty} target{target}"), &format!("SV_Target{target}"), place);
    }
    if uses(hlsl, "FRAG_DEPTH") {
        output.output("float depth", "SV_Depth", "gl_Depth");
    }
    let structs = input.structure("PS_INPUT") + "\n" + &output.generator("PS_OUTPUT", "");
    hlsl.replace("@@ PIXEL OUTPUT @@", &structs)
        .replace("@@ PIXEL MAIN PARAMETERS @@", "PS_INPUT input")
        .replace("@@ MAIN PROLOGUE @@\n", &input.copies)
}

/// The type and the place of each colour that a fragment shader writes.
fn colours(hlsl: &str) -> Vec<(&str, String)> {
    let is_colour =
        |variable: &Variable| variable.name == "gl_Color" || variable.name.starts_with("out_");
    let mut colours = Vec::new();
    for Variable { ty, name, lengths, .. } in statics(hlsl).filter(is_colour) {
        match lengths.trim_matches(['[', ']']).parse::<usize>() {
            Ok(length) => colours.extend((0..length).map(|at| (ty, format!("{name}[{at}]")))),
            Err(_) => colours.push((ty, name.to_owned())),
        }
    }
    colours
}
