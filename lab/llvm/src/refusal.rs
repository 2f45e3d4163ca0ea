//! Tells MSL that is invalid from MSL that the stand-in cannot compile.

use std::sync::LazyLock;

use fp64_lab_kernel::Fault;
use regex::Regex;

use crate::coverage;

/// How the stand-in's own assertions start. Each is of a rule in Metal's specification.
const ASSERTION: &str = "invalid MSL: ";

/// clang's errors that Metal's compiler must give too, whatever its library holds.
const INVALID: [&str; 7] = [
    "expected unqualified-id",
    "expected ';'",
    ASSERTION,
    "be narrowed",
    "__builtin_bit_cast source size",
    "duplicate case value",
    "cannot jump from",
];

/// The same, but only for naga's MSL. It qualifies each of Metal's names, and has no syntax that
/// C++ lacks.
const INVALID_FROM_NAGA: [&str; 8] = [
    "use of undeclared identifier",
    "redefinition of",
    "called object type",
    "must use 'struct' tag",
    "excess elements in",
    "too many initializers",
    "non-void function",
    "expected expression",
];

/// The names that Metal declares outside its namespace, which the stand-in may lack.
const GLOBAL_NAMES: &str =
    r"identifier '((packed_)?(u?(char|short|int|long)|half|b?float|bool)[0-9x]*|\w+_t|[A-Z0-9_]+)'";

/// The parts of a message that depend on a kernel's place in its batch.
const PLACE: &str = r"\(anonymous namespace\)::|\bkernel[0-9]+::|^[\w./:]+ (fatal )?error: ";

/// How `unit.rs` names a kernel's lines.
const FILE: &str = r"kernel([0-9]+)\.(metal|cpp)";

static PATTERNS: LazyLock<Option<[Regex; 3]>> = LazyLock::new(|| {
    let [names, place, file] =
        [GLOBAL_NAMES, PLACE, FILE].map(|text| Regex::new(&format!("(?-u:{text})")).ok());
    Some([names?, place?, file?])
});

/// The number of the kernel that clang's log of its first error points to.
pub(crate) fn culprit(log: &str) -> Option<usize> {
    let [_, _, file] = PATTERNS.as_ref()?;
    file.captures(log)?.get(1)?.as_str().parse().ok()
}

/// The fault that clang's refusal of `msl` stands for. If it is unclear, the lab takes the blame.
pub(crate) fn classify(fault: Fault, msl: &str) -> Fault {
    let (Fault::Exited { stderr, .. }, Some([names, place, _])) = (&fault, PATTERNS.as_ref())
    else {
        return fault;
    };
    let Some(line) = stderr.lines().find(|line| line.contains(" error: ")) else { return fault };
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| line.contains(phrase));
    let is_nagas = !coverage::opens_namespace(msl) && line.contains(".metal:");
    let message = place.replace_all(line, "");
    if says(&INVALID) || is_nagas && says(&INVALID_FROM_NAGA) && !names.is_match(line) {
        let rule = message.split_once(ASSERTION).map_or(&*message, |(_, rule)| rule);
        return Fault::Failed(format!("clang refuses the MSL: {}", rule.trim_end_matches('"')));
    }
    Fault::Uncovered(format!("the stand-in for metal_stdlib cannot compile the MSL: {message}"))
}
