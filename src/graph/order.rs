//! The edges of a graph, and an order of its nodes that they all follow.

use std::collections::{BTreeSet, HashMap};

use crate::{Device, Error, Result};

/// A node's place in that order. Ranks need not be consecutive.
pub(super) type Rank = i64;

/// There is never a cycle, and every edge leads to a higher rank.
#[derive(Default)]
pub(super) struct Order {
    /// For each node, those that it comes right after.
    pub before: Vec<BTreeSet<usize>>,
    pub after: Vec<BTreeSet<usize>>,
    pub ranks: Vec<Rank>,
    /// No node has a rank outside these two.
    lowest: Rank,
    highest: Rank,
}

/// The nodes in groups, each of which needs only the groups before it.
pub(super) struct Levels {
    /// Each node, after its level.
    nodes: Vec<(usize, usize)>,
}

impl Levels {
    pub fn groups(&self) -> impl Iterator<Item = &[(usize, usize)]> {
        self.nodes.chunk_by(|a, b| a.0 == b.0)
    }

    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.nodes.iter().map(|&(_, node)| node)
    }
}

/// An empty vector with room for a value for each node, or an error if memory is short.
pub(super) fn room_for<T>(nodes: usize) -> Result<Vec<T>> {
    let mut room = Vec::new();
    grow(&mut room, nodes).map(|()| room)
}

/// Makes room for that many more values, or gives an error if memory is short.
pub(super) fn grow<T>(values: &mut Vec<T>, more: usize) -> Result<()> {
    values
        .try_reserve(more)
        .map_err(|_| Error::out_of_memory(values.len() + more, size_of::<T>(), Device::cpu()))
}

/// A search along the edges, one edge at a time.
struct Walk<'a> {
    edges: &'a [BTreeSet<usize>],
    /// Each node that it has reached, with the one that it came from.
    parents: HashMap<usize, usize>,
    open: Vec<(usize, std::collections::btree_set::Iter<'a, usize>)>,
}

impl<'a> Walk<'a> {
    fn new(edges: &'a [BTreeSet<usize>], start: usize) -> Self {
        Self { edges, parents: HashMap::from([(start, start)]), open: vec![(start, edges[start].iter())] }
    }

    /// Says whether it has ended.
    fn step(&mut self) -> bool {
        let Some((node, edges)) = self.open.last_mut() else { return true };
        match edges.next() {
            None => _ = self.open.pop(),
            Some(&next) if !self.parents.contains_key(&next) => {
                self.parents.insert(next, *node);
                self.open.push((next, self.edges[next].iter()));
            }
            Some(_) => {}
        }
        false
    }

    /// The way back from a node that it has reached, to where it started.
    fn way_from(&self, node: usize) -> Vec<usize> {
        std::iter::successors(Some(node), |node| Some(self.parents[node]).filter(|parent| parent != node))
            .collect()
    }
}

impl Order {
    /// Makes sure that `add_node` has the memory.
    pub fn reserve(&mut self) -> Result<()> {
        grow(&mut self.before, 1).and(grow(&mut self.after, 1)).and(grow(&mut self.ranks, 1))
    }

    pub fn add_node(&mut self) {
        self.before.push(BTreeSet::new());
        self.after.push(BTreeSet::new());
        self.highest += 1;
        self.ranks.push(self.highest);
    }

    /// Removes the nodes from that one on, which come before no earlier one.
    pub fn truncate(&mut self, nodes: usize) {
        for (node, before) in (nodes..).zip(self.before.split_off(nodes)) {
            before.into_iter().for_each(|earlier| _ = self.after[earlier].remove(&node));
        }
        self.after.truncate(nodes);
        self.ranks.truncate(nodes);
    }

    /// Ranks `from` below `to`, and gives each node that has moved with its old rank. If there is a path from `to` to
    /// `from`, it changes nothing and gives the nodes of that.
    ///
    /// Either all that leads to `from` moves to the front, or all that follows `to` to the back. Both are searched
    /// for in turns, so the cost is that of the smaller.
    pub fn rank(&mut self, from: usize, to: usize) -> Result<Vec<(usize, Rank)>, Vec<usize>> {
        if self.ranks[from] < self.ranks[to] {
            return Ok(Vec::new());
        }
        let (mut earlier, mut later) = (Walk::new(&self.before, from), Walk::new(&self.after, to));
        let (moving, to_front) = loop {
            if earlier.parents.contains_key(&to) {
                return Err(earlier.way_from(to));
            } else if earlier.step() {
                break (earlier, true);
            } else if later.step() && !later.parents.contains_key(&from) {
                break (later, false);
            }
        };
        let mut moved: Vec<_> = moving.parents.into_keys().map(|node| (node, self.ranks[node])).collect();
        moved.sort_unstable_by_key(|&(_, rank)| rank);
        let count = moved.len() as Rank;
        let first = if to_front { self.lowest - count } else { self.highest + 1 };
        moved.iter().zip(first..).for_each(|(&(node, _), rank)| self.ranks[node] = rank);
        (self.lowest, self.highest) = (self.lowest.min(first), self.highest.max(first + count - 1));
        Ok(moved)
    }

    /// `from` is ranked below `to`.
    pub fn add_edge(&mut self, from: usize, to: usize) {
        debug_assert!(self.ranks[from] < self.ranks[to]);
        self.before[to].insert(from);
        self.after[from].insert(to);
    }

    /// The nodes by rank.
    pub fn sorted(&self) -> Result<Vec<usize>> {
        let mut nodes = room_for(self.ranks.len())?;
        nodes.extend(0..self.ranks.len());
        nodes.sort_unstable_by_key(|&node| self.ranks[node]);
        Ok(nodes)
    }

    pub fn levels(&self) -> Result<Levels> {
        let mut nodes = room_for(self.ranks.len())?;
        nodes.extend((0..self.ranks.len()).map(|node| (0, node)));
        for node in self.sorted()? {
            nodes[node].0 = self.before[node].iter().map(|&earlier| nodes[earlier].0 + 1).max().unwrap_or(0);
        }
        nodes.sort_unstable();
        Ok(Levels { nodes })
    }
}
