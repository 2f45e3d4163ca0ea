//! The texels that a shader is given, and those that it leaves.

use fp64_lab_kernel::{
    Answer, BindingKind, Dimension, Encoding, Stage, TexelFormat, Texture, TextureClass,
};

use crate::harness::{WRITABLE, assert_answers, assert_outcomes, bits, job, outcomes};

fn format(channels: usize, bits: u32, encoding: Encoding) -> TexelFormat {
    TexelFormat { channels, bits, encoding, is_bgra: false }
}

/// A word that differs for each small number, and that the format can keep.
fn small(format: TexelFormat, number: u32) -> u32 {
    if format.encoding == Encoding::Float {
        (number as f32).to_bits()
    } else {
        format.decode(number)
    }
}

#[test]
fn a_sampler_takes_the_nearest_texel_of_each_kind_of_texture() {
    use Dimension::*;
    let kinds = [
        (D1, [4, 1, 1], 1, "1d", "textureLoad(t, 3, 0)", [3, 0, 0]),
        (D2, [4, 4, 1], 2, "2d", "textureSampleLevel(t, s, vec2f(1.7, -0.8), 1.0)", [1, 0, 0]),
        (
            D2Array,
            [4, 4, 3],
            2,
            "2d_array",
            "textureSampleLevel(t, s, vec2f(0.7), 1, 1.0)",
            [1, 1, 1],
        ),
        (D2Array, [4, 4, 1], 1, "2d_array", "textureLoad(t, vec2i(2, 1), 0, 0)", [2, 1, 0]),
        (D3, [4, 4, 4], 2, "3d", "textureSampleLevel(t, s, vec3f(0.2, 0.7, 1.7), 1.0)", [0, 1, 1]),
        (
            Cube,
            [2, 2, 6],
            1,
            "cube",
            "textureSampleLevel(t, s, vec3f(0.5, 0.5, 1.0), 0.0)",
            [1, 0, 4],
        ),
        (
            CubeArray,
            [2, 2, 12],
            1,
            "cube_array",
            "textureSampleLevel(t, s, vec3f(0.5, 0.5, 1.0), 1, 0.0)",
            [1, 0, 10],
        ),
    ];
    for (dimension, size, levels, ty, read, texel) in kinds {
        let (class, format) = (TextureClass::Sampled, format(4, 16, Encoding::Float));
        let texture = Texture { dimension, class, format, size, levels, samples: 1 };
        let contents: Vec<_> = (0..texture.words()).map(|word| (word as f32).to_bits()).collect();
        let due = contents[texture.word_of(texel, levels - 1, 0).unwrap()..][..4].to_vec();
        let source = format!(
            "@group(0) @binding(0) var<storage, read_write> out: vec4f;
             @group(0) @binding(1) var t: texture_{ty}<f32>;
             @group(0) @binding(2) var s: sampler;
             @compute @workgroup_size(1) fn main() {{ out = {read}; }}"
        );
        let sampler = (BindingKind::Sampler { comparison: false }, vec![]);
        let resources =
            vec![(WRITABLE, vec![0; 4]), (BindingKind::Texture(texture), contents), sampler];
        let due = Answer { contents: vec![due, vec![], vec![]], outputs: vec![] };
        let may_skip: &[_] =
            if dimension == CubeArray { &["chromium-webgpu:llvmpipe"] } else { &[] };
        let job = job(Stage::Compute, &source, resources);
        let mut outcomes = outcomes(&job);
        // On desktop GL, wgpu makes a 2D texture where naga declares a `sampler1D`.
        outcomes.retain(|(id, _)| !(id.starts_with("gl") && dimension == D1));
        assert_outcomes(&job, outcomes, &[due], may_skip);
    }
}

