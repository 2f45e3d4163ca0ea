//! Orders the blocks of a graph so that each loop is in one piece, and only its end jumps back.

use std::collections::BTreeSet;

/// A part of that order.
pub(crate) enum Step {
    Block(usize),
    /// A loop's header, and its steps. The first of them is the header.
    Loop(usize, Vec<Step>),
}

/// The steps of a graph that starts at block 0, or `None` if a loop has a second way in.
pub(crate) fn steps(successors: &[Vec<usize>]) -> Option<Vec<Step>> {
    let order = reverse_post_order(successors);
    let mut ranks = vec![0; successors.len()];
    order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
    // From here on a block goes by its rank in that order.
    let mut predecessors = vec![Vec::new(); order.len()];
    for (rank, &block) in order.iter().enumerate() {
        successors[block].iter().for_each(|&next| predecessors[ranks[next]].push(rank));
    }
    Graph { order: &order, predecessors }.nest((0..order.len()).collect(), None)
}

fn reverse_post_order(successors: &[Vec<usize>]) -> Vec<usize> {
    let (mut seen, mut order) = (BTreeSet::from([0]), Vec::new());
    let mut path = vec![(0, successors[0].iter())];
    while let Some((block, rest)) = path.last_mut() {
        if let Some(&next) = rest.rfind(|&&next| seen.insert(next)) {
            path.push((next, successors[next].iter()));
        } else {
            order.push(*block);
            path.pop();
        }
    }
    order.reverse();
    order
}

struct Graph<'a> {
    order: &'a [usize],
    predecessors: Vec<Vec<usize>>,
}

impl Graph<'_> {
    /// Orders the blocks of the function, or of the loop that starts at `header`.
    fn nest(&self, mut blocks: BTreeSet<usize>, header: Option<usize>) -> Option<Vec<Step>> {
        let mut steps = Vec::new();
        while let Some(first) = blocks.pop_first() {
            if Some(first) == header || self.latches(first).next().is_none() {
                steps.push(Step::Block(self.order[first]));
            } else {
                let body = self.body(first)?;
                blocks.retain(|block| !body.contains(block));
                steps.push(Step::Loop(self.order[first], self.nest(body, Some(first))?));
            }
        }
        Some(steps)
    }

    /// The blocks that jump back to `header`.
    fn latches(&self, header: usize) -> impl Iterator<Item = usize> {
        self.predecessors[header].iter().copied().filter(move |&from| from >= header)
    }

    /// A header, and every block that can jump back to it without passing it first.
    fn body(&self, header: usize) -> Option<BTreeSet<usize>> {
        let mut body = BTreeSet::from([header]);
        let mut waiting: Vec<usize> = self.latches(header).collect();
        while let Some(block) = waiting.pop() {
            if block < header {
                return None;
            }
            if body.insert(block) {
                waiting.extend(&self.predecessors[block]);
            }
        }
        Some(body)
    }
}
