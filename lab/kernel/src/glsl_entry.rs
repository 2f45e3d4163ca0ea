//! Wraps a GLSL kernel's body in a fragment or a vertex shader, as WebGL2 takes them.

use std::collections::BTreeMap;

use crate::{INPUT_BINDING, Kernel, Stage, TEXTURE_WIDTH};

/// One triangle of three vertices over the target.
const COVERING_TRIANGLE: &str = "#version 300 es
void main() {
    gl_Position = vec4(float(gl_VertexID & 1) * 4.0 - 1.0, float(gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0);
}
";

/// How a vertex shader declares the texel that it hands on. naga writes the same.
const VERTEX_OUTPUT: &str = "flat out uvec4";

impl Kernel {
    /// The precision that a GLSL library finds in force in the fragment stage.
    ///
    /// A fragment shader must choose one for floats, so the library's own shader has this line too.
    /// Integers keep their default, which there is `mediump`.
    pub const GLSL_PRECISION: &str = "precision highp float;\n";

    /// The fragment shader of a GLSL kernel. It draws as the fragment form of [`Kernel::wgsl`] does.
    pub fn glsl(&self) -> String {
        let index = format!("int(gl_FragCoord.y) * {TEXTURE_WIDTH} + int(gl_FragCoord.x)");
        self.glsl_shader(Self::GLSL_PRECISION, "layout(location = 0) out uvec4", &index, "")
    }

    /// The vertex shader of a GLSL kernel. It draws as the vertex form of [`Kernel::wgsl`] does.
    ///
    /// The library gets this stage's defaults, which are `highp` for floats and integers alike.
    pub fn glsl_vertex(&self) -> String {
        let p = &self.prefix;
        let place_point = format!(
            "    vec2 {p}pixel = vec2({p}index % {TEXTURE_WIDTH}, {p}index / {TEXTURE_WIDTH}) + 0.5;
    gl_Position = vec4({p}pixel * (2.0 / {TEXTURE_WIDTH}.0) - 1.0, 0.0, 1.0);
    gl_PointSize = 1.0;
"
        );
        self.glsl_shader("", VERTEX_OUTPUT, "gl_VertexID", &place_point)
    }

    /// The shader of the other stage, for a kernel whose GLSL ES 3.00 in `stage` is `source`.
    pub fn glsl_partner(stage: Stage, source: &str) -> String {
        if stage != Stage::Vertex {
            return COVERING_TRIANGLE.to_owned();
        }
        // The library comes first, and may have outputs of its own.
        let declared = source.rsplit(VERTEX_OUTPUT).next().unwrap_or_default();
        let texel = declared.split(';').next().unwrap_or_default().trim();
        format!(
            "#version 300 es
precision highp int;
flat in uvec4 {texel};
layout(location = 0) out uvec4 stored;
void main() {{ stored = {texel}; }}
"
        )
    }

    /// A shader that puts the output texel at `index` into a variable of the type `output`.
    ///
    /// The lab's own code follows the library, and is `highp` whatever that declares.
    fn glsl_shader(&self, precision: &str, output: &str, index: &str, ending: &str) -> String {
        let Self { prefix: p, library, helpers, body, .. } = self;
        let (inputs, outputs) = (self.input_texels(), self.output_texels());
        let loads: String = (0..inputs)
            .map(|t| {
                format!("    uvec4 {p}in{t} = {p}load({p}index / {outputs} * {inputs} + {t});\n")
            })
            .collect();
        let results: String =
            (0..outputs).map(|t| format!("    uvec4 {p}out{t} = uvec4(0u);\n")).collect();
        let later_texels: String = (1..outputs)
            .map(|t| format!("    if ({p}index % {outputs} == {t}) {p}output = {p}out{t};\n"))
            .collect();
        format!(
            "#version 300 es
{precision}{library}
precision highp float;
precision highp int;
{helpers}
uniform highp usampler2D {p}input;
{output} {p}output;

uvec4 {p}load(int {p}at) {{
    return texelFetch({p}input, ivec2({p}at % {TEXTURE_WIDTH}, {p}at / {TEXTURE_WIDTH}), 0);
}}

void main() {{
    int {p}index = {index};
{loads}{results}{body}    {p}output = {p}out0;
{later_texels}{ending}}}
"
        )
    }

    /// The binding number of the input sampler and of each uniform block, by its name in the GLSL.
    pub fn glsl_bindings(&self) -> BTreeMap<String, u32> {
        let blocks =
            self.resources.iter().map(|resource| (resource.name.clone(), resource.binding));
        blocks.chain([(format!("{}input", self.prefix), INPUT_BINDING)]).collect()
    }
}
