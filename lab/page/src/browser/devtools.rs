//! One tab of a headless Chromium, over the DevTools pipe: JSON messages that end in a zero byte.

use std::path::Path;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fp64_lab_kernel::Fault;
use fp64_lab_process::Service;
use serde_json::{Value, json};

use super::{Driver, launch};

/// How long starting up and loading a page may take. It is apart from any kernel's time limit.
pub(super) const START_LIMIT: Duration = Duration::from_secs(60);

/// Where the page seems to come from. WebGPU needs HTTPS, and no host can have this name.
const ADDRESS: &str = "https://fp64-lab.invalid/";

const LOADED: &str =
    "document.readyState === 'complete' || new Promise(done => addEventListener('load', done))";

/// Gives the file at a path under the page's address, which for the page itself is empty.
type Site = Box<dyn Fn(&str) -> Option<Vec<u8>> + Send>;

/// A headless Chromium with one tab. Dropping it ends the browser.
pub struct Browser {
    service: Service<Value>,
    last_id: u64,
    session: Option<Value>,
    site: Site,
}

impl Browser {
    /// Starts a browser that shows `html`.
    pub fn show(program: &Path, driver: Driver, html: &str) -> Result<Self, Fault> {
        let html = html.to_owned();
        Self::visit(program, driver, move |path| path.is_empty().then(|| html.clone().into_bytes()))
    }

    /// Starts a browser on a page of several files. `site` gives each by its path, and the page
    /// itself for the empty path. The browser gets them while a command or an expression is awaited.
    pub fn visit(
        program: &Path,
        driver: Driver,
        site: impl Fn(&str) -> Option<Vec<u8>> + Send + 'static,
    ) -> Result<Self, Fault> {
        let service = launch::start(program, driver.flags())?;
        let mut browser = Self { service, last_id: 0, session: None, site: Box::new(site) };
        browser.open()?;
        Ok(browser)
    }

    fn open(&mut self) -> Result<(), Fault> {
        // Asked of the browser and not of the tab, this covers the requests of workers too.
        self.command(
            "Fetch.enable",
            json!({ "patterns": [{ "urlPattern": format!("{ADDRESS}*") }] }),
        )?;
        let tab = self.command("Target.createTarget", json!({ "url": "about:blank" }))?;
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        self.session = Some(self.command("Target.attachToTarget", attach)?["sessionId"].take());
        self.command("Inspector.enable", json!({}))?;
        if let Some(why) =
            self.command("Page.navigate", json!({ "url": ADDRESS }))?.get("errorText")
        {
            return Err(Fault::Failed(format!("Chromium cannot open the page: {why}")));
        }
        self.evaluate(LOADED, START_LIMIT).map(drop)
    }

    /// Answers a request under [`ADDRESS`] over the pipe. A file would not do: Chromium as a snap,
    /// which is what Ubuntu installs, has a temporary folder of its own.
    fn answer(&mut self, request: &Value) -> Result<(), Fault> {
        let url = request["request"]["url"].as_str().unwrap_or_default();
        let path = url.trim_start_matches(ADDRESS).split('?').next().unwrap_or_default();
        let body = (self.site)(path);
        let media_type = match path.rsplit('.').next() {
            Some("") => "text/html; charset=utf-8",
            Some("js" | "mjs") => "text/javascript; charset=utf-8",
            _ => "application/octet-stream",
        };
        let response = json!({
            "requestId": request["requestId"],
            "responseCode": if body.is_some() { 200 } else { 404 },
            "responseHeaders": [{ "name": "Content-Type", "value": media_type }],
            "body": BASE64_STANDARD.encode(body.unwrap_or_default()),
        });
        self.send("Fetch.fulfillRequest", response).map(drop)
    }

    /// Sends a DevTools command that should not take long, and gives its result.
    pub fn command(&mut self, method: &str, params: Value) -> Result<Value, Fault> {
        self.command_within(method, params, START_LIMIT)
    }

    /// The value of a JavaScript expression, or of the promise that it gives.
    pub fn evaluate(&mut self, expression: &str, limit: Duration) -> Result<Value, Fault> {
        let params =
            json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut reply = self.command_within("Runtime.evaluate", params, limit)?;
        if reply.get("exceptionDetails").is_some() {
            let thrown = reply["result"]["description"].as_str().and_then(|s| s.lines().next());
            return Err(Fault::failed(thrown.unwrap_or("the page threw an exception")));
        }
        Ok(reply["result"]["value"].take())
    }

    fn command_within(
        &mut self,
        method: &str,
        params: Value,
        limit: Duration,
    ) -> Result<Value, Fault> {
        let id = self.send(method, params)?;
        let is_request = |message: &Value| message["method"] == "Fetch.requestPaused";
        let mut reply = loop {
            let message = self.wait(limit, |it| it["id"] == id || is_request(it))?;
            if !is_request(&message) {
                break message;
            }
            self.answer(&message["params"])?;
        };
        match reply["error"]["message"].as_str() {
            Some(why) => Err(Fault::Failed(format!("Chromium refused {method}: {why}"))),
            None => Ok(reply["result"].take()),
        }
    }

    /// Sends a command, and gives the id that its reply will have.
    fn send(&mut self, method: &str, params: Value) -> Result<u64, Fault> {
        self.last_id += 1;
        let mut command = json!({ "id": self.last_id, "method": method });
        command["params"] = params;
        // The browser itself answers for the system and for requests, and the tab for all else.
        let is_for_browser = ["SystemInfo.", "Fetch."].iter().any(|it| method.starts_with(it));
        if let Some(session) = self.session.as_ref().filter(|_| !is_for_browser) {
            command["sessionId"] = session.clone();
        }
        let mut bytes = serde_json::to_vec(&command).map_err(Fault::failed)?;
        bytes.push(0);
        self.service.send(bytes);
        Ok(self.last_id)
    }

    /// The next message that is wanted. Those before it are dropped.
    fn wait(
        &mut self,
        limit: Duration,
        is_wanted: impl Fn(&Value) -> bool,
    ) -> Result<Value, Fault> {
        let is_crash = |message: &Value| message["method"] == "Inspector.targetCrashed";
        match self.service.receive(limit, |message| is_crash(message) || is_wanted(message)) {
            Ok(message) if is_crash(&message) => Err(Fault::failed("Chromium's tab crashed")),
            Err(Fault::Crashed { stderr, .. }) => {
                // The lines before the last are the noise of every start.
                let last = stderr.trim().lines().last().unwrap_or_default();
                Err(Fault::failed(format!("Chromium ended. {last}").trim()))
            }
            other => other,
        }
    }
}
