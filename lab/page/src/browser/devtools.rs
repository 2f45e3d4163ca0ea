//! One tab of a headless Chromium, over the DevTools pipe: JSON messages that end in a zero byte.

use std::path::Path;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fp64_lab_kernel::Fault;
use fp64_lab_process::Service;
use serde_json::{Value, json};

use super::{Driver, launch};

/// How long starting up and loading a page may take. It is apart from any kernel's time limit.
pub(super) const START_LIMIT: Duration = Duration::from_secs(60);

/// Where the page seems to come from. WebGPU needs HTTPS, and no host can have this name.
pub const SITE_ADDRESS: &str = "https://fp64-lab.invalid/";

const LOADED: &str =
    "document.readyState === 'complete' || new Promise(done => addEventListener('load', done))";

/// Gives the file at a path under the page's address, which for the page itself is empty.
pub type Site = Box<dyn Fn(&str) -> Option<Vec<u8>> + Send>;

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
        let mut browser = Self::start(program, driver.flags(), Box::new(site))?;
        browser.open()?;
        Ok(browser)
    }

    /// Starts a browser with no tab.
    pub(super) fn start(program: &Path, flags: &[&str], site: Site) -> Result<Self, Fault> {
        let service = launch::start(program, flags)?;
        let mut browser = Self { service, last_id: 0, session: None, site };
        // Asked of the browser and not of a tab, this covers the requests of workers too.
        let patterns = json!([{ "urlPattern": format!("{SITE_ADDRESS}*") }]);
        browser.command("Fetch.enable", json!({ "patterns": patterns }))?;
        Ok(browser)
    }

    fn open(&mut self) -> Result<(), Fault> {
        let tab = self.command("Target.createTarget", json!({ "url": "about:blank" }))?;
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        self.session = Some(self.command("Target.attachToTarget", attach)?["sessionId"].take());
        self.command("Inspector.enable", json!({}))?;
        if let Some(why) =
            self.command("Page.navigate", json!({ "url": SITE_ADDRESS }))?.get("errorText")
        {
            return Err(Fault::Failed(format!("Chromium cannot open the page: {why}")));
        }
        self.evaluate(LOADED, START_LIMIT).map(drop)
    }

    /// Answers a request under [`SITE_ADDRESS`] over the pipe. A file would not do: Chromium as a snap,
    /// which is what Ubuntu installs, has a temporary folder of its own.
    fn answer(&mut self, request: &Value) -> Result<(), Fault> {
        let url = request["request"]["url"].as_str().unwrap_or_default();
        let path = url.trim_start_matches(SITE_ADDRESS).split('?').next().unwrap_or_default();
        let body = (self.site)(path);
        // Chromium insists on these types, and tells the others from the contents.
        let media_type = match path.to_ascii_lowercase().rsplit('.').next() {
            Some("" | "html" | "htm") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("json") => "application/json",
            Some("svg") => "image/svg+xml",
            Some("wasm") => "application/wasm",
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
        let deadline = Instant::now() + limit;
        loop {
            let message = self.next_message(deadline)?.ok_or(Fault::TimedOut(limit.as_secs()))?;
            if message["method"] == "Inspector.targetCrashed" {
                return Err(Fault::failed("Chromium's tab crashed"));
            }
            if message["id"] == id {
                return result_of(method, message);
            }
        }
    }

    /// Sends a command, and gives the id that its reply will have.
    fn send(&mut self, method: &str, params: Value) -> Result<u64, Fault> {
        // The browser itself answers for the system and for requests, and the tab for all else.
        let is_for_browser = ["SystemInfo.", "Fetch."].iter().any(|it| method.starts_with(it));
        let session = self.session.clone().filter(|_| !is_for_browser);
        self.send_to(session.as_ref().and_then(Value::as_str), method, params)
    }

    /// The same for the session of one tab, frame or worker, or with none for the browser.
    pub(super) fn send_to(
        &mut self,
        session: Option<&str>,
        method: &str,
        params: Value,
    ) -> Result<u64, Fault> {
        self.last_id += 1;
        let mut command = json!({ "id": self.last_id, "method": method });
        command["params"] = params;
        if let Some(session) = session {
            command["sessionId"] = session.into();
        }
        let mut bytes = serde_json::to_vec(&command).map_err(Fault::failed)?;
        bytes.push(0);
        self.service.send(bytes);
        Ok(self.last_id)
    }

    /// The next reply or event, unless the deadline comes first. The site is served meanwhile.
    pub(super) fn next_message(&mut self, deadline: Instant) -> Result<Option<Value>, Fault> {
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            match self.service.receive(left, |_| true) {
                Ok(message) if message["method"] == "Fetch.requestPaused" => {
                    self.answer(&message["params"])?;
                }
                Err(Fault::TimedOut(_)) => break,
                Err(Fault::Crashed { stderr, .. }) => {
                    // The lines before the last are the noise of every start.
                    let last = stderr.trim().lines().last().unwrap_or_default();
                    return Err(Fault::failed(format!("Chromium ended. {last}").trim()));
                }
                other => return other.map(Some),
            }
        }
        Ok(None)
    }
}

/// The result in the reply to a command.
fn result_of(method: &str, mut reply: Value) -> Result<Value, Fault> {
    match reply["error"]["message"].as_str() {
        Some(why) => Err(Fault::Failed(format!("Chromium refused {method}: {why}"))),
        None => Ok(reply["result"].take()),
    }
}
