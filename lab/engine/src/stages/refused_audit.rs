//! What stands for an audit that could not be made.

use fp64_lab_audit::{Audit, Finding, Function, Rule, Verdict};

/// The audit of functions that are past the audit's limits. It proves nothing, and can be accepted.
pub(super) fn refused(names: impl IntoIterator<Item = impl ToString>, refusal: &str) -> Audit {
    let verdict = Verdict::Unknown;
    let names = names.into_iter().map(|name| name.to_string());
    let functions: Vec<_> = names.map(|name| Function { name, verdict }).collect();
    let message = format!("no audit is possible, since {refusal}");
    let finding = functions.first().map(|function| Finding {
        location: None,
        function: function.name.clone(),
        rule: Rule::Unfollowed,
        verdict,
        drawn: message.clone(),
        message,
        witness: None,
        cause: None,
    });
    Audit { verdict, functions, findings: Vec::from_iter(finding), assumptions: Vec::new() }
}
