//! Poses as a CUDA driver with one GPU, as far as parlane probes it.

#[unsafe(no_mangle)]
extern "C" fn cuInit(_flags: u32) -> u32 {
    0
}

#[unsafe(no_mangle)]
extern "C" fn cuDriverGetVersion(version: &mut i32) -> u32 {
    *version = std::env::var("FAKE_DRIVER_VERSION").unwrap().parse().unwrap();
    0
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetCount(count: &mut i32) -> u32 {
    *count = 1;
    0
}
