//! Counts the instructions in LLVM's assembly language, which DXC's DXIL is too.

use fp64_lab_kernel::Fault;

/// The instructions in the bodies of all the functions of a module.
pub fn count_instructions(assembly: &str) -> Result<u64, Fault> {
    let (mut count, mut is_in_body) = (0, false);
    for line in assembly.lines() {
        is_in_body = line.starts_with("define ") || (is_in_body && !line.starts_with('}'));
        // A label has no indent. The cases of a `switch` have a deeper one, and then a bracket.
        let statement = line.strip_prefix("  ").filter(|it| !it.starts_with([' ', ']', ';']));
        count += u64::from(is_in_body && statement.is_some_and(|it| !it.is_empty()));
    }
    match count {
        0 => Err(Fault::Uncovered("the lab finds no function in the compiler's output".to_owned())),
        _ => Ok(count),
    }
}
