//! The other stage of a draw, written so that linking can remove nothing from the stage under test.
//!
//! A driver drops an output that the next stage does not read, and folds an input that the stage
//! before gives a constant or a copy of another. So each varying has its own element of a buffer,
//! which a vertex partner reads and a fragment partner writes.

use fp64_lab_kernel::{Fault, Stage};
use fp64_lab_translate::{Dialect, Shader};

use crate::interface::{Port, Scalar};

/// The name of a partner's entry point.
pub(crate) const ENTRY_POINT: &str = "partner";

/// The SPIR-V of a partner in `stage`, whose buffer is at `binding` of set 0.
pub(crate) fn write(stage: Stage, varyings: &[Port], binding: u32) -> Result<Vec<u32>, Fault> {
    let (mut members, mut copies) = (String::new(), String::new());
    for (at, &Port { location, scalar, components }) in varyings.iter().enumerate() {
        let of = |scalar: &str| match components {
            1 => scalar.to_owned(),
            _ => format!("vec{components}<{scalar}>"),
        };
        let (own, interpolation) = match scalar {
            Scalar::Float => (of("f32"), ""),
            Scalar::Signed => (of("i32"), "@interpolate(flat)"),
            Scalar::Unsigned => (of("u32"), "@interpolate(flat)"),
        };
        members += &format!("@location({location}) {interpolation} v{at}: {own},");
        let swizzle = "xyzw".get(..components as usize).unwrap_or_default();
        copies += &match stage {
            Stage::Vertex => {
                format!("v.v{at} = bitcast<{own}>(data[index + {}u].{swizzle});", at + 1)
            }
            _ => {
                let padding = ", 0u".repeat(4 - swizzle.len());
                format!("data[{at}] = vec4(bitcast<{}>(v.v{at}){padding});", of("u32"))
            }
        };
    }
    let (access, function) = match stage {
        Stage::Vertex => (
            "read",
            format!(
                "@vertex fn {ENTRY_POINT}(@builtin(vertex_index) index: u32) -> Varyings {{
                    var v: Varyings; v.position = bitcast<vec4f>(data[index]); {copies} return v;
                }}"
            ),
        ),
        _ => ("read_write", format!("@fragment fn {ENTRY_POINT}(v: Varyings) {{ {copies} }}")),
    };
    let wgsl = format!(
        "struct Varyings {{ @builtin(position) position: vec4f, {members} }}
        @group(0) @binding({binding}) var<storage, {access}> data: array<vec4u>;
        {function}"
    );
    let code = Shader::parse(&wgsl).and_then(|it| it.translate(ENTRY_POINT, Dialect::Spirv));
    let code = code.map_err(|why| Fault::Uncovered(format!("it has no partner stage: {why}")))?;
    Ok(code.words().unwrap_or_default().to_vec())
}
