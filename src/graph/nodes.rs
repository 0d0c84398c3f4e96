//! Adding, ordering and changing nodes.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};

use super::order::{Race, Touches};
use super::task::{Action, Step};
use super::{Graph, MAX_NODES, Task};
use crate::device::Kind;
use crate::tensor::Memory;
use crate::{Error, Result, cuda};

/// Names a node of one [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    index: usize,
    id: u64,
}

pub(super) struct Entry {
    id: u64,
    pub name: String,
    pub action: Action,
    touches: Touches,
}

impl Graph {
    /// Adds a node, with no edges. Its name is for errors and pictures, and need not be unique.
    ///
    /// # Errors
    ///
    /// If the task would be refused as a launch, takes anything but this graph's handles, or writes a
    /// buffer that it takes twice. Or if there are [`MAX_NODES`] already.
    pub fn add(&mut self, name: impl Into<String>, task: Task) -> Result<Node> {
        let (name, node) = (name.into(), Node { index: self.nodes.len(), id: super::unique() });
        if node.index == MAX_NODES {
            return Err(Error::Graph(format!(
                "node `{name}` is one more than the {MAX_NODES} that a graph can have"
            )));
        }
        let (action, touches) = self.admit(&name, task)?;
        self.nodes.push(Entry { id: node.id, name, action, touches });
        self.order.add_node();
        self.built.expire();
        Ok(node)
    }

    /// Gives a node another task, with any function, buffers and size. Its name and edges stay.
    ///
    /// # Errors
    ///
    /// As for [`add`](Self::add), or if the graph had no race and would have one. Add the edges first.
    pub fn replace(&mut self, node: Node, task: Task) -> Result<()> {
        let index = self.index(node, None)?;
        let (action, touches) = self.admit(&self.nodes[index].name, task)?;
        if touches != self.nodes[index].touches
            && let Some(race) =
                self.order.race(|other| if other == index { &touches } else { &self.nodes[other].touches })
            && self.check_races().is_ok()
        {
            return Err(self.explain(race));
        }
        self.built.expire();
        let entry = &mut self.nodes[index];
        entry.touches = touches;
        entry.action = action;
        Ok(())
    }

    /// Makes `node` run before each of `later`.
    ///
    /// # Errors
    ///
    /// If that makes a cycle, or a node is another graph's.
    pub fn precede(&mut self, node: Node, later: impl IntoIterator<Item = Node>) -> Result<()> {
        self.connect(later.into_iter().map(|other| [node, other]))
    }

    /// Makes `node` run after each of `earlier`.
    ///
    /// # Errors
    ///
    /// As for [`precede`](Self::precede).
    pub fn succeed(&mut self, node: Node, earlier: impl IntoIterator<Item = Node>) -> Result<()> {
        self.connect(earlier.into_iter().map(|other| [other, node]))
    }

