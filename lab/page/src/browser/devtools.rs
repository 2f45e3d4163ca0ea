//! One tab of a headless Chromium, over the DevTools pipe: JSON messages that end in a zero byte.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fp64_lab_kernel::Fault;
use serde_json::{Value, json};

use super::Driver;
use super::process::Process;

/// How long starting up and loading a page may take. It is apart from any kernel's time limit.
pub(super) const START_LIMIT: Duration = Duration::from_secs(60);

/// Where the page seems to come from. WebGPU needs HTTPS, and no host can have this name.
const ADDRESS: &str = "https://fp64-lab.invalid/";

const LOADED: &str =
    "document.readyState === 'complete' || new Promise(done => addEventListener('load', done))";

/// A headless Chromium with one tab. Dropping it ends the browser.
pub struct Browser {
    process: Process,
    commands: Sender<Vec<u8>>,
    messages: Receiver<Value>,
    last_id: u64,
    session: Option<Value>,
}

impl Browser {
    /// Starts a browser that shows `html`.
    pub fn show(program: &Path, driver: Driver, html: &str) -> Result<Self, Fault> {
        let (process, mut input, output) =
            Process::start(program, driver.flags()).map_err(Fault::failed)?;
        // Both pipes get a thread, since a stuck browser would block a write as well as a read.
        let (commands, unsent) = mpsc::channel::<Vec<u8>>();
        std::thread::spawn(move || unsent.iter().try_for_each(|bytes| input.write_all(&bytes)));
        let (received, messages) = mpsc::channel();
        std::thread::spawn(move || {
            (BufReader::with_capacity(1 << 16, output).split(0))
                .map_while(|bytes| serde_json::from_slice(&bytes.ok()?).ok())
                .try_for_each(|message| received.send(message))
        });
        let mut browser = Self { process, commands, messages, last_id: 0, session: None };
        browser.open(html)?;
        Ok(browser)
    }

    /// Answers the browser's request for [`ADDRESS`] over the pipe. A file would not do: Chromium as
    /// a snap, which is what Ubuntu installs, has a temporary folder of its own.
    fn open(&mut self, html: &str) -> Result<(), Fault> {
        let tab = self.command("Target.createTarget", json!({ "url": "about:blank" }))?;
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        self.session = Some(self.command("Target.attachToTarget", attach)?["sessionId"].take());
        self.command("Inspector.enable", json!({}))?;
        self.command("Fetch.enable", json!({ "patterns": [{ "urlPattern": ADDRESS }] }))?;
        let navigation = self.send("Page.navigate", json!({ "url": ADDRESS }))?;
        let is_request = |message: &Value| message["method"] == "Fetch.requestPaused";
        let mut message = self.wait(START_LIMIT, |it| is_request(it) || it["id"] == navigation)?;
        if is_request(&message) {
            let response = json!({
                "requestId": message["params"]["requestId"],
                "responseCode": 200,
                "responseHeaders": [{ "name": "Content-Type", "value": "text/html; charset=utf-8" }],
                "body": BASE64_STANDARD.encode(html),
            });
            self.send("Fetch.fulfillRequest", response)?;
            message = self.wait(START_LIMIT, |it| it["id"] == navigation)?;
        }
        if let Some(why) = message["result"].get("errorText").or(message.get("error")) {
            return Err(Fault::Failed(format!("Chromium cannot open the page: {why}")));
        }
        self.evaluate(LOADED, START_LIMIT).map(drop)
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
        let mut reply = self.wait(limit, |message| message["id"] == id)?;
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
        // The browser itself answers for the system, and the tab for all else.
        if let Some(session) = self.session.as_ref().filter(|_| !method.starts_with("SystemInfo."))
        {
            command["sessionId"] = session.clone();
        }
        let mut bytes = serde_json::to_vec(&command).map_err(Fault::failed)?;
        bytes.push(0);
        // A failed send means that the browser has died, which waiting for its reply reports.
        drop(self.commands.send(bytes));
        Ok(self.last_id)
    }

    /// The next message that is wanted. Those before it are dropped.
    fn wait(&self, limit: Duration, is_wanted: impl Fn(&Value) -> bool) -> Result<Value, Fault> {
        let started = Instant::now();
        loop {
            let message = self.receive(limit, started)?;
            if message["method"] == "Inspector.targetCrashed" {
                return Err(Fault::failed("Chromium's tab crashed"));
            } else if is_wanted(&message) {
                return Ok(message);
            }
        }
    }

    fn receive(&self, limit: Duration, started: Instant) -> Result<Value, Fault> {
        self.messages.recv_timeout(limit.saturating_sub(started.elapsed())).map_err(|error| {
            match error {
                RecvTimeoutError::Timeout => Fault::TimedOut(limit.as_secs()),
                RecvTimeoutError::Disconnected => {
                    Fault::failed(format!("Chromium ended. {}", self.process.last_words()).trim())
                }
            }
        })
    }
}
