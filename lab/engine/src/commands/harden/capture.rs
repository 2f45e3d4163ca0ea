//! Writes a copy of a capture in which the shaders are hardened and the draws bind the fence words.

use std::path::Path;

use anyhow::{Result, ensure};
use fp64_lab_audit::IdleRange;
use fp64_lab_audit::harden::{Binding, Destination};
use fp64_lab_call::{FENCE_WORD, FenceHome};
use fp64_lab_capture::{
    Capture, Filter, Program, Sampler, Scalar, Texels, Texture, Value, Words, Wrap, binding_key,
};
use fp64_lab_report::harden::RepairedCapture;
use fp64_lab_source::ShaderFile;
use rayon::prelude::*;

use super::Options;
use crate::audit::may_declare;
use crate::lab::Lab;
use crate::shader_input::{ShaderInput, read_capture};

/// Hardens each shader of the capture in a folder. One that cannot be hardened is copied as it is.
pub fn of_capture(
    lab: &Lab,
    folder: &ShaderFile,
    options: Options,
    out: &Path,
) -> Result<RepairedCapture> {
    let original = read_capture(folder)?;
    check_output(&folder.path, &original, out)?;
    let mut inputs = ShaderInput::each_of(&original, &folder.path);
    if let Some(name) = options.function {
        inputs.retain(|input| may_declare(&input.file, name));
        ensure!(!inputs.is_empty(), "none of these shaders has a function `{name}`");
    }
    let idle: Vec<_> = inputs.par_iter().flat_map(|it| options.idle_ranges(lab, it)).collect();
    IdleRange::refuse(&Vec::from_iter(idle.iter().map(Vec::as_slice)))?;

    let repair = |input: &ShaderInput| {
        let name = input.recorded_name().unwrap_or_default().to_owned();
        let mut partners = users(&original, &name).flat_map(Program::entries);
        let shares_bindings = partners.any(|entry| entry.file != name);
        drop(partners);
        let repaired = options.repair(lab, input, shares_bindings, Destination::Memory);
        (name, repaired)
    };
    let mut capture = Capture::clone(&original);
    let mut answer = RepairedCapture { out: out.to_owned(), ..RepairedCapture::default() };
    for (name, repaired) in inputs.par_iter().map(repair).collect::<Vec<_>>() {
        match repaired {
            Ok(repaired) => {
                let hardened = &repaired.hardened;
                if hardened.fences > 0 || hardened.binding.is_some() {
                    hardened.binding.iter().for_each(|binding| bind(&mut capture, &name, binding));
                    capture.shaders.insert(name, hardened.text.clone());
                }
                answer.shaders.push(repaired);
            }
            Err(why) => answer.refused.push((folder.path.join(name), why)),
        }
    }
    if answer.shaders.is_empty() {
        return Err(answer.refused.swap_remove(0).1.into());
    }
    capture.write(out)?;
    Ok(answer)
}

/// The programs that have a shader.
fn users<'c>(capture: &'c Capture, file: &'c str) -> impl Iterator<Item = &'c Program> {
    capture.programs.iter().filter(move |program| program.entries().any(|it| it.file == file))
}

/// Refuses any folder but a new one, an empty one, or a hardened copy of the same capture.
fn check_output(input: &Path, capture: &Capture, out: &Path) -> Result<()> {
    ensure!(
        !same_file::is_same_file(input, out).unwrap_or(false),
        "-o names the input, {}, which is the record of what the page drew; name another folder",
        input.display()
    );
    if Capture::replaceable(out)?.is_empty() {
        return Ok(());
    }
    let old = Capture::read(out)?;
    let is_copy = |(name, text): (&String, &String)| {
        capture.shaders.get(name) == Some(text) || text.contains(FENCE_WORD)
    };
    let has_same_draws = old.draws.len() == capture.draws.len()
        && old.draws.iter().zip(&capture.draws).all(|(old, new)| {
            let mut uniforms = old.uniforms.iter().filter(|(name, _)| !name.ends_with("_fence"));
            old.vertices == new.vertices
                && uniforms.all(|(name, value)| new.uniforms.get(name) == Some(value))
                && new.buffers.iter().all(|(key, words)| old.buffers.get(key) == Some(words))
        });
    ensure!(
        old.programs == capture.programs && has_same_draws && old.shaders.iter().all(is_copy),
        "{} holds another capture, which would be lost; remove it, or name another folder",
        out.display()
    );
    Ok(())
}

/// Gives zeros to the fence resource of a shader, in each draw that uses it.
fn bind(capture: &mut Capture, file: &str, Binding { name, slot, home, .. }: &Binding) {
    let is_in_vertex_stage = |it: &Program| it.vertex.as_ref().is_some_and(|it| it.file == file);
    let programs = users(capture, file).map(|it| (it.name.clone(), is_in_vertex_stage(it)));
    let programs = std::collections::BTreeMap::from_iter(programs);
    let key = slot.map_or(name.clone(), |(group, binding)| binding_key(group, binding));
    let zeros = vec![0; 4];
    let texel = Texture { size: [1; 3], texels: Texels::Rgba32uint, words: Words(zeros.clone()) };
    let Capture { draws, textures, .. } = capture;
    for draw in draws {
        let Some(&is_in_vertex_stage) = programs.get(&draw.program) else { continue };
        // The words may have moved from a resource of the other kind.
        draw.uniforms.remove(&key);
        draw.buffers.remove(&key);
        match (home, slot) {
            (FenceHome::Uniform, Some(_)) => {
                draw.textures.remove(&key);
                draw.buffers.insert(key.clone(), Words(zeros.clone()));
            }
            (FenceHome::Uniform, None) => {
                draw.textures.remove(&key);
                draw.samplers.remove(&key);
                let value = Value { scalar: Scalar::Uint, columns: 1, bits: zeros.clone() };
                draw.uniforms.insert(key.clone(), value);
            }
            // A draw lists only the textures of its vertex stage.
            (FenceHome::Texture, _) if !is_in_vertex_stage => {}
            (FenceHome::Texture, _) => {
                let known = textures.iter().position(|texture| *texture == texel);
                draw.textures.insert(key.clone(), known.unwrap_or(textures.len()));
                textures.extend(known.is_none().then(|| texel.clone()));
                let sampler = Sampler { filter: Filter::Nearest, wrap: [Wrap::ClampToEdge; 3] };
                draw.samplers.extend(slot.is_none().then(|| (key.clone(), sampler)));
            }
        }
    }
}
