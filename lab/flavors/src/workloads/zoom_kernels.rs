//! The two shaders of the zoom. Each writes its escape step, then its last point.

use fp64_lab_kernel::{Kernel, Language, OUTPUT_BINDING, Resource, ResourceKind};
use fp64_lab_probes::{Format, Op};

use crate::Flavor;
use crate::workloads::orbit::Point;

/// The most steps for a pixel. The centre's own orbit lasts longer.
pub(super) const STEPS: usize = 128;

const EMULATED_WGSL: &str = "
    var $x = $value0;
    var $y = $value1;
    var $steps = 1u;
    // In a pair and in a double, this bit of the first word is set from 2 upwards.
    while $steps < STEPSu && ((bitcast<u32>($x.x) | bitcast<u32>($y.x)) & 0x40000000u) == 0u {
        let $product = $mul($x, $y);
        $x = $add($sub($mul($x, $x), $mul($y, $y)), $value0);
        $y = $add($add($product, $product), $value1);
        $steps++;
    }
    $out0 = vec4<u32>($steps, bitcast<vec2<u32>>($x), bitcast<u32>($y.x));
    $out1.x = bitcast<u32>($y.y);
";

/// `PAIR` stands for the type of a value, and `BITS` for what gives its words.
const EMULATED_GLSL: &str = "
    PAIR $x = $value0, $y = $value1;
    uint $steps = 1u;
    while ($steps < STEPSu && ((BITS($x.x) | BITS($y.x)) & 0x40000000u) == 0u) {
        PAIR $product = $mul($x, $y);
        $x = $add($sub($mul($x, $x), $mul($y, $y)), $value0);
        $y = $add($add($product, $product), $value1);
        $steps++;
    }
    $out0 = uvec4($steps, BITS($x), BITS($y.x));
    $out1.x = BITS($y.y);
";

/// With Z the centre's orbit and d a pixel's distance from it, d becomes 2Zd + d² + dc.
const PERTURBED: &str = "
    let dc = bitcast<vec2f>($in0.xy);
    var d = dc;
    var steps = 1u;
    while steps < STEPSu {
        let z = centre[steps - 1u].xy;
        if any(abs(z + d) >= vec2f(2.0)) {
            break;
        }
        d = 2.0 * vec2f(z.x * d.x - z.y * d.y, z.x * d.y + z.y * d.x)
            + vec2f(d.x * d.x - d.y * d.y, 2.0 * d.x * d.y) + dc;
        steps++;
    }
    $out0 = vec4u(steps, bitcast<u32>(d.x), 0u, bitcast<u32>(d.y));
";

/// Ends a kernel's body with `statements`, in which `$` stands for the kernel's prefix.
fn ending_with(mut kernel: Kernel, statements: &str) -> Kernel {
    kernel.body += &statements.replace('$', &kernel.prefix).replace("STEPS", &STEPS.to_string());
    Kernel { output_words: 5, ..kernel }
}

pub(super) fn emulated(flavor: &Flavor) -> Result<Kernel, Op> {
    let kernel = flavor.kernel_with([Op::Add, Op::Sub, Op::Mul].into(), &[false, false])?;
    let bits = match flavor.spec.format {
        Format::DoubleSingle => "floatBitsToUint",
        Format::Binary64 => "",
    };
    let statements = match kernel.language {
        Language::Wgsl => EMULATED_WGSL,
        Language::Glsl => {
            &EMULATED_GLSL.replace("PAIR", flavor.syntax().pair()).replace("BITS", bits)
        }
    };
    Ok(ending_with(kernel, statements))
}

pub(super) fn perturbed(centre: &[Point]) -> Kernel {
    let binding = OUTPUT_BINDING + 1;
    let library =
        format!("@group(0) @binding({binding}) var<uniform> centre: array<vec4f, {STEPS}>;");
    let texel =
        |Point { near: [x, y], .. }: &Point| [*x as f32, *y as f32, 0.0, 0.0].map(f32::to_bits);
    let words = centre.iter().flat_map(texel).collect();
    let resources =
        vec![Resource { name: "centre".to_owned(), binding, kind: ResourceKind::Uniform, words }];
    ending_with(Kernel { input_words: 2, resources, ..Kernel::over(&library) }, PERTURBED)
}
