//! A tab on someone else's page, with a script in each of its frames and workers.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use fp64_lab_kernel::Fault;
use serde_json::{Value, json};

use super::devtools::{SITE_ADDRESS, Site};
use super::launch::PROXY_NAME;
use super::proxy::Proxy;
use super::{Browser, Driver, Host};

/// What is put into a page before any of its own code runs.
pub struct Injection {
    /// The script.
    pub script: String,
    /// A global function that the script can call with a string, which arrives as the event
    /// `Runtime.bindingCalled`.
    pub binding: &'static str,
}

/// A headless Chromium with one tab, which reaches only allowed hosts. Dropping it ends the browser.
pub struct Visit {
    browser: Browser,
    proxy: Proxy,
    injection: Injection,
    tab: String,
    sessions: BTreeSet<String>,
    /// The sessions of the dedicated workers that have not run their first line.
    starting: BTreeSet<String>,
}

impl Visit {
    /// Starts a browser on an empty tab of a width and a height. No host is allowed yet.
    pub fn start(
        program: &Path,
        driver: Driver,
        [width, height]: [u32; 2],
        site: Site,
        injection: Injection,
    ) -> Result<Self, Fault> {
        let proxy = Proxy::start().map_err(Fault::failed)?;
        let mut browser = Browser::start(program, driver.flags(), site)?;
        // Only this context gets the proxy. Chromium's own traffic has no way out at all.
        let context = json!({
            "proxyServer": format!("socks5://{PROXY_NAME}:{}", proxy.address.port()),
            "proxyBypassList": "<-loopback>",
        });
        let context = &browser.command("Target.createBrowserContext", context)?["browserContextId"];
        let no_downloads = json!({ "behavior": "deny", "browserContextId": context });
        browser.command("Browser.setDownloadBehavior", no_downloads)?;
        let blank = json!({ "url": "about:blank", "browserContextId": context });
        let target = &browser.command("Target.createTarget", blank)?["targetId"];
        let attach = json!({ "targetId": target, "flatten": true });
        let tab = browser.command("Target.attachToTarget", attach)?;
        let tab = tab["sessionId"].as_str().unwrap_or_default().to_owned();
        let mut visit = Self {
            browser,
            proxy,
            injection,
            tab: tab.clone(),
            sessions: BTreeSet::new(),
            starting: BTreeSet::new(),
        };
        visit.adopt(&tab, true)?;
        let screen =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        visit.send(&tab, "Emulation.setDeviceMetricsOverride", screen)?;
        Ok(visit)
    }

    /// Lets the page reach some hosts.
    pub fn allow(&self, hosts: impl IntoIterator<Item = Host>) {
        self.proxy.traffic().allowed.extend(hosts);
    }

    /// The hosts that the page has been refused.
    pub fn blocked(&self) -> Vec<Host> {
        // Chromium connects ahead of need, even to the site that it gets over the pipe.
        let is_site = |host: &&Host| {
            SITE_ADDRESS.strip_prefix("https://") == Some(&format!("{}/", host.name))
        };
        self.proxy.traffic().blocked.iter().filter(|host| !is_site(host)).cloned().collect()
    }

    /// The last allowed host that did not answer, and why.
    pub fn last_failure(&self) -> Option<String> {
        self.proxy.traffic().failure.clone()
    }

    /// The DevTools session of the tab.
    pub fn tab(&self) -> &str {
        &self.tab
    }

    /// The sessions of the tab, its running workers and those of its frames that have their own process.
    pub fn sessions(&self) -> &BTreeSet<String> {
        &self.sessions
    }

    /// Whether a worker is still loading its script.
    pub fn is_starting_a_worker(&self) -> bool {
        !self.starting.is_empty()
    }

    /// Sends a DevTools command to a session, and gives the id that its reply will have.
    pub fn send(&mut self, session: &str, method: &str, params: Value) -> Result<u64, Fault> {
        self.browser.send_to(Some(session), method, params)
    }

    /// The next reply or event of any session, unless the deadline comes first.
    pub fn next_message(&mut self, deadline: Instant) -> Result<Option<Value>, Fault> {
        let Some(message) = self.browser.next_message(deadline)? else { return Ok(None) };
        let params = &message["params"];
        let session = message["sessionId"].as_str().unwrap_or_default();
        let child = params["sessionId"].as_str().unwrap_or_default();
        match message["method"].as_str() {
            Some("Target.attachedToTarget") => {
                let kind = params["targetInfo"]["type"].as_str();
                self.starting.extend((kind == Some("worker")).then(|| child.to_owned()));
                self.adopt(child, matches!(kind, Some("page" | "iframe")))?;
            }
            Some("Target.detachedFromTarget") => {
                self.sessions.remove(child);
                self.starting.remove(child);
            }
            Some("Debugger.paused") if self.sessions.insert(session.to_owned()) => {
                self.starting.remove(session);
                let script = json!({ "expression": self.injection.script });
                self.send(session, "Runtime.evaluate", script)?;
                self.send(session, "Debugger.disable", json!({}))?;
            }
            Some("Page.javascriptDialogOpening") => {
                self.send(session, "Page.handleJavaScriptDialog", json!({ "accept": true }))?;
            }
            Some("Inspector.targetCrashed") if session == self.tab => {
                return Err(Fault::failed("Chromium's tab crashed"));
            }
            _ => {}
        }
        Ok(Some(message))
    }

    /// Prepares a session, which is waiting before its first line, and lets it go on.
    fn adopt(&mut self, session: &str, is_document: bool) -> Result<(), Fault> {
        let Injection { script, binding } = &self.injection;
        let children =
            json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true });
        let mut commands = vec![
            ("Runtime.enable", json!({})),
            ("Runtime.addBinding", json!({ "name": binding })),
            // Without room for bodies, Chromium keeps no copy of each response.
            ("Network.enable", json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0 })),
            ("Target.setAutoAttach", children),
        ];
        if is_document {
            self.sessions.insert(session.to_owned());
            commands.extend([
                ("Inspector.enable", json!({})),
                ("Page.enable", json!({})),
                ("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script })),
            ]);
        } else {
            // A worker gets most of its globals only once its script has loaded.
            let first_line = json!({ "instrumentation": "beforeScriptExecution" });
            commands.extend([
                ("Debugger.enable", json!({})),
                ("Debugger.setInstrumentationBreakpoint", first_line),
            ]);
        }
        commands.push(("Runtime.runIfWaitingForDebugger", json!({})));
        commands
            .into_iter()
            .try_for_each(|(method, params)| self.send(session, method, params).map(drop))
    }
}
