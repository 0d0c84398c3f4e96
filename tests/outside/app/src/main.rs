//! Prints what its kernels compute and where they run, and whether CUDA can be used.

#![forbid(unsafe_code)]
#![deny(warnings)]

use parlane::{Device, foreign_kernel, parallel_for, vectorized};

foreign_kernel! {
    // SAFETY: the body touches items start..end of `v` and nothing else.
    unsafe extern {
        fn scale(v: &mut f32) { ispc: "scale" }
    }
}

#[parlane::kernels]
mod once {
    #[kernel]
    pub fn scale(v: &mut f32) {
        *v *= 2.0;
    }
}

/// The build script cannot see a kernel that a macro writes.
#[cfg(feature = "hidden")]
macro_rules! hidden {
    ($factor:literal) => {
        vectorized!(|v: &f32| *v * $factor, &[1.0]).backend(&Device::cpu())
    };
}

fn main() -> parlane::Result<()> {
    for error in [0, 1].into_iter().filter_map(|index| Device::cuda(index).err()) {
        println!("{error}");
    }
    println!("best: {}", Device::best());
    let (cpu, mut ours, mut theirs) = (Device::cpu(), [5.0], [5.0]);
    let first = vectorized!(scale, &mut ours).or_scalar(|v| *v *= 2.0);
    let second = vectorized!(other::scale, &mut theirs);
    println!("by hand on {} and {}", first.backend(&cpu), second.backend(&cpu));
    parallel_for(&cpu, 1, first)?;
    parallel_for(&cpu, 1, second)?;
    println!("by hand: {ours:?} {theirs:?}");

    let (mut ours, mut theirs) = ([5.0], [5.0]);
    let (first, second) = (vectorized!(once::scale, &mut ours), vectorized!(other::once::scale, &mut theirs));
    println!("once on {} and {}", first.backend(&cpu), second.backend(&cpu));
    parallel_for(&cpu, 1, first)?;
    parallel_for(&cpu, 1, second)?;
    println!("once: {ours:?} {theirs:?}");
    #[cfg(feature = "hidden")]
    println!("hidden on {}", hidden!(7.0));
    Ok(())
}
