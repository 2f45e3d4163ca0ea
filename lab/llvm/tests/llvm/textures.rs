//! Each way to reach a texture finds the texel that WGSL names.

use fp64_lab_kernel::{
    BindingKind, Dimension, Encoding, Fault, TexelFormat, Texture, TextureClass,
};

use crate::entry::{Entry, WRITABLE, floats};

const FLOATS: TexelFormat =
    TexelFormat { channels: 4, bits: 32, encoding: Encoding::Float, is_bgra: false };

fn texture(dimension: Dimension, size: [u32; 3], levels: u32) -> Texture {
    Texture { dimension, class: TextureClass::Sampled, format: FLOATS, size, levels, samples: 1 }
}

/// Each channel holds its texel's number, plus a quarter for each channel before it.
fn numbered(texture: Texture) -> Vec<u32> {
    (0..texture.words()).map(|word| (word as f32 / 4.0).to_bits()).collect()
}

#[test]
fn loads_samples_and_gathers_find_their_texels() {
    let depth = |texture| Texture { class: TextureClass::Depth, ..texture };
    let textures = [
        ("line", "texture_1d<f32>", texture(Dimension::D1, [4, 1, 1], 1)),
        ("flat", "texture_2d<f32>", texture(Dimension::D2, [4, 2, 1], 2)),
        ("stack", "texture_2d_array<f32>", texture(Dimension::D2Array, [2, 2, 3], 2)),
        ("solid", "texture_3d<f32>", texture(Dimension::D3, [2, 2, 4], 2)),
        ("cubes", "texture_cube_array<f32>", texture(Dimension::CubeArray, [2, 2, 12], 1)),
        ("shade", "texture_depth_2d_array", depth(texture(Dimension::D2Array, [2, 2, 2], 1))),
        ("video", "texture_external", texture(Dimension::D2, [2, 2, 1], 1)),
        (
            "many",
            "texture_multisampled_2d<f32>",
            Texture { samples: 4, ..texture(Dimension::D2, [2, 2, 1], 1) },
        ),
    ];
    let calls = [
        ("textureLoad(line, 2, 0)", [2., 2.25, 2.5, 2.75]),
        ("textureLoad(flat, vec2(1, 0), 1).x", [9.; 4]),
        ("textureLoad(stack, vec2(0), 2, 1).x", [14.; 4]),
        ("textureLoad(solid, vec3(0, 0, 1), 1).x", [17.; 4]),
        ("textureLoad(many, vec2(0, 1), 3).x", [11.; 4]),
        ("textureLoad(shade, vec2(1), 1, 0)", [7.; 4]),
        ("textureLoad(video, vec2(1, 0)).x", [1.; 4]),
        ("textureSampleBaseClampToEdge(video, s, vec2(-3, 0.9)).x", [2.; 4]),
        ("textureSampleLevel(flat, s, vec2(-0.1, 0.1), 0.4, vec2(2, 1)).x", [5.; 4]),
        ("textureSampleLevel(stack, s, vec2(0.1), 9, 0.6).x", [14.; 4]),
        ("textureSampleLevel(solid, s, vec3(0.6, 0.1, 0.6), 0).x", [9.; 4]),
        ("textureSampleLevel(cubes, s, vec3(0.5, -1, 0.5), 1, 0).x", [37.; 4]),
        ("textureSampleGrad(cubes, s, vec3(1, 0.5, 0.5), 0, vec3f(), vec3f()).x", [0.; 4]),
        ("textureGather(1, flat, s, vec2(0.25, 0.5))", [4.25, 5.25, 1.25, 0.25]),
        // The right half of the footprint is on -Z, which is beside +X.
        ("textureGather(0, cubes, s, vec3(1, 0, -0.9), 0)", [3., 22., 20., 1.]),
        ("textureGatherCompare(shade, c, vec2(0.5), 1, 5.5)", [1., 1., 0., 0.]),
        ("textureSampleCompareLevel(shade, c, vec2(0.9), 0, 2.5)", [1.; 4]),
        ("vec4(textureDimensions(solid, 1), textureNumLayers(cubes))", [1., 1., 2., 2.]),
        (
            "vec4(textureDimensions(video), textureNumLevels(flat), textureNumSamples(many))",
            [2., 2., 2., 4.],
        ),
    ];
    let declare = |((name, ty, _), at)| format!("@group(0) @binding({at}) var {name}: {ty};\n");
    let declarations: String = textures.into_iter().zip(3..).map(declare).collect();
    let keep = |((call, _), at)| format!("results[{at}] = vec4f({call});\n");
    let statements: String = calls.into_iter().zip(0..).map(keep).collect();
    let entry = Entry::new(&format!(
        "@group(0) @binding(0) var<storage, read_write> results: array<vec4f>;
        @group(0) @binding(1) var s: sampler;
        @group(0) @binding(2) var c: sampler_comparison;
        {declarations} @compute @workgroup_size(1) fn run() {{ {statements} }}"
    ));
    let mut entry = entry.bind(0, WRITABLE, vec![0; 4 * calls.len()]);
    for ((_, _, texture), binding) in textures.into_iter().zip(3..) {
        entry = entry.bind(binding, BindingKind::Texture(texture), numbered(texture));
    }
    let results = entry.run().unwrap().contents.remove(0);
    for ((call, due), got) in calls.into_iter().zip(results.as_chunks::<4>().0) {
        assert_eq!(got.map(f32::from_bits), due, "{call}");
    }
}

