//! The report that goes with a bug.

use crate::settings::CpuSettings;
use crate::{Backend, Device, DeviceInfo, cpu, cuda};

/// What parlane finds on this machine, for a bug report: its version and features, the CPU paths,
/// threads, ISPC, the driver, NVRTC, the kernel cache and the devices. What is missing says why.
///
/// The text is for reading. Its form can change in any release.
pub fn environment() -> String {
    let features = [
        ("cuda", cfg!(feature = "cuda")),
        ("ispc", cfg!(feature = "ispc")),
        ("ndarray", cfg!(feature = "ndarray")),
        ("tracing", cfg!(feature = "tracing")),
    ];
    let features: Vec<_> = features.into_iter().filter_map(|(name, is_on)| is_on.then_some(name)).collect();
    let settings = CpuSettings::default().or_env();
    let mut lines = vec![
        (
            "parlane",
            Ok(format!(
                "{} on {} {}, features [{}]",
                env!("CARGO_PKG_VERSION"),
                std::env::consts::ARCH,
                std::env::consts::OS,
                features.join(", ")
            )),
        ),
        ("CPU paths", Ok(Backend::available().map(Backend::name).collect::<Vec<_>>().join(", "))),
        (
            "forced path",
            settings.clone().map(|settings| settings.path.map_or("none", Backend::name).to_owned()),
        ),
        ("threads", settings.map(|settings| cpu::threads(settings.threads.map(usize::from)).to_string())),
        (
            "ISPC",
            Ok(option_env!("PARLANE_ISPC_VERSION")
                .filter(|_| cfg!(feature = "ispc"))
                .unwrap_or("not used in this build")
                .to_owned()),
        ),
    ];
    lines.extend(cuda::describe());
    for device in Device::list() {
        let described = device.info().map(|DeviceInfo { name, memory, free_memory, capability }| {
            match (memory, free_memory, capability) {
                (Some(memory), Some(free), Some((major, minor))) => format!(
                    "{device}: {name}, capability {major}.{minor}, {} of {} MiB free",
                    free >> 20,
                    memory >> 20
                ),
                _ => format!("{device}: {name}"),
            }
        });
        lines.push(("device", described));
    }
    lines
        .into_iter()
        .map(|(name, value)| format!("{name:<12}{}\n", value.unwrap_or_else(|error| error.to_string())))
        .collect()
}
