//! The harness: it runs a test once for each back end, and shows those that are not at hand as ignored.

#![allow(dead_code, reason = "each test program uses a part of it")]

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};
use std::{env, fmt::Debug, fs};

use libtest_mimic::{Arguments, Trial};
use parlane::{Backend, Device, Element, Error, Kernel, Result, Tensor};

/// The paths that hand-written kernels can take.
pub const FOREIGN: &[Backend] = &[
    Backend::Scalar,
    Backend::Wide,
    Backend::IspcSse4,
    Backend::IspcAvx2,
    Backend::IspcAvx512,
    Backend::Cuda,
];
/// The paths that generated kernels can take.
pub const GENERATED: &[Backend] = &[
    Backend::Scalar,
    Backend::RustPortable,
    Backend::RustAvx2,
    Backend::RustAvx512,
    Backend::IspcSse4,
    Backend::IspcAvx2,
    Backend::IspcAvx512,
    Backend::Cuda,
];
pub const GENERATED_ON_THE_CPU: &[Backend] = GENERATED.split_last().unwrap().1;
/// The CPU as it comes, and the GPU.
pub const DEVICES: &[Backend] = &[Backend::None, Backend::Cuda];
pub const GPU: &[Backend] = &[Backend::Cuda];

const CHILD: &str = "PARLANE_TEST_CHILD";

pub fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| value == "1")
}

#[derive(Default)]
pub struct Suite {
    trials: Vec<Trial>,
    children: Vec<(&'static str, fn())>,
}

impl Suite {
    /// Adds a test, which is ignored unless `runs`.
    pub fn when(&mut self, runs: bool, name: &str, test: impl FnOnce() -> Result<()> + Send + 'static) {
        let name = name.split_once("::").map_or(name, |(_, rest)| rest);
        self.trials.push(Trial::test(name, || Ok(test()?)).with_ignored_flag(!runs));
    }

    /// Adds a test for each of the back ends. `Backend::None` stands for the CPU with no path forced.
    pub fn on(
        &mut self,
        paths: &[Backend],
        name: &str,
        test: impl Fn(&Device) -> Result<()> + Copy + Send + 'static,
    ) {
        for &path in paths {
            let (label, device) = match path {
                Backend::None => ("cpu", Ok(Device::cpu())),
                Backend::Cuda => ("cuda", Device::cuda(0)),
                _ => (path.name(), Device::cpu().with_backend(path)),
            };
            let runs = device.is_ok() || (path == Backend::Cuda && is_set("PARLANE_REQUIRE_CUDA"));
            self.when(runs, &format!("{name}::{label}"), move || test(&device?));
        }
    }

    /// Adds a test that needs NVRTC but no GPU.
    pub fn with_nvrtc(&mut self, name: &str, test: fn() -> Result<()>) {
        parlane::foreign_kernel! {
            // SAFETY: the body touches nothing.
            unsafe extern { fn probe() { cuda: "__device__ void probe(int64_t, int64_t) {}" } }
        }
        let missing = matches!(parlane::vectorized!(probe).check_cuda(), Err(Error::CudaUnavailable(_)));
        let required =
            is_set("PARLANE_REQUIRE_CUDA") || (cfg!(feature = "cuda") && is_set("PARLANE_REQUIRE_NVRTC"));
        self.when(!missing || required, name, test);
    }

    /// Adds a function that a test can run in a process of its own, with `child`.
    pub fn child(&mut self, name: &'static str, body: fn()) {
        self.children.push((name, body));
    }

    /// Adds a test that has a GPU to itself, as far as faults go: a wait for a device reports those of any thread.
    pub fn alone_on_a_gpu(&mut self, name: &'static str, test: fn()) {
        self.child(name, test);
        self.on(GPU, &format!("::{name}"), move |_| {
            stdout(&mut child(name, &[]));
            Ok(())
        });
    }

    pub fn run(self) -> ExitCode {
        if let Ok(wanted) = env::var(CHILD) {
            self.children.iter().find(|(name, _)| *name == wanted).expect("a child of that name").1();
            return ExitCode::SUCCESS;
        }
        libtest_mimic::run(&Arguments::from_args(), self.trials).exit_code()
    }
}

/// Adds tests under their own names: `tests!(suite: a, b)`, or `tests!(suite, PATHS: a, b)` for those that take a device.
#[macro_export]
macro_rules! tests {
    ($suite:ident: $($test:expr),* $(,)?) => {
        $($suite.when(true, concat!(module_path!(), "::", stringify!($test)), $test);)*
    };
    ($suite:ident, $paths:ident: $($test:expr),* $(,)?) => {
        $($suite.on($crate::common::$paths, concat!(module_path!(), "::", stringify!($test)), $test);)*
    };
}

/// This program, started so that it runs the child of that name, through `launcher` if there is one.
pub fn child(name: &str, launcher: &[&str]) -> Command {
    let program = env::current_exe().unwrap();
    let mut words = launcher.iter().map(Into::into).chain([program.into_os_string()]);
    let mut command = Command::new::<std::ffi::OsString>(words.next().unwrap());
    command
        .args(words)
        .env(CHILD, name)
        .env_remove("PARLANE_CPU")
        .env_remove("PARLANE_THREADS")
        .env_remove("RAYON_NUM_THREADS");
    command
}

/// What a command that must succeed prints.
#[track_caller]
pub fn stdout(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap().trim().to_owned()
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in:\n{text}");
}

/// Asserts that a call failed with a message that has all these parts.
#[track_caller]
pub fn assert_error<T: Debug>(result: Result<T>, parts: &[&str]) {
    assert_contains(&result.unwrap_err().to_string(), parts);
}

/// `values`, repeated to a length.
pub fn cycled<T: Copy>(values: &[T], len: usize) -> Vec<T> {
    values.iter().copied().cycle().take(len).collect()
}

pub fn tensor<T: Element>(device: &Device, values: &[T]) -> Tensor<T> {
    Tensor::from_slice(device, values).unwrap()
}

/// Lengths that use both whole vectors and tails.
pub const LENGTHS: [usize; 5] = [1, 7, 33, 65, 1000];

/// Keeps tests that take gigabytes from running at once.
pub fn large_memory() -> std::sync::MutexGuard<'static, ()> {
    static LOCK: std::sync::Mutex<()> = std::sync::Mutex::new(());
    LOCK.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Makes `root` a copy of a project. Of what an earlier test left there, only its builds stay.
pub fn copy_project(from: &Path, root: &Path) {
    fs::create_dir_all(root).unwrap();
    for path in fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_file() {
            fs::remove_file(path).unwrap();
        } else if path != builds(root) {
            fs::remove_dir_all(path).unwrap();
        }
    }
    copy_folder(from, root);
    fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
}

/// Where `cargo_outside` puts what it builds.
pub fn builds(root: &Path) -> PathBuf {
    root.join("target")
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(|entry| entry.unwrap()) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to);
        } else {
            fs::write(to, fs::read(from).unwrap()).unwrap();
        }
    }
}

/// A cargo command for the project in `root`, as a user would run it.
pub fn cargo_outside(root: &Path, verb: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    // Started outside the checkout, cargo does not read its .cargo/config.toml.
    command.current_dir(env::temp_dir()).env_remove("PARLANE_CHECKOUT").env("CARGO_TARGET_DIR", builds(root));
    command.args([verb, "--quiet", "--manifest-path"]).arg(root.join("Cargo.toml"));
    command
}
