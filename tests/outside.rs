//! Builds the crates in `tests/outside` as a user would, with the `ispc` feature off and on.

mod common;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use common::{Suite, assert_contains, is_set, stdout};
use parlane::{Backend, Device, Result};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// A fresh copy of the crates. Its place is fixed, so that builds can reuse the ones before.
struct Project {
    root: PathBuf,
    _turn: MutexGuard<'static, ()>,
}

impl Project {
    fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let project = Self { root: Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside"), _turn };
        common::copy_project(&Path::new(CHECKOUT).join("tests/outside"), &project.root);
        project.edit("Cargo.toml", "../..", &CHECKOUT.replace('\\', "/"));
        project
    }

    fn edit(&self, file: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.root.join(file)).unwrap();
        assert!(text.contains(from));
        fs::write(self.root.join(file), text.replace(from, to)).unwrap();
    }

    fn cargo(&self, verb: &str, features: &str) -> Command {
        let mut command = common::cargo_outside(&self.root, verb);
        command.args(["--package", "app", "--features", features]);
        command
    }

    fn app(&self) -> Command {
        stdout(&mut self.cargo("build", ""));
        Command::new(common::builds(&self.root).join("debug/app"))
    }
}

fn failure(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

fn path_without_ispc() -> std::ffi::OsString {
    env::join_paths(
        env::split_paths(&env::var_os("PATH").unwrap()).filter(|folder| !folder.join("ispc").is_file()),
    )
    .unwrap()
}

fn runs_without_ispc_or_libclang() -> Result<()> {
    let project = Project::new();
    let printed =
        stdout(project.cargo("run", "").env("PATH", path_without_ispc()).env("LIBCLANG_PATH", &project.root));
    assert_contains(
        &printed,
        &[
            "by hand on scalar and wide",
            "once on scalar and scalar",
            "once: [10.0] [15.0]",
            "by hand: [10.0] [15.0]",
        ],
    );
    Ok(())
}

fn ispc_without_a_compiler_says_how_to_get_one() -> Result<()> {
    let project = Project::new();
    let log = failure(project.cargo("build", "ispc").env("PATH", path_without_ispc()));
    assert_contains(&log, &["`ispc` feature is on", "ispc.github.io", "conda-forge"]);
    Ok(())
}

fn two_crates_link_and_an_edited_header_rebuilds() -> Result<()> {
    let project = Project::new();
    for path in Backend::available().filter(|path| path.name().starts_with("ispc")) {
        let printed = stdout(project.cargo("run", "ispc").env("PARLANE_CPU", path.name()));
        assert_contains(&printed, &[&format!("by hand on {path} and {path}"), "by hand: [10.0] [15.0]"]);
        assert_contains(&printed, &[&format!("once on {path} and {path}"), "once: [10.0] [15.0]"]);
    }
    project.edit("app/ispc/factor.isph", "2", "4");
    assert_contains(&stdout(&mut project.cargo("run", "ispc")), &["by hand: [20.0] [15.0]"]);

    let narrow = "#if TARGET_WIDTH == 4\n#include \"factor.isph\"\n#else\n#define FACTOR 1\n#endif";
    project.edit("app/ispc/scale.ispc", "#include \"factor.isph\"", narrow);
    let on_sse4 = || stdout(project.cargo("run", "ispc").env("PARLANE_CPU", Backend::IspcSse4.name()));
    assert_contains(&on_sse4(), &["by hand: [20.0] [15.0]"]);
    project.edit("app/ispc/factor.isph", "4", "6");
    assert_contains(&on_sse4(), &["by hand: [30.0] [15.0]"]);
    Ok(())
}

fn a_signature_that_disagrees_fails_the_build() -> Result<()> {
    for (from, to, message) in [
        (
            "float v[]",
            "double v[]",
            "parameter 3 of the ISPC function `scale` is a pointer to `f64`, which does not fit `v`",
        ),
        ("int64 end", "int32 end", "is `i32`, which does not fit `end` (an int64)"),
        ("float v[]", "float v[], uniform float extra", "has 4 parameters, but this declaration passes 3"),
        ("void scale", "void scales", "no file in ispc/ has an `export void scale(...)`"),
        ("*= FACTOR", "*= FACTRO", "scale.ispc:5:"),
        ("export void", "int sqrt(int x) { return x; }\nexport void", "a name of ISPC's standard library"),
    ] {
        let project = Project::new();
        project.edit("app/ispc/scale.ispc", from, to);
        assert_contains(&failure(&mut project.cargo("build", "ispc")), &[message]);
    }
    Ok(())
}

fn a_struct_is_that_of_its_own_file_and_instruction_set() -> Result<()> {
    for (fields, message) in [
        ("float x, y;", "is a pointer to `(f32,f32,)`"),
        ("float x[TARGET_WIDTH];", "varies_with_the_instruction_set"),
    ] {
        let project = Project::new();
        let namesake = "struct Item { float x; }; export void other(uniform Item v[]) {}";
        fs::write(project.root.join("app/ispc/earlier.ispc"), namesake).unwrap();
        project.edit(
            "app/ispc/scale.ispc",
            "export void",
            &format!("struct Item {{ {fields} }};\nexport void"),
        );
        project.edit("app/ispc/scale.ispc", "float v[]", "Item v[]");
        project.edit("app/ispc/scale.ispc", "v[i] *= FACTOR;", "");
        assert_contains(&failure(&mut project.cargo("build", "ispc")), &[message]);
    }
    Ok(())
}

fn files_that_would_share_a_header_are_refused() -> Result<()> {
    let project = Project::new();
    for name in ["first", "second"] {
        let file = project.root.join(format!("app/ispc/filter.{name}.ispc"));
        fs::write(file, format!("export void {name}() {{}}")).unwrap();
    }
    let printed = failure(&mut project.cargo("build", "ispc"));
    assert_contains(&printed, &["filter.first.ispc", "filter.second.ispc differ only after a dot"]);
    Ok(())
}

fn a_kernel_without_ispc_code_shows_or_is_refused() -> Result<()> {
    let project = Project::new();
    assert_contains(&stdout(&mut project.cargo("run", "ispc,hidden")), &["hidden on scalar"]);
    assert_contains(
        &failure(project.cargo("build", "ispc,hidden").env("PARLANE_STRICT", "1")),
        &["this kernel has no ISPC code"],
    );
    Ok(())
}

fn what_the_crate_around_a_kernel_changes_is_refused() -> Result<()> {
    let project = Project::new();
    project.edit("other/Cargo.toml", "2024", "2018");
    project.edit("other/src/lib.rs", "*v *= 3.0;", "for factor in [3.0].into_iter() { *v *= factor }");
    assert_contains(&failure(&mut project.cargo("check", "")), &["before edition 2021"]);
    drop(project);

    let project = Project::new();
    project.edit(
        "other/src/lib.rs",
        "#[parlane::kernels]",
        "pub use std::hash::Hash as Default; #[parlane::kernels]",
    );
    project.edit("app/src/main.rs", "use parlane::", "#[macro_use] extern crate other; use parlane::");
    project.edit("app/src/main.rs", "mod once {", "mod once { #[derive(Default)] pub struct Unit;");
    assert_contains(&failure(&mut project.cargo("check", "")), &["`Default` is ambiguous"]);
    drop(project);

    let project = Project::new();
    project.edit("other/Cargo.toml", "2024", "2015");
    project.edit(
        "other/src/lib.rs",
        "#[parlane::kernels]",
        "extern crate core; extern crate parlane; #[parlane::kernels]",
    );
    project.edit("other/src/lib.rs", "*v *= 3.0;", "use core::cmp::max; *v *= max(2, 3) as f32;");
    assert_contains(&failure(&mut project.cargo("check", "")), &["kernels_need_edition_2018"]);
    drop(project);

    let project = Project::new();
    project.edit("other/Cargo.toml", "2024", "2021");
    project.edit("other/src/lib.rs", "*v *= 3.0;", "let gen = 1.0; let r#gen = 2.0 + gen; *v *= gen;");
    assert_contains(&stdout(&mut project.app()), &["once: [10.0] [15.0]"]);
    Ok(())
}

fn what_a_derive_declares_hides_no_name() -> Result<()> {
    let with_derive = |body: &str| {
        let project = Project::new();
        project.edit("app/Cargo.toml", "other.path", "counted.path = \"../counted\"\nother.path");
        let items = "mod limits { pub const COUNT: u32 = 1; } #[derive(counted::Counted)] pub struct Unit;";
        let module = format!(
            "#[parlane::kernels] #[allow(dead_code)] mod derived {{ {items} {body} }}\nuse parlane::"
        );
        project.edit("app/src/main.rs", "use parlane::", &module);
        project
    };
    let hidden = with_derive("use limits::*; #[kernel] pub fn f() -> u32 { COUNT }");
    assert_contains(&failure(&mut hidden.cargo("check", "")), &["`COUNT` is ambiguous"]);
    drop(hidden);

    let bound = with_derive("#[kernel] pub fn f(x: &u32) -> u32 { match *x { COUNT => 1, _ => 2 } }");
    assert_contains(&failure(&mut bound.cargo("check", "")), &["`COUNT` is interpreted as a constant"]);
    drop(bound);

    let imported = with_derive("#[kernel] pub fn f() -> u32 { use limits::COUNT; COUNT }");
    assert_contains(&failure(&mut imported.cargo("check", "")), &["move this import out of its function"]);
    drop(imported);

    let harmless = "use parlane::prelude::*;
        #[kernel] pub fn f(at: Index<1>) -> Option<u32> { Some(limits::COUNT + at[0] as u32) }";
    stdout(&mut with_derive(harmless).cargo("check", ""));
    Ok(())
}

fn a_debug_build_fits_a_small_stack() -> Result<()> {
    let project = Project::new();
    for features in ["", "ispc"] {
        let printed = stdout(project.cargo("run", features).args(["--example", "small_stack"]));
        assert_contains(&printed, &["every path agrees"]);
    }
    Ok(())
}

fn an_optimised_parlane_knows_a_debug_build() -> Result<()> {
    let project = Project::new();
    let profile = "[profile.dev.package.parlane]\nopt-level = 3\nincremental = false\n\n[profile.dev]";
    project.edit("Cargo.toml", "[profile.dev]", profile);
    assert_contains(&stdout(&mut project.app()), &["once on scalar and scalar"]);
    Ok(())
}

/// cudarc asks the `nvcc` on `PATH` for its version, and declares the driver as that toolkit does.
#[cfg(unix)]
fn builds_with_any_toolkit_and_with_linked_cuda() -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::new();
    let nvcc = project.root.join("nvcc");
    let path = format!("{}:{}", project.root.display(), env::var("PATH").unwrap());
    for (version, features) in
        [("11.4", ""), ("11.8", ""), ("11.8", "linked"), ("12.4", "linked"), ("13.0", "linked")]
    {
        let release = format!("Cuda compilation tools, release {version}, V{version}.1");
        fs::write(&nvcc, format!("#!/bin/sh\nprintf '\\n\\n\\n{release}\\n'\n")).unwrap();
        fs::set_permissions(&nvcc, fs::Permissions::from_mode(0o755)).unwrap();
        // cudarc's build script runs again when `CUDA_ROOT` changes, but not when `PATH` does.
        let mut check = project.cargo("check", features);
        check.env("PATH", &path).env("CUDA_ROOT", project.root.join(version)).arg("--message-format=json");
        let (major, minor) = version.split_once('.').unwrap();
        assert_contains(&stdout(&mut check), &[&format!("cuda-{major}0{minor}0")]);
    }
    Ok(())
}

