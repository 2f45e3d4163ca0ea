//! Lends running programs to threads, and bounds how many are alive.

use std::num::NonZeroUsize;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// Members that start on demand, and end with the pool.
pub struct Pool<Member> {
    capacity: NonZeroUsize,
    state: Mutex<State<Member>>,
    freed: Condvar,
}

struct State<Member> {
    idle: Vec<Member>,
    busy: usize,
}

/// One of a pool's places, which is freed even if its holder panics.
struct Place<'a, Member>(&'a Pool<Member>);

impl<Member> Pool<Member> {
    /// An empty pool, in which at most `capacity` members are ever alive.
    pub fn new(capacity: NonZeroUsize) -> Self {
        let state = Mutex::new(State { idle: Vec::new(), busy: 0 });
        Self { capacity, state, freed: Condvar::new() }
    }

    /// Does `work` with an idle member, or with one from `start`, once there is room.
    ///
    /// A member whose work fails is dropped, so the next caller gets a new one.
    pub fn lend<Answer, Error>(
        &self,
        start: impl FnOnce() -> Result<Member, Error>,
        work: impl FnOnce(&mut Member) -> Result<Answer, Error>,
    ) -> Result<Answer, Error> {
        let waited = self.freed.wait_while(self.state(), |state| state.busy >= self.capacity.get());
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        state.busy += 1;
        let idle = state.idle.pop();
        drop(state);
        // Locals drop in reverse order, so a failed member ends before another can take its place.
        let _place = Place(self);
        let mut member = idle.map_or_else(start, Ok)?;
        let answer = work(&mut member)?;
        self.state().idle.push(member);
        Ok(answer)
    }

    fn state(&self) -> MutexGuard<'_, State<Member>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<Member> Drop for Place<'_, Member> {
    fn drop(&mut self) {
        self.0.state().busy -= 1;
        self.0.freed.notify_one();
    }
}
