//! Finds the accesses to shared memory that no barrier orders.

use rustc_hash::FxHashMap;

use crate::ir::{Binary, Sharing};

/// Stands for every stretch between barriers, where workgroups contend: nothing orders those.
const ALWAYS: u32 = u32::MAX;

/// How a scalar is used.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    AtomicRead,
    /// With the family of changes that it commutes with, if there is one.
    AtomicWrite(Option<Family>),
}

/// Atomic changes that leave the same value in any order.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Combining(Binary),
    Storing(u64),
}

/// What an access meets, from the least to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conflict {
    None,
    /// Another atomic, so that what either reads depends on their order.
    Contended,
    /// Atomics that do not commute, so that what they leave depends on their order too.
    Scrambled,
    /// Another write, and no read.
    Overwrite,
    Race,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Who {
    #[default]
    Nobody,
    One(u32),
    Several,
}

/// The invocations, or the workgroups, that have used a scalar.
#[derive(Clone, Copy, Default)]
struct Users {
    readers: Who,
    writers: Who,
    atomic_readers: Who,
    atomic_writers: Who,
    /// The family of all the atomic writes.
    family: Option<Family>,
}

impl Users {
    fn add(&mut self, user: u32, access: Access) -> Conflict {
        if let Access::AtomicWrite(family) = access {
            let is_kept = self.atomic_writers == Who::Nobody || self.family == family;
            self.family = family.filter(|_| is_kept);
        }
        let who = match access {
            Access::Read => &mut self.readers,
            Access::Write => &mut self.writers,
            Access::AtomicRead => &mut self.atomic_readers,
            Access::AtomicWrite(_) => &mut self.atomic_writers,
        };
        let is_other = |who| who != Who::Nobody && who != Who::One(user);
        *who = if is_other(*who) { Who::Several } else { Who::One(user) };
        let [read, written, loaded, changed] =
            [self.readers, self.writers, self.atomic_readers, self.atomic_writers].map(is_other);
        match access {
            Access::Read if written || changed => Conflict::Race,
            Access::Write if read || loaded || changed => Conflict::Race,
            Access::Write if written => Conflict::Overwrite,
            Access::AtomicRead | Access::AtomicWrite(_) if written => Conflict::Race,
            Access::AtomicWrite(_) if read => Conflict::Race,
            Access::AtomicWrite(_) if changed && self.family.is_none() => Conflict::Scrambled,
            Access::AtomicWrite(_) if changed || loaded => Conflict::Contended,
            Access::AtomicRead if changed => Conflict::Contended,
            _ => Conflict::None,
        }
    }
}

#[derive(Default)]
struct Record {
    workgroups: Users,
    /// Those of the current workgroup, since the barrier that began `stretch`.
    invocations: Users,
    stretch: u32,
}

/// The conflicts between atomics that earlier runs found, by memory, address and stretch.
///
/// The first atomic on a word cannot know that others will follow, so a case is run until this
/// stops growing.
pub type Contention = FxHashMap<(usize, u32, u32), Conflict>;

#[derive(Default)]
pub struct Races {
    records: FxHashMap<(usize, u32), Record>,
    workgroup: u32,
    /// For each kind of memory, a count of the barriers and workgroups so far.
    stretches: [u32; Sharing::COUNT],
    /// What the next barrier that waits will order, besides its own.
    pending: [bool; Sharing::COUNT],
    pub contention: Contention,
}

impl Races {
    pub fn start_group(&mut self) {
        self.workgroup += 1;
        self.barrier(true, [true; Sharing::COUNT]);
    }

    pub fn barrier(&mut self, waits: bool, orders: [bool; Sharing::COUNT]) {
        for ((pending, stretch), is_ordered) in
            self.pending.iter_mut().zip(&mut self.stretches).zip(orders)
        {
            *pending |= is_ordered;
            if waits && std::mem::take(pending) {
                *stretch += 1;
            }
        }
    }

    /// Notes a lane's access to the scalar at an address, and gives the worst that it meets.
    pub fn note(
        &mut self,
        memory: usize,
        sharing: Sharing,
        at: u32,
        lane: usize,
        access: Access,
    ) -> Conflict {
        let stretch = self.stretches[sharing as usize];
        let record = self.records.entry((memory, at)).or_default();
        if std::mem::replace(&mut record.stretch, stretch) != stretch {
            record.invocations = Users::default();
        }
        let within = record.invocations.add(lane as u32, access);
        let between = match sharing {
            Sharing::Workgroup => Conflict::None,
            Sharing::Buffer | Sharing::Image => record.workgroups.add(self.workgroup, access),
        };
        if matches!(access, Access::Read | Access::Write) {
            return within.max(between);
        }
        let [within, between] = [(stretch, within), (ALWAYS, between)].map(|(stretch, found)| {
            let key = (memory, at, stretch);
            let worst = self.contention.get(&key).map_or(found, |&earlier| earlier.max(found));
            if worst != Conflict::None {
                self.contention.insert(key, worst);
            }
            worst
        });
        within.max(between)
    }
}
