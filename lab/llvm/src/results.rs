//! Reads what the runtime printed for a batch.

use fp64_lab_kernel::{Answer, Fault};

use crate::Launch;

/// The exit status of the first `lab_lack` in `runtime.h`, and what each of them means.
const FIRST_LACK: u32 = 10;
const LACKS: [&str; 4] = [
    "a derivative that only some pixels of the quad reach",
    "a read of a texel that the shader wrote, in a format that rounds",
    "a gradient that chooses among several levels",
    "a kernel that needs this much memory",
];

/// The signal that ends a kernel at the time limit.
const ALARM: u32 = 14;

/// Each kernel's answers, or how it ended without them.
pub(crate) fn read(
    printed: &[u8],
    launches: &[&Launch],
    seconds: u64,
) -> Result<Vec<Result<Vec<Answer>, Fault>>, Fault> {
    let words: Vec<u32> = printed.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
    let mut rest = words.as_slice();
    let outcome = |launch: &&Launch| match *rest.split_off_first()? {
        0 => launch.read_answers(&mut rest).map(Ok),
        ending => Some(Err(fault(ending, seconds))),
    };
    let outcomes: Option<Vec<_>> = launches.iter().map(outcome).collect();
    let garbled = || Fault::Uncovered("the lab cannot read the kernel's results".to_owned());
    outcomes.filter(|_| rest.is_empty()).ok_or_else(garbled)
}

fn fault(ending: u32, seconds: u64) -> Fault {
    let lack = ending.checked_sub(FIRST_LACK).and_then(|index| LACKS.get(index as usize));
    let status = match (lack, ending >> 8) {
        (Some(lack), _) => return Fault::Uncovered(format!("the lab cannot run {lack}")),
        (None, ALARM) => return Fault::TimedOut(seconds),
        (None, 0) => format!("exit status: {ending}"),
        (None, signal) => format!("signal: {signal}"),
    };
    Fault::Exited { program: "kernel".to_owned(), status, stderr: String::new() }
}
