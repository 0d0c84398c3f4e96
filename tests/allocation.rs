//! A short launch allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use parlane::{Device, Index, parallel_for, vectorized};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it only counts, and leaves the rest to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, ptr: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(ptr, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_repeated_short_launch_does_not_allocate() -> parlane::Result<()> {
    for device in Device::list() {
        let (x, mut y) =
            (parlane::Tensor::from_slice(&device, &[1.0f32; 1000])?, parlane::Tensor::zeros(&device, 1000)?);
        let mut launches = || {
            parallel_for(
                &device,
                1000,
                vectorized!(|y: &mut f32, x: &f32, a: f32| *y += a * *x, &mut y, &x, 2.0),
            )?;
            parallel_for(
                &device,
                1000,
                vectorized!(|y: &mut f32, x: &[f32], at: Index<1>| *y += x[999 - at[0]], &mut y, &x),
            )
        };
        launches()?;
        let before = ALLOCATIONS.get();
        launches()?;
        assert_eq!(ALLOCATIONS.get(), before, "on {device}");
        assert_eq!(y.to_vec()?, [6.0; 1000]);
        assert!(ALLOCATIONS.get() > before);
    }
    Ok(())
}
