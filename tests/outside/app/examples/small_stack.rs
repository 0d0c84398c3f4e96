//! Launches on a stack of 128 KiB, which the direct calls fit. Without optimisation a gang's frame is far larger.

use parlane::reduce::Sum;
use parlane::{
    Backend, Device, Result, compact, fold, parallel_reduce, parallel_scan, transform, vectorized,
};

#[parlane::kernels]
mod k {
    #[kernel]
    pub fn wave(x: &f32) -> f32 {
        x.sin() + x.cos().exp()
    }

    #[kernel]
    pub fn tabled(x: &f32) -> f32 {
        let mut table = [*x; 4000];
        table[*x as usize] += 1.0;
        table[1]
    }

    #[kernel]
    pub fn flagged(x: &u8, count: usize) -> u8 {
        let mut flags = [false; 16_000];
        for i in 0..count {
            flags[i] = *x > i as u8;
        }
        u8::from(flags[count / 2])
    }

    pub fn last(_: f32, b: f32) -> f32 {
        b
    }
}

fn launch(device: &Device) -> Result<()> {
    let (x, mut y) = ([1.5; 64], [0.0; 64]);
    let wave = k::wave(&1.5);
    transform(device, &mut y, vectorized!(k::tabled, &x))?;
    assert_eq!(y, [k::tabled(&1.5); 64]);
    let mut flags = [0; 64];
    transform(device, &mut flags, vectorized!(k::flagged, &[9; 64], 3))?;
    assert_eq!(flags, [1; 64]);
    parallel_scan(device, &mut y, vectorized!(k::wave, &x), fold!(k::last, 0.0))?;
    assert_eq!(y, [wave; 64]);
    assert_eq!(parallel_reduce(device, 64, vectorized!(k::wave, &x), fold!(k::last, 0.0))?, wave);
    assert_eq!(parallel_reduce(device, 2, vectorized!(k::wave, &x[..2]), Sum)?, 2.0 * wave);
    assert_eq!(compact(device, 64, vectorized!(|x: &f32| Some(x.sin()), &x))?.len(), 64);
    Ok(())
}

fn main() -> Result<()> {
    let cpu = Device::cpu();
    let forced = Backend::available()
        .filter(|&path| path != Backend::Wide)
        .flat_map(move |path| cpu.with_backend(path));
    let devices: Vec<_> = forced.chain([cpu]).collect();
    let small = std::thread::Builder::new().stack_size(128 << 10);
    small.spawn(move || devices.iter().try_for_each(launch)).unwrap().join().unwrap()?;
    println!("every path agrees");
    Ok(())
}
