//! Opens the page that the user named: an address, or a file with its folder.

use std::fs;
use std::path::{Path, PathBuf};

use fp64_lab_page::{Host, SITE_ADDRESS, Site};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::json;

use crate::Cause;
use crate::watch::Watch;

/// The longest file that is served. DevTools takes a response in one message of at most 100 MB.
const MAX_FILE_BYTES: u64 = 64 << 20;

pub(crate) enum Page {
    Address(String),
    File { folder: PathBuf, name: String, query: String },
}

/// An address without the parts that may hold a secret: its user, password, query and fragment.
pub(crate) fn without_secrets(address: &str) -> String {
    let (scheme, rest) = address.split_once("://").unwrap_or(("", address));
    let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let host = authority.rsplit('@').next().unwrap_or_default();
    let bare =
        format!("{scheme}://{host}{}", path.split(['?', '#', ';']).next().unwrap_or_default());
    bare.trim_start_matches(SITE_ADDRESS).to_owned()
}

fn decoded(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

impl Page {
    pub fn named(text: &str) -> Result<Self, Cause> {
        let scheme =
            text.split_once("://").filter(|(scheme, _)| scheme.chars().all(char::is_alphabetic));
        let path = match scheme.map(|(scheme, rest)| (scheme.to_ascii_lowercase(), rest)) {
            Some((scheme, _)) if scheme == "http" || scheme == "https" => {
                return Ok(Self::Address(text.to_owned()));
            }
            Some((scheme, rest)) if scheme == "file" => rest,
            Some(_) => {
                let why = "only http, https and files can be captured".to_owned();
                return Err(Cause::Unopened { page: without_secrets(text), why });
            }
            None => text,
        };
        let query_start = path.find(['?', '#']).filter(|_| !Path::new(path).exists());
        let (path, query) = path.split_at(query_start.unwrap_or(path.len()));
        let path = PathBuf::from(if scheme.is_some() { decoded(path) } else { path.to_owned() });
        let path = if path.is_dir() { path.join("index.html") } else { path };
        let unopened = |why: String| Cause::Unopened { page: path.display().to_string(), why };
        let file = fs::canonicalize(&path).map_err(|why| {
            unopened(format!("{why}. An address starts with http:// or https://"))
        })?;
        let is_html =
            |end: &std::ffi::OsStr| ["html", "htm"].iter().any(|it| end.eq_ignore_ascii_case(it));
        match (file.parent(), file.file_name()) {
            (Some(folder), Some(name)) if file.extension().is_some_and(is_html) => Ok(Self::File {
                folder: folder.to_owned(),
                name: name.to_string_lossy().into_owned(),
                query: query.to_owned(),
            }),
            _ => Err(unopened("it is not an .html file".to_owned())),
        }
    }

    /// The files that the page may read. Neither `..` nor a link leads out of a file's folder.
    pub fn site(&self) -> Site {
        let Self::File { folder, .. } = self else { return Box::new(|_| None) };
        let folder = folder.clone();
        Box::new(move |path| {
            let file = fs::canonicalize(folder.join(decoded(path))).ok()?;
            let is_served = |about: fs::Metadata| about.is_file() && about.len() <= MAX_FILE_BYTES;
            (file.starts_with(&folder) && file.metadata().is_ok_and(is_served)).then_some(())?;
            fs::read(file).ok()
        })
    }

    /// Starts to load the page, and gives its name for the capture.
    pub fn open(&self, watch: &mut Watch, allowed: &[Host]) -> Result<String, Cause> {
        watch.visit.allow(allowed.iter().cloned());
        let (address, page) = match self {
            Self::File { name, query, .. } => {
                let path =
                    utf8_percent_encode(name, NON_ALPHANUMERIC).to_string().replace("%2E", ".");
                (format!("{SITE_ADDRESS}{path}{query}"), name.clone())
            }
            Self::Address(address) => {
                let (host, page) = parse(watch, address)?;
                watch.visit.allow([host]);
                (address.clone(), page)
            }
        };
        // Commands are answered in order, so after this the tab has the recorder's script.
        _ = watch.evaluate_in_tab("0", "Chromium to start")?;
        let tab = watch.visit.tab().to_owned();
        let reply =
            watch.call(&tab, "Page.navigate", json!({ "url": address }), "the page to load")?;
        let status = reply["result"]["loaderId"].as_str().and_then(|id| watch.statuses.get(id));
        let error = reply["result"]["errorText"].as_str().or(reply["error"]["message"].as_str());
        let why = match (status, error, watch.visit.last_failure()) {
            (Some(status @ 400..), ..) => format!("the server answered with status {status}"),
            (_, None, _) => return Ok(page),
            (_, _, Some(failure)) => failure,
            _ if !watch.visit.blocked().is_empty() => "it leads to another host".to_owned(),
            (_, Some(error), _) => error.to_owned(),
        };
        watch.not_found.clear();
        Err(Cause::Unopened { page, why })
    }
}

/// The host of an address, and its name. The browser parses it, so that the two cannot disagree.
fn parse(watch: &mut Watch, address: &str) -> Result<(Host, String), Cause> {
    let expression = format!(
        "(url => [`${{url.hostname}}:${{url.port || (url.protocol === 'https:' ? 443 : 80)}}`, url.href])\
         (new URL({}))",
        json!(address)
    );
    let parts = watch.evaluate_in_tab(&expression, "Chromium to start")?.unwrap_or_default();
    let host =
        parts[0].as_str().filter(|host| !host.starts_with('*')).and_then(|host| host.parse().ok());
    host.zip(parts[1].as_str().map(without_secrets)).ok_or_else(|| Cause::Unopened {
        page: without_secrets(address),
        why: "it is not a valid address".to_owned(),
    })
}
