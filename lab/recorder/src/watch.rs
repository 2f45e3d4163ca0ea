//! Follows what a page does, from the events of its DevTools sessions.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

use fp64_lab_page::Visit;
use serde_json::{Value, json};

use crate::page::without_secrets;
use crate::{Cause, Options};

/// How long a worker's script is waited for. No session is told when a shared worker's has come.
const WORKER_SCRIPT_LIMIT: Duration = Duration::from_secs(3);

/// A document or a worker, with its own globals: its session, and its context there.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Realm(pub String, pub u64);

/// An expression's value, or the first line of what it threw.
pub(crate) type Evaluated = Result<Value, String>;

pub(crate) struct Watch {
    pub visit: Visit,
    /// When the present step is given up.
    pub deadline: Instant,
    pub timeout: Duration,
    pub ignores_errors: bool,
    /// The realms that use WebGL or WebGPU, and whether each has drawn.
    pub realms: BTreeMap<Realm, bool>,
    /// The frames drawn so far, in all realms.
    pub frames: u64,
    /// Counts the signs that the page is still building its scene.
    pub progress: u64,
    /// The requests that have not ended, each with the moment until which it is waited for.
    requests: HashMap<String, Instant>,
    /// The HTTP status of each document, by its request.
    pub statuses: HashMap<String, u64>,
    pub not_found: BTreeSet<String>,
    /// What goes into the capture's `missing`.
    pub missing: BTreeSet<String>,
    /// The session of each command whose reply is awaited.
    pub awaited: HashMap<u64, String>,
    replies: HashMap<u64, Value>,
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// The first line of an exception in DevTools' description.
fn thrown(details: &Value) -> String {
    let exception = &details["exception"];
    let words = [&exception["description"], &exception["value"], &details["text"]];
    let words = words.into_iter().find_map(Value::as_str).unwrap_or_default();
    format!("`{:.300}`", words.lines().next().unwrap_or_default())
}

impl Watch {
    pub fn new(visit: Visit, options: &Options) -> Self {
        Self {
            visit,
            deadline: Instant::now() + options.timeout,
            timeout: options.timeout,
            ignores_errors: options.ignore_errors,
            realms: BTreeMap::new(),
            frames: 0,
            progress: 0,
            requests: HashMap::new(),
            statuses: HashMap::new(),
            not_found: BTreeSet::new(),
            missing: BTreeSet::new(),
            awaited: HashMap::new(),
            replies: HashMap::new(),
        }
    }

    /// Whether a realm that is still there has drawn.
    pub fn has_drawn(&self) -> bool {
        self.realms.values().any(|has_drawn| *has_drawn)
    }

    /// Whether a request is open, or a worker is starting or has not answered.
    pub fn is_busy(&self) -> bool {
        !self.awaited.is_empty()
            || self.visit.is_starting_a_worker()
            || self.requests.values().any(|until| *until > Instant::now())
    }

    pub fn timed_out(&self, awaited: &str) -> Cause {
        Cause::TimedOut { limit: self.timeout, awaited: awaited.to_owned() }
    }

    /// Follows the page until a moment, or until `is_done`. It tells which came first.
    pub fn follow(
        &mut self,
        until: Instant,
        is_done: impl Fn(&Self) -> bool,
    ) -> Result<bool, Cause> {
        while !is_done(self) {
            let Some(message) = self.visit.next_message(until)? else { return Ok(false) };
            match message["id"].as_u64() {
                Some(id) if self.awaited.remove(&id).is_some() => {
                    _ = self.replies.insert(id, message)
                }
                Some(_) => {}
                None => self.note(&message)?,
            }
        }
        Ok(true)
    }