    /// Adds nodes that run in the order of the calls, and after the graph's earlier nodes that they
    /// would race with.
    ///
    /// # Errors
    ///
    /// What `record` returns. After an error or a panic, none of its nodes are in the graph.
    pub fn capture<R>(&mut self, record: impl FnOnce(&mut Capture<'_>) -> Result<R>) -> Result<R> {
        let (first, order) = (self.nodes.len(), self.order.clone());
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            record(&mut Capture { graph: self, first, ordered: BTreeSet::new() })
        }));
        if !matches!(outcome, Ok(Ok(_))) {
            self.order = order;
            self.nodes.truncate(first);
        }
        outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    /// The edges share an end, so no cycle has two of them, and each can be checked by itself.
    fn connect(&mut self, edges: impl Iterator<Item = [Node; 2]>) -> Result<()> {
        let check = |[from, to]: [Node; 2]| {
            let [from, to] = [self.index(from, Some(to))?, self.index(to, Some(from))?];
            let Some(path) = self.order.path(to, from) else { return Ok([from, to]) };
            let names: Vec<_> =
                path.into_iter().chain([to]).map(|node| format!("`{}`", self.nodes[node].name)).collect();
            Err(Error::Graph(format!("that edge would make the cycle {}", names.join(" -> "))))
        };
        for [from, to] in edges.map(check).collect::<Result<Vec<_>>>()? {
            self.order.add_edge(from, to);
            self.built.expire();
        }
        Ok(())
    }

    fn index(&self, node: Node, partner: Option<Node>) -> Result<usize> {
        let find = |node: Node| self.nodes.get(node.index).filter(|entry| entry.id == node.id);
        find(node).map(|_| node.index).ok_or_else(|| {
            let which = partner.and_then(find).map_or("the node".to_owned(), |entry| {
                format!("the node to be ordered with `{}`", entry.name)
            });
            Error::Graph(format!("{which} belongs to another graph"))
        })
    }

    fn admit(&self, name: &str, Task(action): Task) -> Result<(Action, Touches)> {
        let refuse = |problem: String| Error::Graph(format!("node `{name}` {problem}"));
        let named = |error| match error {
            Error::Shape(message) => Error::Shape(format!("node `{name}`: {message}")),
            Error::WrongDevice { argument, found, expected } => refuse(format!(
                "runs on {expected}, but {argument} is on {found}; add a `copy` to a buffer from `Graph::zeros`"
            )),
            other => other,
        };
        let (action, mut touches) = (action.map_err(named)?, Touches::new());
        action.each_buffer(|raw, writes| match raw.memory {
            Memory::Handle { graph, buffer } if graph == self.id => match touches.insert(buffer, writes) {
                Some(wrote) if wrote || writes => Err(refuse(format!(
                    "has arguments that alias: it writes buffer {buffer}, and takes it twice"
                ))),
                _ => Ok(()),
            },
            Memory::Handle { .. } => Err(refuse("has a handle from another graph".to_owned())),
            _ => Err(refuse(
                "has an argument that is no handle; give the data to the graph with `host` or `adopt`"
                    .to_owned(),
            )),
        })?;
        let check = |step: Step<'_>| match (step, self.device.0) {
            (Step::Launch(launch), Kind::Cpu(settings)) => launch
                .check(&self.device)
                .and_then(|()| launch.call.cpu_code(settings.or_env()?.path).map(drop)),
            (Step::Launch(launch), Kind::Cuda(gpu)) => {
                launch.check(&self.device).and_then(|()| cuda::compile(gpu, &launch))
            }
            (Step::Copy { .. }, _) => Ok(()),
        };
        action.with_step(|handle| self.resolve(handle), check).map_err(named)?;
        Ok((action, touches))
    }

    pub(super) fn check_races(&self) -> Result<()> {
        self.order.race(|node| &self.nodes[node].touches).map_or(Ok(()), |race| Err(self.explain(race)))
    }

    fn explain(&self, Race(nodes, buffer): Race) -> Error {
        let [writer, other] = nodes.map(|node| &self.nodes[node].name);
        Error::Graph(format!(
            "node `{writer}` writes buffer {buffer}, which node `{other}` touches, and neither comes before the other; order them with `precede`"
        ))
    }
}

/// Adds nodes in order: what [`Graph::capture`] lends.
#[derive(Debug)]
pub struct Capture<'g> {
    graph: &'g mut Graph,
    /// The first node of this capture.
    first: usize,
    /// The nodes that the next one comes after anyway.
    ordered: BTreeSet<usize>,
}

impl Capture<'_> {
    /// As [`Graph::add`], after the node before it.
    ///
    /// # Errors
    ///
    /// As for [`Graph::add`].
    pub fn add(&mut self, name: impl Into<String>, task: Task) -> Result<Node> {
        let node = self.graph.add(name, task)?;
        let Graph { nodes, order, .. } = self.graph;
        let races = |other: usize| {
            nodes[node.index]
                .touches
                .iter()
                .any(|(buffer, writes)| nodes[other].touches.get(buffer).is_some_and(|wrote| writes | wrote))
        };
        for earlier in (self.first..node.index)
            .next_back()
            .into_iter()
            .chain((0..self.first).rev().filter(|&other| races(other)))
        {
            if !self.ordered.contains(&earlier) {
                order.add_edge(earlier, node.index);
                order.ancestors(earlier, &mut self.ordered);
            }
        }
        Ok(node)
    }
}
