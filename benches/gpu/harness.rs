//! Runs parlane and a peer in turns, and prints a row of the table.

use std::ffi::c_void;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use libloading::Library;
use parlane::{Device, Element, Result, Stream, Tensor, reduce, vectorized};

const ROUNDS: usize = 9;

pub struct Bench {
    pub gpu: Device,
    pub stream: Stream,
    peers: Library,
}

/// The address of a tensor's elements, for a peer that works on the bench's stream.
pub fn address<T: Element>(tensor: &mut Tensor<T>) -> Result<*mut c_void> {
    tensor.with_raw(|first, _| first.cast())
}

fn beside_this_program(file: &str) -> std::path::PathBuf {
    std::env::current_exe().expect("the program has a path").with_file_name(file)
}

impl Bench {
    pub fn new(gpu: Device) -> Result<Self> {
        // SAFETY: it is benches/gpu/peers.cu, whose initialisers have no preconditions.
        let peers = unsafe { Library::new(beside_this_program("peers.so")) }
            .expect("scripts/bundle --bench puts peers.so beside this program");
        Ok(Self { gpu, stream: Stream::new(&gpu)?, peers })
    }

    /// # Safety
    ///
    /// The addresses and the count are what that function of `peers.cu` takes, for as long as the result is called.
    pub unsafe fn peer<const N: usize>(
        &self,
        name: &str,
        addresses: [*mut c_void; N],
        n: usize,
    ) -> impl Fn() -> Result<()> + use<N> {
        type Peer = unsafe extern "C" fn(*const *mut c_void, usize, *mut c_void);
        // SAFETY: every peer has this signature.
        let (peer, stream) = (
            *unsafe { self.peers.get::<Peer>(name.as_bytes()) }.expect("peers.cu has it"),
            self.stream.as_raw(),
        );
        move || {
            // SAFETY: the caller vouches for the arguments.
            unsafe { peer(addresses.as_ptr(), n, stream) };
            Ok(())
        }
    }

    /// The seconds that one of `repeats` calls in a row takes, by the GPU's clock.
    pub fn seconds(&self, repeats: usize, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
        work()?;
        let start = self.stream.record()?;
        (0..repeats).try_for_each(|_| work())?;
        Ok(self.stream.record()?.elapsed_since(&start)?.as_secs_f64() / repeats as f64)
    }

    pub fn race(
        &self,
        work: &str,
        peer: &str,
        target: f64,
        mut ours: impl FnMut() -> Result<()>,
        theirs: impl Fn() -> Result<()>,
    ) -> Result<()> {
        row(work, peer, target, || Ok([self.seconds(5, &mut ours)?, self.seconds(5, &theirs)?]))
    }
}

/// Prints the medians of parlane's and the peer's seconds, and their ratio beside the least that is wanted.
pub fn row(work: &str, peer: &str, target: f64, mut round: impl FnMut() -> Result<[f64; 2]>) -> Result<()> {
    let mut rounds = (0..ROUNDS).map(|_| round()).collect::<Result<Vec<_>>>()?;
    let [ours, theirs] = [0, 1]
        .map(|side| rounds.select_nth_unstable_by(ROUNDS / 2, |a, b| a[side].total_cmp(&b[side])).1[side]);
    let missed = if theirs / ours < target { " (missed)" } else { "" };
    println!(
        "| {work} | {:.4} ms | {peer} | {:.4} ms | {:.3}x{missed} | {target:.3}x |",
        ours * 1e3,
        theirs * 1e3,
        theirs / ours
    );
    Ok(())
}

/// Asserts that at most `allowed` elements differ by more than the tolerance, relative to 1 plus their size.
#[track_caller]
pub fn agree(
    ours: parlane::View<'_, f32>,
    theirs: parlane::View<'_, f32>,
    tolerance: f32,
    allowed: usize,
) -> Result<()> {
    let close = vectorized!(
        |a: &f32, b: &f32, tolerance: f32| (*a - *b).abs() <= tolerance * (1.0 + b.abs()),
        ours,
        theirs,
        tolerance
    );
    let apart = ours.len() - reduce::count(&ours.device(), ours.shape(), close)?;
    assert!(apart <= allowed, "{apart} elements differ");
    Ok(())
}

/// `with_torch.py`, in a process of its own.
pub struct Torch(Child);

impl Torch {
    pub fn start() -> Self {
        let child = Command::new("python3")
            .arg(beside_this_program("with_torch.py"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        Self(child.expect("python3 is installed"))
    }

    /// The seconds and the checksum.
    pub fn run(&mut self, name: &str) -> [f64; 2] {
        let (Some(input), Some(output), mut line) = (&mut self.0.stdin, &mut self.0.stdout, String::new())
        else {
            unreachable!("both are piped")
        };
        writeln!(input, "{name}")
            .and_then(|()| BufReader::new(output).read_line(&mut line))
            .expect("PyTorch is installed");
        let (seconds, checksum) = line.trim().split_once(' ').expect("PyTorch is installed");
        [seconds, checksum].map(|number| number.parse().expect("it prints two numbers"))
    }
}

impl Drop for Torch {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.0.wait();
    }
}
