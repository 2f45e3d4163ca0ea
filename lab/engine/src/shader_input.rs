//! The shaders that a path stands for: a file's one, or all of a capture's.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use fp64_lab_capture::{Capture, Row, is_capture};
use fp64_lab_source::ShaderFile;

/// One shader for the reader, and what a capture knows of it.
#[derive(Clone)]
pub struct ShaderInput {
    /// What the reader takes.
    pub file: ShaderFile,
    /// The capture that it is part of, and its name there.
    pub(crate) recorded: Option<(Arc<Capture>, String)>,
}

impl ShaderInput {
    /// The shaders of each path, in order. There is at least one for each.
    pub fn all(files: &[ShaderFile]) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for file in files {
            match file.path.is_dir() {
                true => all.extend(Self::each_of(&read_capture(file)?, &file.path)),
                false => all.push(Self::of_file(file.clone())?),
            }
        }
        Ok(all)
    }

    /// One shader. A capture's file has its real values even when it is named by itself.
    pub(crate) fn of_file(file: ShaderFile) -> Result<Self> {
        let folder = file.path.parent().unwrap_or(Path::new(""));
        let is_whole_file =
            file.export.is_none() && file.command.is_none() && file.before.is_empty();
        let name = file.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let capture = (is_whole_file && is_capture(folder)).then(|| Capture::read(folder));
        let capture = capture.transpose()?.filter(|capture| capture.shaders.contains_key(&name));
        Ok(Self { file, recorded: capture.map(|capture| (Arc::new(capture), name)) })
    }

    /// Each shader of the capture in a folder, in the order of their names.
    pub(crate) fn each_of(capture: &Arc<Capture>, folder: &Path) -> Vec<Self> {
        let of = |name: &String| Self {
            file: ShaderFile { path: folder.join(name), ..ShaderFile::default() },
            recorded: Some((Arc::clone(capture), name.clone())),
        };
        capture.shaders.keys().map(of).collect()
    }

    /// Inputs that it really had.
    pub fn rows(&self) -> Vec<Row> {
        self.recorded.as_ref().map(|(capture, name)| capture.samples(name)).unwrap_or_default()
    }

    /// Its file's name in its capture.
    pub(crate) fn recorded_name(&self) -> Option<&str> {
        self.recorded.as_ref().map(|(_, name)| &**name)
    }
}

/// The capture in the folder that `folder` names. It has at least one shader.
pub(crate) fn read_capture(folder: &ShaderFile) -> Result<Arc<Capture>> {
    let ShaderFile { path, export, defines, include, stage, .. } = folder;
    let (capture, name) = (Capture::read(path)?, path.display());
    ensure!(
        export.is_none() && defines.is_empty() && include.is_empty() && stage.is_none(),
        "{name} is a capture, whose shaders are whole; it takes no define, export, include or stage"
    );
    ensure!(!capture.shaders.is_empty(), "the capture {name} has no shader");
    Ok(Arc::new(capture))
}