    fn note(&mut self, event: &Value) -> Result<(), Cause> {
        let (session, params) = (text(&event["sessionId"]), &event["params"]);
        let realm = || Realm(session.clone(), params["executionContextId"].as_u64().unwrap_or(0));
        match event["method"].as_str().unwrap_or_default() {
            "Runtime.bindingCalled" if params["payload"] == "pixels" => {
                return Err(Cause::NeedsPixels);
            }
            "Runtime.bindingCalled" => {
                let has_drawn = params["payload"] == "drew";
                *self.realms.entry(realm()).or_default() |= has_drawn;
                *(if has_drawn { &mut self.frames } else { &mut self.progress }) += 1;
            }
            "Runtime.executionContextDestroyed" => self.forget(|it| *it == realm()),
            "Runtime.executionContextsCleared" => self.forget(|it| it.0 == session),
            "Target.attachedToTarget" | "Page.loadEventFired" => self.progress += 1,
            "Target.detachedFromTarget" => {
                self.forget(|it| params["sessionId"] == it.0);
                self.awaited.retain(|_, session| params["sessionId"] != *session);
            }
            "Runtime.exceptionThrown" if self.ignores_errors => {}
            "Runtime.exceptionThrown" => {
                let details = &params["exceptionDetails"];
                let line = details["lineNumber"].as_u64().unwrap_or(0) + 1;
                let script = details["url"].as_str().filter(|url| url.starts_with("http"));
                let place = script.map(|url| format!(" at {}:{line}", without_secrets(url)));
                return Err(Cause::Threw(thrown(details) + &place.unwrap_or_default()));
            }
            "Network.requestWillBeSent" => {
                let patience = match params["type"].as_str() {
                    Some("EventSource" | "Media") => Duration::ZERO,
                    Some("Script") if params["loaderId"] == "" => WORKER_SCRIPT_LIMIT,
                    _ => self.timeout,
                };
                self.requests.insert(text(&params["requestId"]), Instant::now() + patience);
            }
            "Network.responseReceived" => {
                let status = params["response"]["status"].as_u64().unwrap_or(0);
                let address = without_secrets(&text(&params["response"]["url"]));
                if params["type"] == "Document" {
                    self.statuses.insert(text(&params["requestId"]), status);
                }
                if status >= 400 && !address.ends_with("favicon.ico") {
                    self.not_found.insert(address);
                    self.requests.remove(&text(&params["requestId"]));
                }
            }
            "Network.loadingFinished" => {
                self.progress +=
                    u64::from(self.requests.remove(&text(&params["requestId"])).is_some());
            }
            "Network.loadingFailed" => _ = self.requests.remove(&text(&params["requestId"])),
            _ => {}
        }
        Ok(())
    }

    /// Drops the realms that have ended. What they held has gone with them.
    fn forget(&mut self, has_ended: impl Fn(&Realm) -> bool) {
        if self.realms.extract_if(.., |realm, _| has_ended(realm)).filter(|(_, drew)| *drew).count()
            > 0
        {
            let lost = "A frame, worker or page that drew was closed, and its draws are lost";
            self.missing.insert(lost.to_owned());
        }
    }

    /// Sends a command whose id stays in `awaited` until it is answered, or its session ends.
    pub fn ask(&mut self, session: &str, method: &str, params: Value) -> Result<u64, Cause> {
        let id = self.visit.send(session, method, params)?;
        self.awaited.insert(id, session.to_owned());
        Ok(id)
    }

    /// The reply to a command. `awaited` ends the sentence "gave up while waiting for".
    pub fn call(
        &mut self,
        session: &str,
        method: &str,
        params: Value,
        awaited: &str,
    ) -> Result<Value, Cause> {
        let id = self.ask(session, method, params)?;
        if !self.follow(self.deadline, |watch| !watch.awaited.contains_key(&id))? {
            return Err(self.timed_out(awaited));
        }
        let ended = || json!({ "error": { "message": "it has closed" } });
        Ok(self.replies.remove(&id).unwrap_or_else(ended))
    }

    /// Evaluates with DevTools' `params`, and waits for the promise if there is one.
    pub fn evaluate(
        &mut self,
        session: &str,
        mut params: Value,
        awaited: &str,
    ) -> Result<Evaluated, Cause> {
        params["awaitPromise"] = true.into();
        let mut reply = self.call(session, "Runtime.evaluate", params, awaited)?;
        Ok(match (reply["error"]["message"].as_str(), reply["result"].get("exceptionDetails")) {
            (Some(why), _) => Err(format!("`{why}`")),
            (_, Some(details)) => Err(thrown(details)),
            _ => Ok(reply["result"]["result"]["value"].take()),
        })
    }

    pub fn evaluate_in_tab(&mut self, expression: &str, awaited: &str) -> Result<Evaluated, Cause> {
        let tab = self.visit.tab().to_owned();
        self.evaluate(&tab, json!({ "expression": expression, "returnByValue": true }), awaited)
    }
}
