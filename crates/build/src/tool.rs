//! The ISPC compiler.

use std::process::Command;

use parlane_compiler::manifest::Isa;

use crate::{Error, Result};

const INSTALL: &str = "Install ISPC 1.17 or later and put it on PATH: download it from https://ispc.github.io, or run\n  \
                       micromamba create -y -p DIR -c conda-forge ispc    (it is then DIR/bin/ispc)\n\
                       Or turn the `ispc` feature off: kernels then run without ISPC.";

/// The `ispc` on PATH.
pub struct Ispc {
    /// The major and minor version.
    pub version: (u32, u32),
}

impl Ispc {
    /// ispc_compile panics if there is no compiler, so this comes first.
    pub fn find() -> Result<Self> {
        let refuse =
            |why: String| Error::Message(format!("parlane's `ispc` feature is on, but {why}.\n{INSTALL}"));
        let output = Command::new("ispc").arg("--version").output();
        let output =
            output.map_err(|error| refuse(format!("the ISPC compiler `ispc` cannot be run: {error}")))?;
        let text = String::from_utf8_lossy(&output.stdout);
        let version = text.split_whitespace().find_map(|word| {
            let mut parts = word.split('.');
            Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
        });
        match version {
            Some(version) if version >= (1, 17) => Ok(Self { version }),
            _ => Err(refuse(format!("`ispc --version` says {:?}", text.trim()))),
        }
    }

    /// The name of the target with that many lanes.
    pub fn target(&self, isa: Isa, width: usize) -> String {
        match isa {
            Isa::Avx512 if self.version >= (1, 18) => format!("avx512skx-x{width}"),
            Isa::Avx512 => format!("avx512skx-i{}x{width}", 512 / width),
            _ => format!("{}-i32x{width}", isa.name()),
        }
    }

    /// A command with the options that all our code is built with.
    pub fn command(&self) -> Command {
        let mut command = Command::new("ispc");
        command.args(["--arch=x86-64", "--pic", "-O2", "--addressing=64", "--wno-perf", "--nowrap"]);
        command
    }
}

/// Runs a tool, and passes on its warnings, or its errors if it fails.
pub fn run(command: &mut Command) -> Result<()> {
    let tool = command.get_program().display().to_string();
    let output = command.output().map_err(|error| Error::Message(format!("cannot run {tool}: {error}")))?;
    let log = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        return Err(Error::Message(format!("{tool} failed ({}):\n{log}", output.status)));
    }
    log.lines().filter(|line| !line.trim().is_empty()).for_each(|line| println!("cargo::warning={line}"));
    Ok(())
}
