//! The one count of judged cases, which keeps the worst of them as samples.

use crate::{Judgement, Unjudged};

const MAX_BITS: f64 = 53.0;

/// Counts the verdicts of any oracle. `T` is whatever the oracle needs to describe a case later.
pub struct Tally<T> {
    judged: usize,
    failed: usize,
    /// The rank of the greatest error, which need not be a failure's.
    least_accurate: Rank,
    /// The worst cases so far, worst first. Of two that are as bad, the earlier comes first.
    worst: Vec<(Rank, T)>,
    most_kept: usize,
}

impl<T> Tally<T> {
    /// An empty tally that keeps at most so many cases.
    pub fn keeping(most_kept: usize) -> Self {
        Self { judged: 0, failed: 0, least_accurate: Rank::BEST, worst: Vec::new(), most_kept }
    }

    /// Records a case that is simply right or wrong. Only a wrong one can become a sample.
    #[inline]
    pub fn check(&mut self, case: T, passed: bool) {
        self.judged += 1;
        if !passed {
            self.failed += 1;
            self.offer(Rank::new(true, 0.0), case);
        }
    }

    /// Records a case with its relative error. The worst become samples, even if all pass.
    pub fn grade(&mut self, case: T, passed: bool, relative_error: f64) {
        let rank = Rank::new(!passed, relative_error);
        self.count(&[rank]);
        self.offer(rank, case);
    }

    /// The counts, and a description of each case that was kept.
    pub fn judgement<S>(&self, describe: impl Fn(&T) -> S) -> Judgement<S> {
        Judgement {
            judged: self.judged,
            failed: self.failed,
            unjudged: Unjudged::default(),
            bits: if self.judged == 0 { 0.0 } else { self.least_accurate.bits() },
            worst: self.worst.iter().map(|(_, case)| describe(case)).collect(),
        }
    }

    /// Counts the cases that are decided, in a vector loop.
    #[inline(always)]
    pub(crate) fn count(&mut self, ranks: &[Rank]) {
        let (mut judged, mut failed, mut least_accurate) = (0, 0, self.least_accurate.0);
        for &rank in ranks {
            let decided = rank != Rank::UNDECIDED;
            let rank = if decided { rank } else { Rank::BEST };
            judged += usize::from(decided);
            failed += usize::from(rank.failed());
            least_accurate = least_accurate.max(rank.if_passed().0);
        }
        self.judged += judged;
        self.failed += failed;
        self.least_accurate = Rank(least_accurate);
    }

    /// The least rank that earns a place among the samples.
    pub(crate) fn bar(&self) -> Rank {
        let last = self.worst.last().filter(|_| self.worst.len() == self.most_kept);
        last.map_or(Rank::BEST, |(rank, _)| Rank(rank.0 + 1))
    }

    /// Keeps a case that has been counted, if it is among the worst.
    pub(crate) fn offer(&mut self, rank: Rank, case: T) {
        let place = self.worst.partition_point(|(other, _)| *other >= rank);
        self.worst.insert(place, (rank, case));
        self.worst.truncate(self.most_kept);
    }
}

/// Orders cases from best to worst: every pass before any failure, then by relative error.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(u64);

impl Rank {
    const BEST: Self = Self(0);
    /// Stands for a case that must be examined on its own.
    pub(crate) const UNDECIDED: Self = Self(u64::MAX);

    #[inline]
    pub(crate) fn new(failed: bool, relative_error: f64) -> Self {
        Self(u64::from(failed) << 63 | relative_error.to_bits())
    }

    #[inline]
    fn failed(self) -> bool {
        self.0 >> 63 == 1
    }

    #[inline]
    fn if_passed(self) -> Self {
        Self(self.0 << 1 >> 1)
    }

    /// Bits kept.
    pub(crate) fn bits(self) -> f64 {
        let relative_error = f64::from_bits(self.if_passed().0);
        if relative_error < 1.0 { (-relative_error.log2()).min(MAX_BITS) } else { 0.0 }
    }
}