#[test]
fn a_comparison_gives_one_where_the_reference_is_less() {
    let source = "
        @group(0) @binding(0) var<storage, read_write> out: vec2f;
        @group(0) @binding(1) var t: texture_depth_2d;
        @group(0) @binding(2) var s: sampler_comparison;
        fn at(x: f32) -> f32 { return textureSampleCompareLevel(t, s, vec2f(x, 0.5), 0.5); }
        @compute @workgroup_size(1) fn main() { out = vec2f(at(0.25), at(0.75)); }";
    let (class, format) = (TextureClass::Depth, format(1, 16, Encoding::Unorm));
    let texture =
        Texture { dimension: Dimension::D2, class, format, size: [2, 1, 1], levels: 1, samples: 1 };
    let resources = vec![
        (WRITABLE, vec![7; 2]),
        (BindingKind::Texture(texture), bits(&[0.2, 0.0, 0.0, 1.0, 0.8, 0.0, 0.0, 1.0])),
        (BindingKind::Sampler { comparison: true }, vec![]),
    ];
    let due = Answer { contents: vec![bits(&[0.0, 1.0]), vec![], vec![]], outputs: vec![] };
    assert_answers(&job(Stage::Compute, source, resources), &[due], &["gl"]);
}

#[test]
fn a_storage_texture_comes_back_as_a_shader_would_load_it() {
    let signed = [-1i32, 2, -3, 4].map(|value| value as u32).to_vec();
    let floats = bits(&[1.0, -1.0, 0.0, 1.0]);
    let values = [
        (format(4, 8, Encoding::Unorm), "vec4f(1, -1, 0, 1)", &floats),
        (format(4, 8, Encoding::Snorm), "vec4f(1, -1, 0, 1)", &floats),
        (format(4, 16, Encoding::Float), "vec4f(1, -1, 0, 1)", &floats),
        (format(1, 32, Encoding::Float), "vec4f(1, -1, 0, 1)", &floats),
        (format(4, 8, Encoding::Sint), "vec4i(-1, 2, -3, 4)", &signed),
        (format(4, 32, Encoding::Sint), "vec4i(-1, 2, -3, 4)", &signed),
        (format(1, 8, Encoding::Sint), "vec4i(-1, 2, -3, 4)", &signed),
        (
            TexelFormat { is_bgra: true, ..format(4, 8, Encoding::Unorm) },
            "vec4f(1, -1, 0, 1)",
            &floats,
        ),
    ];
    let kinds = [
        (Dimension::D1, "1d", [3, 1, 1], "2"),
        (Dimension::D2, "2d", [3, 2, 1], "vec2i(2, 1)"),
        (Dimension::D2Array, "2d_array", [3, 2, 2], "vec2i(2, 1), 1"),
        (Dimension::D3, "3d", [3, 2, 2], "vec3i(2, 1, 1)"),
    ];
    for (format, value, words) in values {
        for (dimension, ty, size, last) in kinds {
            let texture = Texture {
                dimension,
                class: TextureClass::Write,
                format,
                size,
                levels: 1,
                samples: 1,
            };
            let start = |word: usize| format.reread(word % 4, small(format, word as u32));
            let contents: Vec<_> = (0..texture.words()).map(start).collect();
            let written =
                words.iter().enumerate().map(|(channel, word)| format.reread(channel, *word));
            let due = contents[..contents.len() - 4].iter().copied().chain(written).collect();
            let source = format!(
                "@group(0) @binding(0) var t: texture_storage_{ty}<{}, write>;
             @compute @workgroup_size(1) fn main() {{ textureStore(t, {last}, {value}); }}",
                format.name()
            );
            let job = job(Stage::Compute, &source, vec![(BindingKind::Texture(texture), contents)]);
            let is_optional = format.is_bgra || format.texel_bytes() < 4;
            let may_skip: &[_] = match format.encoding {
                _ if is_optional => &["gl", "chromium"],
                Encoding::Snorm => &["gl"],
                _ => &[],
            };
            let mut outcomes = outcomes(&job);
            // On GL, wgpu binds only the first slice of a 3D storage texture.
            outcomes.retain(|(id, _)| !(id.starts_with("gl") && dimension == Dimension::D3));
            assert_outcomes(
                &job,
                outcomes,
                &[Answer { contents: vec![due], outputs: vec![] }],
                may_skip,
            );
        }
    }
}
