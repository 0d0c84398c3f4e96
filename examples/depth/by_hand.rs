//! The bilateral filter, written three times: for ISPC, for CUDA and as a closure.

use parlane::{Grid, Index, Kernel, Tensor, foreign_kernel, vectorized};

foreign_kernel! {
    // SAFETY: both bodies write items start..end of `out`. They read `depth` at those items and at
    // neighbours within its sizes, and `filter` gives it the shape of `out`.
    unsafe extern {
        fn bilateral(out: &mut f32, at: Index<2>, depth: Grid<u16, 2>, space: f32, range: f32) {
            ispc: "bilateral",
            cuda: include_str!("../../kernels/bilateral.cu"),
        }
    }
}

pub fn filter<'a>(
    out: &'a mut Tensor<f32>,
    depth: &'a Tensor<u16>,
    [space, range]: [f32; 2],
) -> impl Kernel<Output = ()> + 'a {
    assert_eq!(out.shape(), depth.shape());
    vectorized!(bilateral, out, depth, space, range)
        .or_scalar(|out, at, depth, space, range| *out = pixel(at, depth, space, range))
}

pub fn pixel(at: Index<2>, depth: Grid<u16, 2>, space: f32, range: f32) -> f32 {
    let centre = f32::from(depth[at]);
    if centre == 0.0 {
        return 0.0;
    }
    let (mut sum, mut total) = (0.0, 0.0);
    for dy in -3..4isize {
        for dx in -3..4isize {
            if let Some(&value @ 1..) =
                depth.get([at[0].wrapping_add_signed(dy), at[1].wrapping_add_signed(dx)])
            {
                let (value, near) = (f32::from(value), (dx * dx + dy * dy) as f32 * space);
                let weight = (-near - (value - centre) * (value - centre) * range).exp();
                sum += weight * value;
                total += weight;
            }
        }
    }
    sum / total
}
