//! The edges of a graph, and an order of its nodes that they all follow.

use std::collections::{BTreeSet, HashMap};

use crate::{Device, Error, Result};

/// A node's place in that order: a label, and the node, which breaks ties.
pub(super) type Rank = (i128, usize);

/// The distance between fresh labels, which leaves room for others between them. Labels would overflow only after
/// 2^47 changes.
const GAP: i128 = 1 << 80;

/// There is never a cycle, and every edge leads to a higher rank.
#[derive(Default)]
pub(super) struct Order {
    /// For each node, those that it comes right after.
    pub before: Vec<BTreeSet<usize>>,
    pub after: Vec<BTreeSet<usize>>,
    pub ranks: Vec<Rank>,
    /// No node has a higher label.
    highest: i128,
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

/// A search along the edges, one edge at a time, that goes no further than the rank of its goal.
struct Walk<'a> {
    order: &'a Order,
    edges: &'a [BTreeSet<usize>],
    /// 1 if the edges lead to higher ranks, and -1 if to lower ones.
    sign: i128,
    goal: Rank,
    /// The distance from the goal's label to the nearest one beyond it that an edge has led to.
    room: i128,
    /// Each node that it has reached, with the one that it came from.
    parents: HashMap<usize, usize>,
    open: Vec<(usize, std::collections::btree_set::Iter<'a, usize>)>,
}

impl<'a> Walk<'a> {
    fn new(order: &'a Order, forwards: bool, start: usize, goal: usize) -> Self {
        let (edges, sign) = if forwards { (&order.after, 1) } else { (&order.before, -1) };
        let (parents, open) = (HashMap::from([(start, start)]), vec![(start, edges[start].iter())]);
        Self { order, edges, sign, goal: order.ranks[goal], room: GAP, parents, open }
    }

    /// Says whether it has ended.
    fn step(&mut self) -> bool {
        let Some((node, edges)) = self.open.last_mut() else { return true };
        match edges.next() {
            None => _ = self.open.pop(),
            Some(&next) if self.order.ranks[next].cmp(&self.goal) as i128 == self.sign => {
                self.room = self.room.min((self.order.ranks[next].0 - self.goal.0).abs());
            }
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
        self.highest += GAP;
        self.ranks.push((self.highest, self.ranks.len()));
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
    /// Of the nodes that are ranked between the two, either those that lead to `from` move to just below `to`, or
    /// those that follow `to` to just above `from`. Both are searched for in turns, so the cost is that of the fewer.
    pub fn rank(&mut self, from: usize, to: usize) -> Result<Vec<(usize, Rank)>, Vec<usize>> {
        if self.ranks[from] < self.ranks[to] {
            return Ok(Vec::new());
        }
        let (mut earlier, mut later) = (Walk::new(self, false, from, to), Walk::new(self, true, to, from));
        let Walk { sign, goal, room, parents, .. } = loop {
            if earlier.parents.contains_key(&to) {
                return Err(earlier.way_from(to));
            } else if earlier.step() {
                break earlier;
            } else if later.step() && !later.parents.contains_key(&from) {
                break later;
            }
        };
        let step = room / (parents.len() as i128 + 1);
        if step == 0 {
            let moved = self.ranks.iter().copied().enumerate().collect();
            self.spread();
            return self.rank(from, to).map(|_| moved);
        }
        let mut moved: Vec<_> = parents.into_keys().map(|node| (node, self.ranks[node])).collect();
        moved.sort_unstable_by_key(|&(_, rank)| rank);
        let below = goal.0.min(goal.0 + sign * room);
        moved.iter().zip(1..).for_each(|(&(node, _), place)| self.ranks[node].0 = below + place * step);
        self.highest = self.highest.max(below + room);
        Ok(moved)
    }

    /// Gives the nodes fresh labels in the same order.
    fn spread(&mut self) {
        let mut ranks = self.ranks.clone();
        ranks.sort_unstable();
        self.highest = 0;
        for (_, node) in ranks {
            self.highest += GAP;
            self.ranks[node].0 = self.highest;
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_keep_leading_upwards_when_the_labels_run_out() {
        let mut order = Order::default();
        (0..300).for_each(|_| order.add_node());
        // Each new node goes between node 0 and the one before it.
        for (from, to) in (2..300).flat_map(|node| [(0, node), (node, node - 1)]) {
            order.rank(from, to).unwrap();
            order.add_edge(from, to);
        }
        assert_eq!(order.sorted().unwrap(), Vec::from_iter([0].into_iter().chain((1..300).rev())));
    }
}
