//! Loads, stores and samples.

use fp64_lab_evaluator::Undefined;
use fp64_lab_kernel::{BindingKind, Dimension, Encoding, TexelFormat, Texture, TextureClass};
use fp64_lab_translate::Dialect;

use crate::harness::{ROUTES, Trial, written};

const FLOATS: TexelFormat =
    TexelFormat { channels: 4, bits: 32, encoding: Encoding::Float, is_bgra: false };

/// Reads `image`, whose texels hold their own numbers, at a size of 4×4.
fn reading(ty: &str, dimension: Dimension, layers: u32, value: &str) -> Trial {
    let class = TextureClass::Sampled;
    let texture =
        Texture { dimension, class, format: FLOATS, size: [4, 4, layers], levels: 2, samples: 1 };
    let texels = Vec::from_iter((0..texture.words()).map(|word| ((word / 4) as f32).to_bits()));
    let declarations = format!(
        "@group(0) @binding(1) var image: {ty}<f32>; @group(0) @binding(2) var nearest: sampler;"
    );
    Trial::compute(&declarations, &format!("let x = f32(i); data[i] = u32({value});"), &[0; 4])
        .bind(BindingKind::Texture(texture), &texels)
        .bind(BindingKind::Sampler { comparison: false }, &[])
}

fn flat(value: &str) -> Trial {
    reading("texture_2d", Dimension::D2, 1, value)
}

#[test]
fn levels_have_their_own_texels_and_sizes() {
    flat("textureLoad(image, vec2(i32(i % 2), 1), i32(i / 2)).x").gives(&ROUTES, &[4, 5, 18, 19]);
    flat("textureDimensions(image, i32(i % 2)).y * 10 + textureNumLevels(image)")
        .gives(&ROUTES, &[42, 22, 42, 22]);
}

#[test]
fn samples_repeat_and_take_offsets() {
    flat("textureSampleLevel(image, nearest, vec2(x / 4 + 0.6, -0.1), 0, vec2(1, 0)).x")
        .gives(&ROUTES, &[15, 12, 13, 14]);
    flat("textureGather(0, image, nearest, vec2(0.5))[i]").gives(&ROUTES, &[9, 10, 6, 5]);
}

#[test]
fn a_direction_picks_a_face() {
    let directions =
        "array(vec3(1, .1, .6), vec3(.6, -1, .1), vec3(.1, .6, 1), vec3(.1, .6, -1))[i]";
    let value = format!("textureSampleLevel(image, nearest, {directions}, 0).x");
    reading("texture_cube", Dimension::Cube, 6, &value).gives(&[Dialect::Spirv], &[4, 55, 66, 81]);
}

#[test]
fn a_boundary_allows_both_sides() {
    let trial = flat("textureSampleLevel(image, nearest, vec2(0.5, 0.1), 0).x");
    let expected = written(trial.expect().unwrap())[0];
    assert!(expected.admits(1) && expected.admits(2));
}

#[test]
fn a_stored_texel_takes_its_format() {
    let format = TexelFormat { bits: 8, encoding: Encoding::Unorm, ..FLOATS };
    let (dimension, class) = (Dimension::D2, TextureClass::Write);
    let texture = Texture { dimension, class, format, size: [4, 1, 1], levels: 1, samples: 1 };
    let storing = |row| {
        let image = "@group(0) @binding(1) var image: texture_storage_2d<rgba8unorm, write>;";
        Trial::compute(
            image,
            "textureStore(image, vec2(i, data[0]), vec4(0.3, 2, 0.3, 2));",
            &[row],
        )
        .bind(BindingKind::Texture(texture), &[0; 16])
    };
    let texels = [77.0 / 255.0, 1.0].map(f32::to_bits).repeat(8);
    storing(0).gives(&ROUTES, &[&[0], &texels[..]].concat());
    assert_eq!(storing(1).expect(), Err(Undefined::OutOfBounds));
}
