//! Opens the files of one link, within its limits, and keeps what they share.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::search::Search;
use super::{Module, Syntax};
use crate::{Defines, Diagnostic, MAX_BYTES, Source, read_text};

/// How deep Vello's imports, and WESL's imports of imports, may nest.
pub(super) const MAX_DEPTH: usize = 64;
const MAX_MODULES: usize = 2048;

pub(super) struct Files {
    pub(super) search: Search,
    pub(super) defines: Defines,
    /// The names that any condition or substitution uses.
    pub(super) tested: BTreeSet<String>,
    /// Every file that has been opened, the first one first.
    pub(super) modules: Vec<Module>,
    /// Those that Vello's imports have put in the module that is being read.
    pub(super) spliced: HashSet<PathBuf>,
    pub(super) bytes: usize,
}

/// What tells whether two paths are one file.
pub(super) fn identity(file: &Path) -> PathBuf {
    file.canonicalize().unwrap_or_else(|_| file.to_owned())
}

impl Files {
    /// An imported file as it is written. `site` is what names it.
    pub(super) fn open(&mut self, file: &Path, site: &Source) -> Result<Source, Diagnostic> {
        let text = read_text(file).map_err(|why| site.error(why.message))?;
        self.bytes += text.len();
        if self.bytes > MAX_BYTES {
            return Err(site.error(super::too_long()));
        }
        if self.modules.len() >= MAX_MODULES {
            return Err(site.error(format!("imports pass the limit of {MAX_MODULES} files")));
        }
        Ok(Source::imported(file, text))
    }

    /// The text of Vello's `#import name`, unless it is in place already or is naga_oil's module.
    pub(super) fn open_spliced(
        &mut self,
        name: &str,
        site: &Source,
    ) -> Result<Option<Source>, Diagnostic> {
        let file = match self.search.named(name).map_err(|why| site.error(why.to_string()))? {
            Some(file) if self.spliced.insert(identity(&file)) => file,
            Some(_) => return Ok(None),
            None if self.search.is_declared(name) => return Ok(None),
            None => {
                let advice = self.search.advice(name);
                return Err(site.error(format!("there is no {name}.wgsl {advice}")));
            }
        };
        let written = self.open(&file, site)?;
        self.modules.push(Module { file, syntax: Syntax::Vello, path: Some(name.to_owned()) });
        Ok(Some(written))
    }
}
