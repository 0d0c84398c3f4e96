//! Poses as a CUDA driver with one GPU of compute capability 7.0, as far as parlane probes it.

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

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGet(device: &mut i32, index: i32) -> u32 {
    *device = index;
    0
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetAttribute(value: &mut i32, attribute: u32, _device: i32) -> u32 {
    const MAJOR: u32 = 75;
    const MINOR: u32 = 76;
    *value = match attribute {
        MAJOR => 7,
        MINOR => 0,
        _ => 1,
    };
    0
}
