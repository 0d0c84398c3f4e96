//! Which nodes touch which buffers, and whether the edges keep them from racing.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};

use super::order::{Order, Rank, grow};
use super::paths::Paths;
use crate::Result;

/// The buffers that a node touches, each with whether it writes it.
pub(super) type Touches = BTreeMap<usize, bool>;

/// Two nodes without a path between them, of which the first writes a buffer that the second touches.
#[derive(Clone, Copy)]
pub(super) struct Race {
    pub nodes: [usize; 2],
    pub buffer: usize,
}

/// The nodes that touch one buffer.
#[derive(Default)]
struct Users {
    writers: BTreeMap<Rank, usize>,
    readers: BTreeMap<Rank, usize>,
    /// Those that a captured node may need an edge from: each of the others comes before a writer among these.
    /// `None` stands for all. The writers are apart, since a reader needs no others.
    latest: Option<[BTreeSet<usize>; 2]>,
}

impl Users {
    fn of_kind(&mut self, writes: bool) -> &mut BTreeMap<Rank, usize> {
        if writes { &mut self.writers } else { &mut self.readers }
    }
}

/// A graph's nodes and edges, as far as races go. Each change costs about as much as what it affects.
#[derive(Default)]
pub(super) struct Hazards {
    pub order: Order,
    paths: Paths,
    touches: Vec<Touches>,
    users: BTreeMap<usize, Users>,
    /// The last race that was found. It may have been mended since.
    witness: Option<Race>,
}

impl Hazards {
    pub fn add_node(&mut self, touches: Touches) -> Result<()> {
        let node = self.touches.len();
        self.order.reserve().and(self.paths.reserve(node + 1)).and(grow(&mut self.touches, 1))?;
        self.order.add_node();
        self.touches.push(Touches::new());
        self.set_touches(node, touches);
        Ok(())
    }

    /// Removes the nodes from that one on, which come before no earlier one.
    pub fn truncate(&mut self, nodes: usize) {
        (nodes..self.touches.len()).for_each(|node| self.set_touches(node, Touches::new()));
        self.touches.truncate(nodes);
        self.order.truncate(nodes);
        self.paths.forget();
        self.witness = None;
    }

    fn set_touches(&mut self, node: usize, touches: Touches) {
        let (rank, old) = (self.order.ranks[node], &self.touches[node]);
        for (buffer, &wrote) in old.iter().filter(|&(buffer, wrote)| touches.get(buffer) != Some(wrote)) {
            let users = self.users.get_mut(buffer).expect("the node was among them");
            users.of_kind(wrote).remove(&rank);
            let was_latest =
                users.latest.as_mut().is_some_and(|latest| latest[usize::from(wrote)].remove(&node));
            // It may have stood for others.
            users.latest.take_if(|_| was_latest && wrote);
        }
        for (&buffer, &writes) in touches.iter().filter(|&(buffer, writes)| old.get(buffer) != Some(writes)) {
            let users = self.users.entry(buffer).or_default();
            users.of_kind(writes).insert(rank, node);
            users.latest.iter_mut().for_each(|latest| _ = latest[usize::from(writes)].insert(node));
        }
        self.touches[node] = touches;
    }

    /// Makes room for an edge, or gives the nodes of a path from `to` to `from`. No edge changes either way.
    pub fn allow_edge(&mut self, from: usize, to: usize) -> Result<(), Vec<usize>> {
        for (node, old) in self.order.rank(from, to)? {
            for (buffer, &writes) in &self.touches[node] {
                let users = self.users.get_mut(buffer).expect("the node is among them").of_kind(writes);
                users.remove(&old);
                users.insert(self.order.ranks[node], node);
            }
        }
        Ok(())
    }

    /// There is no path from `to` to `from`.
    pub fn add_edge(&mut self, from: usize, to: usize) {
        self.allow_edge(from, to).expect("the edge makes no cycle");
        self.order.add_edge(from, to);
        self.paths.note_edge(to);
    }

