//! Waits until a page is ready to be recorded, and runs the user's script in it.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::watch::{Realm, Watch};
use crate::{Cause, Options};

const POLL: Duration = Duration::from_millis(50);
/// A page is quiet once nothing new has happened for this long, and for [`QUIET_TURNS`].
const QUIET: Duration = Duration::from_millis(600);
/// On a slow machine one frame can take longer than [`QUIET`], so frames are counted too.
const QUIET_TURNS: u32 = 5;
/// How long a quiet page that has not drawn is given to start.
const PATIENCE: Duration = Duration::from_secs(4);
/// How long a page that has drawn is given to go quiet.
const MOST_UNREST: Duration = Duration::from_secs(15);
/// A worker that takes longer than this to answer is at work, and the page may be waiting for it.
const WORKER_LIMIT: Duration = Duration::from_millis(250);

const HANG: &str = "the page, which does not respond";

/// Takes the steps that the options ask for.
pub(crate) fn wait(watch: &mut Watch, options: &Options) -> Result<(), Cause> {
    let Options { wait_for, run, wait, .. } = options;
    if let Some(condition) = wait_for {
        until_true(watch, condition)?;
    }
    let mut frames = 0;
    if let Some(script) = run {
        if wait_for.is_none() {
            settle(watch, None)?;
        }
        frames = watch.frames;
        run_script(watch, script)?;
    }
    match wait {
        Some(time) => {
            watch.deadline += *time;
            watch.follow(Instant::now() + *time, |_| false)?;
            turn(watch)?;
        }
        None => settle(watch, Some(frames))?,
    }
    if !watch.has_drawn() {
        return Err(Cause::NothingDrawn);
    }
    if watch.frames == frames {
        watch
            .missing
            .insert("The page drew nothing after --run, so the draws are from before it".into());
    }
    Ok(())
}

fn until_true(watch: &mut Watch, condition: &str) -> Result<(), Cause> {
    let expression = format!("(async () => Boolean(await ({condition}\n)))()");
    let mut awaited = "--wait-for to be true".to_owned();
    loop {
        // What the condition reads may not exist yet, so only bad syntax ends the wait.
        match watch.evaluate_in_tab(&expression, &awaited)? {
            Ok(value) if value == true => return Ok(()),
            Ok(_) => awaited = "--wait-for to be true".to_owned(),
            Err(thrown) if thrown.starts_with("`SyntaxError") => {
                return Err(Cause::Snippet { option: "--wait-for", thrown });
            }
            Err(thrown) => awaited = format!("--wait-for, which throws {thrown}"),
        }
        watch.follow(Instant::now() + POLL, |_| false)?;
    }
}

fn run_script(watch: &mut Watch, script: &str) -> Result<(), Cause> {
    let tab = watch.visit.tab().to_owned();
    // As in DevTools' console, it may use `await`, and a click in it counts as the user's.
    let params = json!({ "expression": script, "replMode": true, "userGesture": true });
    let evaluated = watch.evaluate(&tab, params, "--run to end")?;
    evaluated.map(drop).map_err(|thrown| Cause::Snippet { option: "--run", thrown })
}

/// Waits until the page has gone quiet. Given a count of frames, it waits longer for one past it.
fn settle(watch: &mut Watch, frames: Option<u64>) -> Result<(), Cause> {
    let (mut progress, mut quiet_since, mut turns) = (watch.progress, Instant::now(), 0);
    let mut first_drawn = None;
    loop {
        turn(watch)?;
        turns += 1;
        if watch.progress != progress || watch.is_busy() {
            (progress, quiet_since, turns) = (watch.progress, Instant::now(), 0);
        }
        let has_drawn = watch.has_drawn() && frames.is_none_or(|frames| watch.frames > frames);
        if turns >= QUIET_TURNS && quiet_since.elapsed() >= if has_drawn { QUIET } else { PATIENCE }
        {
            return Ok(());
        }
        let is_late = Instant::now() + POLL * 2 >= watch.deadline;
        if watch.has_drawn() && first_drawn.get_or_insert_with(Instant::now).elapsed() > MOST_UNREST
        {
            let unrest = "The page was still loading, working or adding draws when it was recorded";
            watch.missing.insert(unrest.to_owned());
            return Ok(());
        }
        if is_late {
            let awaited = if has_drawn { "go quiet" } else { "finish loading, and draw" };
            return Err(watch.timed_out(&format!("the page to {awaited}")));
        }
        watch.follow(Instant::now() + POLL, |_| false)?;
    }
}

/// Waits for a frame of the page, and asks each worker for an answer, which an idle one gives at once.
fn turn(watch: &mut Watch) -> Result<(), Cause> {
    let idle =
        watch.visit.sessions().iter().filter(|it| !watch.awaited.values().any(|busy| busy == *it));
    let mut asked = Vec::new();
    for session in Vec::from_iter(idle.cloned()) {
        asked.push(watch.ask(&session, "Runtime.evaluate", json!({ "expression": "0" }))?);
    }
    for Realm(session, context) in Vec::from_iter(watch.realms.keys().cloned()) {
        let params = json!({ "expression": "fp64LabRecorder.compiled()", "contextId": context });
        // A realm may end at any moment, so an error here says nothing.
        _ = watch.evaluate(&session, params, HANG)?;
    }
    _ = watch.evaluate_in_tab("fp64LabRecorder.nextFrame()", HANG)?;
    let until = watch.deadline.min(Instant::now() + WORKER_LIMIT);
    watch.follow(until, |watch| asked.iter().all(|id| !watch.awaited.contains_key(id))).map(drop)
}
