//! Deals items out to threads.
//!
//! The caller starts at once, and times its chunks. It calls helpers in only when the work that is
//! left is worth waking them. From then on each thread takes chunks from a home range of its own,
//! and afterwards from the others'.

use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::Instant;

use super::{history, job::Job, pool::Pool};
use crate::Result;

/// Waking a helper costs the caller up to 20 µs, and the helper arrives later still.
const WORTH_HELP_NANOS: f32 = 60_000.0;
/// The length that chunks aim at: long beside a claim, short beside a launch that has helpers.
const CHUNK_NANOS: f32 = 15_000.0;

/// What one thread does: it runs the ranges that it draws, until they end or one fails.
pub(super) type Body<'a> = dyn Fn(&mut Claims<'_>) -> Result<()> + Sync + 'a;

/// The work to deal out.
#[derive(Clone, Copy)]
pub(super) struct Work {
    pub items: usize,
    /// Every range starts at a multiple of this.
    pub grain: usize,
    /// Tells this kernel's timings from those of others. Without it, each item counts as long.
    pub key: Option<usize>,
    pub threads: Option<usize>,
}

/// Runs `body` on enough threads that their ranges cover the items, each exactly once.
pub(super) fn run(work: Work, body: &Body<'_>) -> Result<()> {
    if work.threads == Some(1) || work.items <= work.grain || crate::fork::is_child() {
        return body(&mut Claims { source: Source::All(work.items), pace: Pace::new(None) });
    }
    let pace = Pace::new(work.key.and_then(history::recall));
    let mut claims = Claims { source: Source::Alone { work, next: 0, body }, pace };
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| body(&mut claims)));
    if let Some(key) = work.key
        && claims.pace.items > 0
    {
        history::record(key, claims.pace.nanos / claims.pace.items as f32);
    }
    match claims.source {
        Source::Shared { job, .. } => job.finish(outcome),
        _ => outcome.unwrap_or_else(|payload| panic::resume_unwind(payload)),
    }
}

/// The ranges of one thread.
pub(super) struct Claims<'a> {
    source: Source<'a>,
    pace: Pace,
}

enum Source<'a> {
    /// That many items in one range.
    All(usize),
    /// The caller has no helpers so far.
    Alone {
        work: Work,
        next: usize,
        body: &'a Body<'a>,
    },
    Shared {
        job: Arc<Job>,
        home: usize,
    },
}

impl Claims<'_> {
    pub fn helping(job: Arc<Job>, home: usize) -> Self {
        Self { source: Source::Shared { job, home }, pace: Pace::new(None) }
    }

    fn draw(&mut self) -> Option<Range<usize>> {
        match self.source {
            Source::All(ref mut items) => Some(0..std::mem::take(items)).filter(|range| !range.is_empty()),
            Source::Shared { ref job, ref mut home } => job.claim(home, self.pace.chunk(job.grain)),
            Source::Alone { work, ref mut next, body } => {
                let rest = *next..work.items;
                if rest.is_empty() {
                    return None;
                }
                // Without a record, a few items may each take seconds: call for help at once.
                let long =
                    self.pace.nanos_per_item.is_none_or(|nanos| nanos * rest.len() as f32 > WORTH_HELP_NANOS);
                if long && rest.len() > work.grain {
                    // SAFETY: only `run` makes this source, and it finishes the job on every path.
                    let job = unsafe { Job::start(rest, work.grain, Pool::get(work.threads), body) };
                    self.source = Source::Shared { job, home: 0 };
                    return self.draw();
                }
                // The record may be of easier input, so the first chunk is a small sample.
                let count = if rest.start == 0 {
                    rest.len().div_ceil(16)
                } else {
                    self.pace.target().min(15 * rest.start)
                };
                *next = rest.end.min(rest.start + count.next_multiple_of(work.grain));
                Some(rest.start..*next)
            }
        }
    }
}

impl Iterator for Claims<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        if matches!(self.source, Source::All(_)) {
            return self.draw();
        }
        let mut now = Instant::now();
        self.pace.finish(now);
        let alone = matches!(self.source, Source::Alone { .. });
        let range = self.draw()?;
        if alone && matches!(self.source, Source::Shared { .. }) {
            // The time spent waking helpers is not the kernel's.
            now = Instant::now();
        }
        self.pace.running = Some((now, range.len()));
        Some(range)
    }
}

/// How fast one thread gets through items.
struct Pace {
    /// From the last chunk, or before that from the last launch.
    nanos_per_item: Option<f32>,
    /// The start and the length of the chunk in hand.
    running: Option<(Instant, usize)>,
    nanos: f32,
    items: usize,
}

impl Pace {
    fn new(nanos_per_item: Option<f32>) -> Self {
        Self { nanos_per_item, running: None, nanos: 0.0, items: 0 }
    }

    fn finish(&mut self, now: Instant) {
        if let Some((since, items)) = self.running.take() {
            let nanos = (now - since).as_secs_f32() * 1e9;
            self.nanos_per_item = Some(nanos / items as f32);
            self.nanos += nanos;
            self.items += items;
        }
    }

    /// How many items take about `CHUNK_NANOS`.
    fn target(&self) -> usize {
        self.nanos_per_item.map_or(1, |nanos| (CHUNK_NANOS / nanos.max(1e-3)) as usize).max(1)
    }

    /// As `target`, but chunks grow by steps, since a few cheap items say little about the next.
    fn chunk(&self, grain: usize) -> usize {
        self.target().min(8 * self.items.max(grain))
    }
}
