//! Running a graph.

use super::Graph;
use super::order::{Levels, room_for};
use super::task::Step;
use crate::cuda::{Buffer, Executable, Gpu, Recording};
use crate::device::Kind;
use crate::settings::CpuSettings;
use crate::tensor::Storage;
use crate::util::{lock, span};
use crate::{Result, copy, cpu};

/// What the last run worked out.
#[derive(Default)]
pub(super) struct Built {
    /// The nodes in groups that can run at once, unless the graph has changed since.
    levels: Option<Levels>,
    /// It is kept through a change, to be updated. The lock only makes the graph `Sync`.
    executable: std::sync::Mutex<Option<Executable>>,
}

impl Built {
    pub fn expire(&mut self) {
        self.levels = None;
    }
}

impl Graph {
    /// Runs each node once, after the work that is pending on its buffers, and waits.
    ///
    /// # Errors
    ///
    /// If two nodes have no path between them and one writes what the other touches. Nothing has run
    /// then. Or if a kernel faults, after which the buffers hold unspecified but valid values. Or if memory is short.
    pub fn run(&mut self) -> Result<()> {
        self.run_n(1)
    }

    /// As [`run`](Self::run), that many times in a row. A GPU is waited for only at the end.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub fn run_n(&mut self, times: usize) -> Result<()> {
        span!("graph", nodes = self.nodes.len(), times);
        if self.built.levels.is_none() {
            self.check_races()?;
            let levels = self.hazards.order.levels()?;
            if let Kind::Cuda(gpu) = self.device.0 {
                let (recording, mut executable) = (self.record(gpu, &levels)?, lock(&self.built.executable));
                *executable = Some(Executable::new(recording, executable.take())?);
            }
            self.built.levels = Some(levels);
        }
        if let Kind::Cpu(settings) = self.device.0 {
            // Each fault must be given to this thread, and a helper's error may be dropped for another's.
            let is_serial =
                self.cuda_buffers().try_fold(false, |any, buffer| buffer.is_spoiled().map(|is| any | is))?;
            return (0..times).try_for_each(|_| {
                self.built
                    .levels
                    .iter()
                    .flat_map(Levels::groups)
                    .try_for_each(|level| self.run_level(settings, level, is_serial))
            });
        }
        let mut executable = lock(&self.built.executable);
        // SAFETY: these are all the graph's buffers, and it is borrowed exclusively.
        unsafe { executable.as_mut().expect("it was built with the levels").run(self.cuda_buffers(), times) }
    }

    fn cuda_buffers(&self) -> impl Iterator<Item = &Buffer> + Clone {
        self.buffers
            .iter()
            .filter_map(|storage| if let Storage::Cuda(buffer) = storage { Some(&**buffer) } else { None })
    }

    /// The graph has no race, and is borrowed exclusively.
    fn run_level(&self, settings: CpuSettings, level: &[(usize, usize)], is_serial: bool) -> Result<()> {
        let run = |&(_, node): &(usize, usize)| {
            // SAFETY: the step was checked when it was added. Nothing else touches what it writes meanwhile.
            let outcome = self.with_step(node, |step| unsafe {
                match step {
                    Step::Copy { copier, to, from } => copy::between(copier, &to, &from),
                    Step::Launch(launch) => launch.run(&self.device),
                }
            });
            outcome.map_err(|error| error.in_node(&self.nodes[node].name))
        };
        let is_short = |&(_, node): &(usize, usize)| {
            self.with_step(node, |step| match step {
                Step::Copy { copier, to, .. } => copier.is_short(to.layout.shape().count()),
                Step::Launch(launch) => cpu::is_short(launch.call.def, launch.items.len()),
            })
        };
        if is_serial || level.len() == 1 || level.iter().all(is_short) {
            level.iter().try_for_each(run)
        } else {
            cpu::each(settings, level.len(), &|i| run(&level[i]))
        }
    }

    fn record(&self, gpu: Gpu, levels: &Levels) -> Result<Recording> {
        let (mut recording, mut places) =
            (Recording::new(gpu, self.nodes.len())?, room_for(self.nodes.len())?);
        places.resize(self.nodes.len(), 0);
        for (place, node) in levels.nodes().enumerate() {
            places[node] = place;
            let after = self.hazards.order.before[node].iter().map(|&earlier| places[earlier]);
            recording.node(&self.nodes[node].name, after, |recording| {
                // SAFETY: the step was checked when it was added, and its buffers are contiguous and last as
                // long as the graph.
                self.with_step(node, |step| unsafe {
                    match step {
                        Step::Copy { copier, to, from } => {
                            recording.copy(&to, &from, to.layout.shape().count() * copier.size())
                        }
                        Step::Launch(launch) => recording.launch(&launch),
                    }
                })
            })?;
        }
        Ok(recording)
    }

    fn with_step<R>(&self, node: usize, then: impl FnOnce(Step<'_>) -> R) -> R {
        self.nodes[node].action.with_step(|handle| self.resolve(handle), then)
    }
}