    /// Orders the newest node after every other that it would race with.
    pub fn follow_rivals(&mut self, node: usize) {
        let mut rivals = BTreeSet::new();
        for (buffer, &writes) in &self.touches[node] {
            let Users { writers, readers, latest } =
                self.users.get_mut(buffer).expect("the node is among them");
            let [read, written] =
                latest.get_or_insert_with(|| [readers, writers].map(|all| all.values().copied().collect()));
            if writes {
                rivals.extend(std::mem::take(read));
                rivals.extend(std::mem::replace(written, [node].into()));
            } else if let Some(&last) = written.iter().max_by_key(|&&writer| self.order.ranks[writer]) {
                written.retain(|&writer| !self.paths.leads(&self.order, writer, last));
                rivals.extend(&*written);
            }
        }
        // The later ones first, since an edge from one of those often makes that from an earlier one needless.
        let mut rivals = Vec::from_iter(rivals.into_iter().filter(|&rival| rival != node));
        rivals.sort_unstable_by_key(|&rival| std::cmp::Reverse(self.order.ranks[rival]));
        for rival in rivals {
            if !self.paths.leads(&self.order, rival, node) {
                self.add_edge(rival, node);
            }
        }
    }

    /// Gives a node other buffers, unless that makes a race in a graph that had none.
    pub fn retouch(&mut self, node: usize, touches: Touches) -> Result<(), Race> {
        let old = self.touches[node].clone();
        let mut changed = touches.iter().filter(|&(buffer, writes)| old.get(buffer) != Some(writes));
        if let Some(race) = changed.find_map(|(&buffer, &writes)| self.race_on(node, buffer, writes))
            && !self.witness.is_some_and(|race| self.holds(race))
            && old.iter().all(|(&buffer, &writes)| self.race_on(node, buffer, writes).is_none())
            && self.race().is_none()
        {
            return Err(race);
        }
        self.set_touches(node, touches);
        Ok(())
    }

    fn holds(&mut self, Race { nodes: [writer, other], buffer }: Race) -> bool {
        self.touches[writer].get(&buffer) == Some(&true)
            && self.touches[other].contains_key(&buffer)
            && !self.paths.leads(&self.order, writer, other)
            && !self.paths.leads(&self.order, other, writer)
    }

    /// A race that the node would have with its neighbours in rank among the buffer's users. If the others have no
    /// race among themselves, their writers form a chain, and so it has none with the rest either.
    fn race_on(&mut self, node: usize, buffer: usize, writes: bool) -> Option<Race> {
        let Self { order, paths, users, .. } = self;
        let Users { writers, readers, .. } = users.get(&buffer)?;
        let rank = order.ranks[node];
        let (previous, next) =
            (writers.range(..rank).next_back(), writers.range((Excluded(rank), Unbounded)).next());
        let [from, to] = [previous, next].map(|writer| writer.map_or(Unbounded, |(&rank, _)| Excluded(rank)));
        let between = readers.range((from, to)).take_while(|_| writes).filter(|&(_, &reader)| reader != node);
        let writers = previous.into_iter().chain(next).map(|(_, &writer)| [writer, node]);
        let mut pairs = writers.chain(between.map(|(_, &reader)| [node, reader]));
        let nodes = pairs.find(|&[a, b]| !paths.leads(order, a, b) && !paths.leads(order, b, a))?;
        Some(Race { nodes, buffer })
    }

    /// Any race in the graph.
    pub fn race(&mut self) -> Option<Race> {
        let touches = std::mem::take(&mut self.touches);
        // Each reader is checked by the writers around it.
        let written = touches.iter().enumerate().flat_map(|(node, touches)| {
            touches.iter().filter(|&(_, &writes)| writes).map(move |(&buffer, _)| (node, buffer))
        });
        self.witness = written.into_iter().find_map(|(node, buffer)| self.race_on(node, buffer, true));
        self.touches = touches;
        self.witness
    }

    /// Frees what only speeds up changes.
    pub fn rest(&mut self) {
        self.paths.forget();
    }
}