fn storage(ty: &str, class: TextureClass, format: TexelFormat, body: &str) -> Entry {
    let texture = Texture { class, format, ..texture(Dimension::D2, [2, 1, 1], 1) };
    let entry = Entry::new(&format!(
        "@group(0) @binding(0) var image: texture_storage_2d<{ty}>;
        @compute @workgroup_size(1) fn run() {{ {body} }}"
    ));
    let start = (0..8).map(|word| format.reread(word % 4, 0)).collect();
    entry.bind(0, BindingKind::Texture(texture), start)
}

#[test]
fn a_storage_texture_keeps_what_its_format_holds() {
    let bytes = TexelFormat { bits: 8, encoding: Encoding::Unorm, ..FLOATS };
    let write = "textureStore(image, vec2(1, 0), vec4(-1, 0.5, 2, 1));";
    let body = format!("{write} textureStore(image, vec2(2, 0), vec4f(1));");
    let answer = storage("rgba8unorm, write", TextureClass::Write, bytes, &body).run();
    assert_eq!(answer.unwrap().contents, [floats([0., 0., 0., 0., 0., 128. / 255., 1., 1.])]);

    let body =
        format!("{write} textureStore(image, vec2(0), textureLoad(image, vec2(1, 0)).wzyx);");
    let pair = TexelFormat { channels: 2, ..FLOATS };
    let answer = storage("rg32float, read_write", TextureClass::ReadWrite, pair, &body).run();
    assert_eq!(answer.unwrap().contents, [floats([1., 0., 0., 1., -1., 0.5, 0., 1.])]);
    let outcome = storage("rgba8unorm, read_write", TextureClass::ReadWrite, bytes, &body).run();
    assert!(matches!(outcome, Err(Fault::Uncovered(_))), "{outcome:?}");
}

#[test]
fn a_texel_takes_atomics() {
    let format = TexelFormat { channels: 1, encoding: Encoding::Sint, ..FLOATS };
    let body = "textureAtomicMin(image, vec2(1, 0), -3); textureAtomicAdd(image, vec2(1, 0), 8);";
    let answer = storage("r32sint, atomic", TextureClass::Atomic, format, body).run();
    assert_eq!(answer.unwrap().contents, [[0, 0, 0, 1, 5, 0, 0, 1]]);
}
