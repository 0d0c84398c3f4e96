//! Adding, ordering and changing nodes.

use std::panic::{self, AssertUnwindSafe};

use super::hazards::{Race, Touches};
use super::order::grow;
use super::task::{Action, Step};
use super::{Graph, MAX_NODES, Task};
use crate::device::Kind;
use crate::tensor::Memory;
use crate::{Error, Result, cuda};

/// An error names this many nodes at each end of a long cycle.
const NAMED_AT_EACH_END: usize = 4;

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
}

impl Graph {
    /// Adds a node, with no edges. Its name is for errors and pictures, and need not be unique.
    ///
    /// # Errors
    ///
    /// If the task would be refused as a launch, takes anything but this graph's handles, or writes a
    /// buffer that it takes twice. Or if there are [`MAX_NODES`] already, or memory is short.
    pub fn add(&mut self, name: impl Into<String>, task: Task) -> Result<Node> {
        let (name, node) = (name.into(), Node { index: self.nodes.len(), id: super::unique() });
        if node.index == MAX_NODES {
            return Err(Error::Graph(format!(
                "node `{name}` is one more than the {MAX_NODES} that a graph can have"
            )));
        }
        let (action, touches) = self.admit(&name, task)?;
        grow(&mut self.nodes, 1)?;
        self.hazards.add_node(touches)?;
        self.nodes.push(Entry { id: node.id, name, action });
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
        self.hazards.retouch(index, touches).map_err(|race| self.explain(race))?;
        self.built.expire();
        self.nodes[index].action = action;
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
        let first = self.nodes.len();
        let outcome =
            panic::catch_unwind(AssertUnwindSafe(|| record(&mut Capture { graph: self, last: None })));
        if !matches!(outcome, Ok(Ok(_))) {
            self.hazards.truncate(first);
            self.nodes.truncate(first);
        }
        outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    /// The edges share an end, so no cycle has two of them, and each can be checked by itself.
    fn connect(&mut self, edges: impl Iterator<Item = [Node; 2]>) -> Result<()> {
        let check = |[from, to]: [Node; 2]| {
            let [from, to] = [self.index(from, Some(to))?, self.index(to, Some(from))?];
            self.hazards.allow_edge(from, to).map_err(|path| self.cycle(path))?;
            Ok([from, to])
        };
        for [from, to] in edges.map(check).collect::<Result<Vec<_>>>()? {
            self.hazards.add_edge(from, to);
            self.built.expire();
        }
        Ok(())
    }

    /// The error for an edge from the last of these nodes to the first.
    fn cycle(&self, path: Vec<usize>) -> Error {
        let name = |&node: &usize| format!("`{}`", self.nodes[node].name);
        let names: Vec<_> = match path.len().checked_sub(2 * NAMED_AT_EACH_END) {
            Some(omitted @ 2..) => {
                let (first, last) = (&path[..NAMED_AT_EACH_END], &path[NAMED_AT_EACH_END + omitted..]);
                first
                    .iter()
                    .map(name)
                    .chain([format!("{omitted} more nodes")])
                    .chain(last.iter().map(name))
                    .collect()
            }
            _ => path.iter().map(name).collect(),
        };
        Error::Graph(format!("that edge would make the cycle {} -> {}", names.join(" -> "), names[0]))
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

    pub(super) fn check_races(&mut self) -> Result<()> {
        let race = self.hazards.race();
        self.hazards.rest();
        race.map_or(Ok(()), |race| Err(self.explain(race)))
    }

    fn explain(&self, Race { nodes, buffer }: Race) -> Error {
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
    /// The node that it added last.
    last: Option<usize>,
}

impl Capture<'_> {
    /// As [`Graph::add`], after the node before it.
    ///
    /// # Errors
    ///
    /// As for [`Graph::add`].
    pub fn add(&mut self, name: impl Into<String>, task: Task) -> Result<Node> {
        let node = self.graph.add(name, task)?;
        if let Some(last) = self.last.replace(node.index) {
            self.graph.hazards.add_edge(last, node.index);
        }
        self.graph.hazards.follow_rivals(node.index);
        Ok(node)
    }
}
