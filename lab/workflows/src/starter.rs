//! The files that a repository starts with.

use fp64_lab_source::Language;

use crate::nightly::UBUNTU;
use crate::toml_text::{list, quoted};
use crate::{Nightly, PullRequest};

/// The action and the workflows, each with its path in the user's repository.
pub const FILES: [(&str, &str); 4] = [
    (".github/actions/fp64-lab/action.yml", include_str!("../templates/action.yml")),
    (".github/actions/fp64-lab/setup.sh", include_str!("../templates/setup.sh")),
    (
        ".github/workflows/fp64-lab-pull-request.yml",
        include_str!("../templates/fp64-lab-pull-request.yml"),
    ),
    (".github/workflows/fp64-lab-nightly.yml", include_str!("../templates/fp64-lab-nightly.yml")),
];

/// The folder for snapshots and the baseline. A project may have a `snapshots` of its own.
pub const RECORDS: &str = "fp64-lab";

/// Mesa's GL, in the stage where maps do their exact arithmetic.
const GLSL_DEVICE: &str = "gl:vertex";

/// The routes through naga's other two back ends. They are built in, and need nothing installed.
const SHADER_RUNNERS: [&str; 2] = ["hlsl-glslang:unfused", "glsl-glslang:desktop"];

/// The text of a first `fp64-lab.toml`, with the tables of what it tests.
///
/// Its jobs have devices that take the `languages` of its libraries. Of wgpu's, only GL takes GLSL.
pub fn configuration(tables: &[String], languages: &[Language], has_shaders: bool) -> String {
    let has_glsl = languages.contains(&Language::Glsl);
    let is_all_glsl = has_glsl && !languages.contains(&Language::Wgsl);
    let mut runners = PullRequest::default().runners;
    runners.retain(|runner| !(is_all_glsl && runner.to_string().starts_with("vulkan")));
    let for_shaders = || SHADER_RUNNERS.iter().filter(|_| has_shaders).flat_map(|it| it.parse());
    runners.extend(for_shaders());
    runners.extend(has_glsl.then(|| GLSL_DEVICE.parse().ok()).flatten());
    let mut jobs = Nightly::default().jobs_or_usual();
    jobs.retain(|_, job| !is_all_glsl || job.os == UBUNTU);
    for job in jobs.values_mut().filter(|job| job.os == UBUNTU) {
        job.runners.extend(for_shaders());
    }
    let mut sections = vec![
        format!("snapshots = \"{RECORDS}/snapshots\"\nbaseline = \"{RECORDS}/baseline\"\n"),
        tables.join("\n"),
        format!("[pull_request]\nrunners = {}\n", list(&runners)),
    ];
    sections.extend(jobs.iter().map(|(name, job)| {
        format!(
            "[nightly.jobs.{name}]\nos = {}\nrunners = {}\n",
            quoted(&job.os),
            list(&job.runners)
        )
    }));
    sections.join("\n")
}
