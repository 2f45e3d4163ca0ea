//! A job of lanes as the dispatch or draw of an entry point, which is all that a launch runs.

use fp64_lab_kernel::{
    Answer, Binding, BindingKind, Case, Dimension, Encoding, EntryJob, INPUT_BINDING, Job,
    Language, Number, OUTPUT_BINDING, Place, Port, ResourceKind, Stage, TEXEL_WORDS, TEXTURE_WIDTH,
    TexelFormat, Texture, TextureClass, UNWRITTEN, WORKGROUP_SIZE,
};

/// The job's one case. A GLSL kernel draws a pixel for each texel of the output.
pub(crate) fn as_entry(job: &Job, entry_point: &str) -> EntryJob {
    let draws = job.kernel.language == Language::Glsl;
    let storage = |writable| BindingKind::Storage { writable };
    let mut bound = match draws {
        true => vec![(INPUT_BINDING, texture(&job.input))],
        false => vec![
            (OUTPUT_BINDING, (storage(true), vec![UNWRITTEN; job.output_len()])),
            (INPUT_BINDING, (storage(false), job.input.clone())),
        ],
    };
    bound.extend(job.kernel.resources.iter().map(|resource| {
        let contents = match resource.kind {
            ResourceKind::Uniform => (BindingKind::Uniform, resource.words.clone()),
            ResourceKind::Storage => (storage(false), resource.words.clone()),
            ResourceKind::FloatTexel | ResourceKind::UintTexel => texture(&resource.words),
        };
        (resource.binding, contents)
    }));
    let (bindings, contents) = (bound.into_iter())
        .map(|(binding, (kind, words))| (Binding { name: String::new(), binding, kind }, words))
        .unzip();
    let colour = Port {
        name: "result".to_owned(),
        place: Place::Location(0),
        number: Number::U32,
        components: TEXEL_WORDS,
        interpolate: None,
    };
    let workgroups = [(job.lanes / WORKGROUP_SIZE) as u32, 1, 1];
    EntryJob {
        source: String::new(),
        entry_point: entry_point.to_owned(),
        stage: if draws { Stage::Fragment } else { Stage::Compute },
        workgroup_size: [WORKGROUP_SIZE as u32, 1, 1],
        bindings,
        inputs: Vec::new(),
        outputs: draws.then_some(colour).into_iter().collect(),
        cases: vec![Case { contents, inputs: Vec::new(), workgroups }],
    }
}

/// One job's output after another: the pixels that were drawn, or else the first binding.
pub(crate) fn output(answers: Vec<Answer>) -> Vec<u32> {
    let words = |answer: Answer| answer.outputs.into_iter().flatten().chain(answer.contents).next();
    answers.into_iter().filter_map(words).flatten().collect()
}

/// Texels in rows, of which the last is filled with zeros. Only a write would need their format.
fn texture(words: &[u32]) -> (BindingKind, Vec<u32>) {
    let count = (words.len() / TEXEL_WORDS).max(1);
    let width = count.min(TEXTURE_WIDTH);
    let texture = Texture {
        dimension: Dimension::D2,
        class: TextureClass::Sampled,
        format: TexelFormat { channels: 4, bits: 32, encoding: Encoding::Uint, is_bgra: false },
        size: [width as u32, count.div_ceil(width) as u32, 1],
        levels: 1,
        samples: 1,
    };
    let mut words = words.to_vec();
    words.resize(texture.words(), 0);
    (BindingKind::Texture(texture), words)
}
