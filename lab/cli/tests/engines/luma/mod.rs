//! What `emit --for` prints, in the place of luma.gl's own modules.

mod drawing;
mod glsl_meaning;
mod interface;
mod proof;
mod wgsl_meaning;

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::json;

use crate::support::{Project, Ran, repository};

const ARITHMETIC: &str = "fp64arithmetic";
const FUNCTIONS: &str = "fp64";
const BOTH: &[&str] = &[ARITHMETIC, FUNCTIONS];

/// Calls `assemble` of the script in the first argument, on a package and the request in a file.
const NODE_SCRIPT: &str = r#"
const [script, name, request] = process.argv.slice(1);
const text = (path) => require("fs").readFileSync(path, "utf8");
import("data:text/javascript," + encodeURIComponent(text(script))).then(({ assemble }) =>
    process.stdout.write(assemble(require(name), JSON.parse(text(request)))));
"#;

/// One use of a luma.gl assembler.
#[derive(Clone, Copy, Debug)]
struct Assembly {
    version: u32,
    language: &'static str,
    /// The maker by which luma.gl chooses its defines.
    gpu: &'static str,
    /// The module that the shader asks for.
    module: &'static str,
    /// The flavor for `emit`, with any options.
    flavor: &'static str,
    /// The modules whose source is replaced.
    replaced: &'static [&'static str],
}

impl Assembly {
    /// Both modules as luma.gl has them.
    fn of(version: u32, language: &'static str) -> Self {
        Self {
            version,
            language,
            gpu: "nvidia",
            module: FUNCTIONS,
            flavor: "fenced",
            replaced: &[],
        }
    }

    /// The assembled shader.
    fn text(self) -> String {
        let Self { version, language, flavor, .. } = self;
        let emitted = |&module: &&'static str| {
            let options = format!("--for luma.gl@{version} --module {module} --backend {language}");
            (module, Project::empty().expect(0, &format!("emit {flavor} {options}")).out)
        };
        self.text_with(self.replaced.iter().map(emitted))
    }

    /// The same, with any texts as the sources of the named modules.
    fn text_with(self, texts: impl IntoIterator<Item = (&'static str, String)>) -> String {
        let Self { version, language, gpu, module, .. } = self;
        let (project, texts) = (Project::empty(), BTreeMap::from_iter(texts));
        let request = json!({ "language": language, "gpu": gpu, "module": module, "texts": texts });
        project.write("request.json", &request.to_string());

        let packages = repository().join("matrix/engines");
        assert!(
            packages.join("node_modules").exists(),
            "run `npm ci --prefix matrix/engines` first"
        );
        let mut node = Command::new("node");
        node.current_dir(packages).args(["--eval", NODE_SCRIPT]);
        node.arg(repository().join("lab/cli/tests/engines/web/assemble.js"));
        node.arg(if version == 9 { "@luma.gl/shadertools" } else { "@luma.gl/shaders" });
        let ran = Ran::from(node.arg(project.path("request.json")).output().unwrap());
        assert!(ran.status == 0 && ran.err.is_empty(), "{self:?}: {}", ran.err);
        let count = ran.out.matches("Written by `fp64-lab emit`").count();
        assert_eq!(count, texts.len(), "{self:?}");
        ran.out
    }
}
