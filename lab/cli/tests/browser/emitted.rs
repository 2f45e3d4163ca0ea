//! The emitted `fenced` in a page's own shaders, bound as its header says, and the page's own check
//! of that fence.

use fp64_lab_page::Driver;
use serde_json::json;

use crate::support::Project;
use crate::visit::Visit;

/// Draws one point, and gives the bits of 1e10 + 1 from the vertex and from the fragment stage.
const DRAW: &str = r#"(library) => {
    const gl = document.createElement("canvas").getContext("webgl2");
    const sum = "floatBitsToUint(sum_fp64(operands.xy, operands.zw))";
    const sources = new Map([
        [gl.VERTEX_SHADER, `flat out uvec2 first;
            void main() { first = ${sum}; gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1.0; }`],
        [gl.FRAGMENT_SHADER, `flat in uvec2 first; out uvec4 both;
            void main() { both = uvec4(first, ${sum}); }`],
    ]);
    const program = gl.createProgram();
    for (const [stage, main] of sources) {
        const shader = gl.createShader(stage);
        gl.shaderSource(shader, `#version 300 es\n${library}uniform vec4 operands;\n${main}`);
        gl.compileShader(shader);
        if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) return gl.getShaderInfoLog(shader);
        gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    const texel = (unit) => {
        const texture = gl.createTexture();
        gl.activeTexture(gl.TEXTURE0 + unit);
        gl.bindTexture(gl.TEXTURE_2D, texture);
        gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA32UI, 1, 1);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
        return texture;
    };
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texel(0), 0);
    texel(3);
    gl.uniform1i(gl.getUniformLocation(program, "fp64_fence"), 3);
    gl.uniform4f(gl.getUniformLocation(program, "operands"), 1e10, 0, 1, 0);
    gl.viewport(0, 0, 1, 1);
    gl.drawArrays(gl.POINTS, 0, 1);
    const words = new Uint32Array(4);
    gl.readPixels(0, 0, 1, 1, gl.RGBA_INTEGER, gl.UNSIGNED_INT, words);
    return gl.getError() || Array.from(words);
}"#;

const SMALL_PAGE: &str =
    "--flavor fenced --probe add --probe facts --runner chromium-webgl2:fragment";

#[test]
fn emitted_glsl_runs_in_both_stages_of_webgl2() {
    let project = Project::empty();
    let library = json!(project.expect(0, "emit fenced --backend glsl").out);
    for driver in [Driver::SwiftShader, Driver::System] {
        let words =
            Visit::new(&project, driver, SMALL_PAGE).evaluate(&format!("({DRAW})({library})"));
        assert_eq!(words, json!([1e10, 1.0, 1e10, 1.0].map(f32::to_bits)));
    }
}

#[test]
fn the_page_fails_fenced_where_a_texel_fence_is_lost() {
    let mut visit = Visit::new(&Project::empty(), Driver::SwiftShader, SMALL_PAGE);
    let cell = ["fenced", "texel-fence-holds", "webgl2", "fragment"].map(str::to_owned);
    // A driver that loses the fence gives 0 for the rounding error.
    let lose_fence = "const { prototype } = WebGL2RenderingContext, real = prototype.shaderSource;
        prototype.shaderSource = function (shader, source) {
            real.call(this, shader, source.replace(/(float texel_word\\(.*\\{)/, '$1 return 0.0;'));
        }; null";
    visit.evaluate(lose_fence);
    assert_eq!(visit.run()[&cell][0], "fail");
}