fn no_driver_under_panic_abort() -> Result<()> {
    assert_contains(
        &stdout(&mut Project::new().app()),
        &["driver (libcuda) was not found; install", "by hand: [10.0] [15.0]"],
    );
    Ok(())
}

/// Runs the application against a fake driver, with `libraries` on the loader's path after it.
fn with_fake_driver(version: &str, libraries: &str) -> String {
    let project = Project::new();
    let mut rustc = Command::new("rustc");
    stdout(rustc.current_dir(&project.root).args([
        "--edition=2024",
        "--crate-type=cdylib",
        "fake_driver.rs",
        "-o",
        "libcuda.so",
    ]));
    let path = format!("{}:{libraries}", project.root.display());
    let printed = stdout(project.app().env("LD_LIBRARY_PATH", path).env("FAKE_DRIVER_VERSION", version));
    assert_contains(&printed, &["by hand: [10.0] [15.0]"]);
    printed
}

fn main() -> ExitCode {
    let mut suite = Suite::default();
    // These builds take minutes, so a plain `cargo test` leaves them to `scripts/test`.
    let ispc = cfg!(feature = "ispc");
    suite.when(ispc, "runs_without_ispc_or_libclang", runs_without_ispc_or_libclang);
    suite.when(
        ispc,
        "ispc_without_a_compiler_says_how_to_get_one",
        ispc_without_a_compiler_says_how_to_get_one,
    );
    suite.when(
        ispc,
        "two_crates_link_and_an_edited_header_rebuilds",
        two_crates_link_and_an_edited_header_rebuilds,
    );
    suite.when(
        ispc,
        "a_signature_that_disagrees_fails_the_build",
        a_signature_that_disagrees_fails_the_build,
    );
    suite.when(
        ispc,
        "a_kernel_without_ispc_code_shows_or_is_refused",
        a_kernel_without_ispc_code_shows_or_is_refused,
    );
    suite.when(
        ispc,
        "what_the_crate_around_a_kernel_changes_is_refused",
        what_the_crate_around_a_kernel_changes_is_refused,
    );
    suite.when(
        ispc,
        "a_struct_is_that_of_its_own_file_and_instruction_set",
        a_struct_is_that_of_its_own_file_and_instruction_set,
    );
    suite.when(
        ispc,
        "files_that_would_share_a_header_are_refused",
        files_that_would_share_a_header_are_refused,
    );
    suite.when(ispc, "what_a_derive_declares_hides_no_name", what_a_derive_declares_hides_no_name);
    suite.when(ispc, "a_debug_build_fits_a_small_stack", a_debug_build_fits_a_small_stack);
    suite.when(ispc, "an_optimised_parlane_knows_a_debug_build", an_optimised_parlane_knows_a_debug_build);
    #[cfg(unix)]
    suite.when(
        ispc,
        "builds_with_any_toolkit_and_with_linked_cuda",
        builds_with_any_toolkit_and_with_linked_cuda,
    );
    // A real driver or toolkit would be found beside the fake one.
    let bare = ispc
        && cfg!(target_os = "linux")
        && Device::cuda_count() == 0
        && !Path::new("/usr/local/cuda").exists();
    suite.when(bare, "no_driver_under_panic_abort", no_driver_under_panic_abort);
    suite.when(bare, "an_old_driver_or_no_nvrtc", || {
        assert_contains(&with_fake_driver("11040", ""), &["driver is for CUDA 11.4"]);
        assert_contains(&with_fake_driver("13000", ""), &["NVRTC was not found", "nvidia-cuda-nvrtc"]);
        Ok(())
    });
    suite.when(bare && is_set("PARLANE_REQUIRE_NVRTC"), "no_such_gpu", || {
        let printed = with_fake_driver("13000", &env::var("LD_LIBRARY_PATH").unwrap());
        assert_contains(&printed, &["there is no GPU cuda:1; the driver sees 1"]);
        Ok(())
    });
    suite.when(bare && is_set("PARLANE_REQUIRE_NVRTC"), "nvrtc_must_fit_the_driver_and_the_card", || {
        let nvrtc = env::var("LD_LIBRARY_PATH").unwrap();
        assert_contains(
            &with_fake_driver("12040", &nvrtc),
            &["NVRTC 13.0 is too new", "CUDA 12.4", "best: cpu"],
        );
        assert_contains(
            &with_fake_driver("13000", &nvrtc),
            &["cannot compile for cuda:0", "7.0", "best: cpu"],
        );
        Ok(())
    });
    suite.run()
}
