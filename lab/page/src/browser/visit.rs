//! A tab on someone else's page, with a script in each of its frames and workers.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use fp64_lab_kernel::Fault;
use serde_json::{Value, json};

use super::devtools::Site;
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
        let mut visit =
            Self { browser, proxy, injection, tab: tab.clone(), sessions: BTreeSet::new() };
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
        self.proxy.traffic().blocked.iter().cloned().collect()
    }

    /// The last allowed host that did not answer, and why.
    pub fn last_failure(&self) -> Option<String> {
        self.proxy.traffic().failure.clone()
    }

    /// The DevTools session of the tab.
    pub fn tab(&self) -> &str {
        &self.tab
    }

    /// The sessions of the tab, its workers and those of its frames that have their own process.
    pub fn sessions(&self) -> &BTreeSet<String> {
        &self.sessions
    }

    /// Sends a DevTools command to a session, and gives the id that its reply will have.
    pub fn send(&mut self, session: &str, method: &str, params: Value) -> Result<u64, Fault> {
        self.browser.send_to(Some(session), method, params)
    }

    /// The next reply or event of any session, unless the deadline comes first.
    pub fn next_message(&mut self, deadline: Instant) -> Result<Option<Value>, Fault> {
        let Some(message) = self.browser.next_message(deadline)? else { return Ok(None) };
        let params = &message["params"];
        let child = params["sessionId"].as_str().unwrap_or_default();
        match message["method"].as_str() {
            Some("Target.attachedToTarget") => {
                let kind = params["targetInfo"]["type"].as_str();
                self.adopt(child, matches!(kind, Some("page" | "iframe")))?;
            }
            Some("Target.detachedFromTarget") => _ = self.sessions.remove(child),
            Some("Page.javascriptDialogOpening") => {
                let session = message["sessionId"].as_str().unwrap_or_default();
                self.send(session, "Page.handleJavaScriptDialog", json!({ "accept": true }))?;
            }
            Some("Inspector.targetCrashed") if message["sessionId"] == self.tab => {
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
            commands.extend([
                ("Inspector.enable", json!({})),
                ("Page.enable", json!({})),
                ("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script })),
            ]);
        } else {
            commands.push(("Runtime.evaluate", json!({ "expression": script })));
        }
        commands.push(("Runtime.runIfWaitingForDebugger", json!({})));
        self.sessions.insert(session.to_owned());
        commands
            .into_iter()
            .try_for_each(|(method, params)| self.send(session, method, params).map(drop))
    }
}
