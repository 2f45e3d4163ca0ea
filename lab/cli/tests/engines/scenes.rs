//! Shows the scenes of `web/` in Chromium, with no request that leaves it.

use std::time::Duration;

use fp64_lab_page::{Browser, Driver, find_chromium};
use serde::Deserialize;
use serde_json::Value;

use crate::support::repository;

const PATIENCE: Duration = Duration::from_secs(300);

/// A shader as an engine handed it to the browser.
#[derive(Deserialize)]
pub struct Shader {
    name: String,
    extension: String,
    pub text: String,
}

impl Shader {
    /// The name of its scene, with the extension of its language and stage.
    pub fn file(&self) -> String {
        format!("{}.{}", self.name, self.extension)
    }
}

/// A page with two globals: the module `hook`, and the module `scenes` of one engine.
pub struct Page(Browser);

impl Page {
    pub fn open(driver: Driver, engine: &str) -> Self {
        let packages = repository().join("matrix/engines");
        assert!(
            packages.join("node_modules").exists(),
            "run `npm ci --prefix matrix/engines` first"
        );
        let scripts = repository().join("lab/cli/tests/engines/web");
        let site = move |path: &str| match path {
            "" => Some(b"<!doctype html><body></body>".to_vec()),
            _ if path.starts_with("node_modules/") => std::fs::read(packages.join(path)).ok(),
            _ => std::fs::read(scripts.join(path)).ok(),
        };
        let mut page = Self(Browser::visit(&find_chromium().unwrap(), driver, site).unwrap());
        page.evaluate("void (globalThis.hook = await import('/hook.js'))");
        page.evaluate(&format!("void (globalThis.scenes = await import('/{engine}.js'))"));
        page
    }

    /// The value of an expression, which may use `await`.
    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        // DevTools would hand over a thrown `Error` as an empty object.
        let script = format!(
            "(async () => [({expression})])().catch(error => String(error?.stack ?? error))"
        );
        match self.0.evaluate(&script, PATIENCE).unwrap() {
            Value::Array(mut value) => value.remove(0),
            thrown => panic!("{expression:.80} threw {thrown}"),
        }
    }

    /// Each distinct shader so far.
    pub fn shaders(&mut self) -> Vec<Shader> {
        serde_json::from_value(self.evaluate("hook.shaders")).unwrap()
    }
}

/// The shaders of every scene of an engine. deck.gl's scenes take its major version as `argument`.
pub fn shaders_of(engine: &str, argument: &str) -> Vec<Shader> {
    let mut page = Page::open(Driver::SwiftShader, engine);
    page.evaluate("hook.skipDraws()");
    page.evaluate(&format!("await scenes.tour({argument})"));
    page.shaders()
}
