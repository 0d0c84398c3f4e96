//! Device names and the `PARLANE_*` variables.

use parlane::{Backend, Device, Result, parallel_for, vectorized};

use crate::common::{Suite, assert_contains, assert_error, child, stdout};
use crate::foreign::fill;
use crate::tests;

pub fn add(suite: &mut Suite) {
    tests!(suite: devices_parse_in_any_case, parlane_cpu_forces_a_path, bad_values_name_their_variable, bad_settings_are_refused);
    suite.child("environment", || print!("{}", parlane::environment()));
    suite.child("launch", || {
        let (cpu, mut v) = (Device::cpu(), [0u8]);
        let kernel = vectorized!(fill, &mut v, 1).or_scalar(|v, value| *v = value);
        let path = kernel.backend(&cpu);
        let outcome =
            parallel_for(&cpu, 1, kernel).map_or_else(|error| error.to_string(), |()| "ran".to_owned());
        println!("{path} {v:?} {outcome}");
    });
}

fn devices_parse_in_any_case() -> Result<()> {
    for text in ["cpu", "CPU", "Cpu:0", " cpu "] {
        assert_eq!(text.parse::<Device>()?, Device::cpu());
    }
    for text in ["cuda", "CUDA:0", "Cuda:0"] {
        assert_eq!(
            text.parse::<Device>().map_err(|e| e.to_string()),
            Device::cuda(0).map_err(|e| e.to_string())
        );
    }
    assert_eq!("Best".parse::<Device>()?.is_cuda(), Device::cuda_count() > 0);
    for text in ["", "gpu", "cuda:", "cuda:-1", "cuda:0:0", "cpu:1"] {
        assert_error(text.parse::<Device>(), &[text, "is not a device", "cuda:N"]);
    }
    assert_error("cuda:999".parse::<Device>(), &["CUDA is unavailable"]);
    Ok(())
}

fn parlane_cpu_forces_a_path() -> Result<()> {
    for path in Backend::available().filter(|path| !path.name().starts_with("rust")) {
        assert_eq!(
            stdout(child("launch", &[]).env("PARLANE_CPU", path.name().to_uppercase())),
            format!("{path} [1] ran")
        );
    }
    assert_eq!(stdout(child("launch", &[]).env("PARLANE_CPU", "")), stdout(&mut child("launch", &[])));
    Ok(())
}

fn bad_values_name_their_variable() -> Result<()> {
    let mut cases = vec![("PARLANE_CPU", "avx9", "rust-avx2"), ("PARLANE_CPU", "cuda", "not a CPU path")];
    cases.extend(["0", "-1", "two", "1.5", "5000"].map(|value| ("PARLANE_THREADS", value, "from 1 to 4096")));
    if !cfg!(feature = "ispc") && cfg!(target_arch = "x86_64") {
        cases.push(("PARLANE_CPU", "ispc-sse4", "`ispc` feature"));
    }
    for (variable, value, advice) in cases {
        assert_contains(
            &stdout(child("launch", &[]).env(variable, value)),
            &["none [0]", &format!("{variable}={value}"), advice],
        );
    }
    Ok(())
}

fn bad_settings_are_refused() -> Result<()> {
    assert_error(Device::cpu().with_threads(0), &["from 1 to 4096"]);
    for path in Backend::available().chain([Backend::Cuda, Backend::None]) {
        assert_eq!(path.to_string().parse::<Backend>()?, path);
    }
    assert_error(Device::cpu().with_backend(Backend::Cuda), &["not a CPU path"]);
    Ok(())
}
