//! Wraps a GLSL kernel's body in a fragment shader, as WebGL2 takes it.

use std::collections::BTreeMap;

use crate::{INPUT_BINDING, Kernel, TEXTURE_WIDTH};

impl Kernel {
    /// The vertex shader for [`Kernel::glsl`]: one triangle of three vertices over the target.
    pub const GLSL_VERTEX: &str = "#version 300 es
void main() {
    gl_Position = vec4(float(gl_VertexID & 1) * 4.0 - 1.0, float(gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0);
}
";

    /// The precision that a GLSL library finds in force.
    ///
    /// A fragment shader must choose one for floats, so the library's own shader has this line too.
    /// Integers keep their default, which there is `mediump`.
    pub const GLSL_PRECISION: &str = "precision highp float;\n";

    /// The whole shader of a GLSL kernel. It draws as the fragment form of [`Kernel::wgsl`] does.
    ///
    /// The lab's own code follows the library, and is `highp` whatever that declares.
    pub fn glsl(&self) -> String {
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
        let precision = Self::GLSL_PRECISION;
        format!(
            "#version 300 es
{precision}{library}
precision highp float;
precision highp int;
{helpers}
uniform highp usampler2D {p}input;
layout(location = 0) out uvec4 {p}output;

uvec4 {p}load(int {p}at) {{
    return texelFetch({p}input, ivec2({p}at % {TEXTURE_WIDTH}, {p}at / {TEXTURE_WIDTH}), 0);
}}

void main() {{
    int {p}index = int(gl_FragCoord.y) * {TEXTURE_WIDTH} + int(gl_FragCoord.x);
{loads}{results}{body}    {p}output = {p}out0;
{later_texels}}}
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
