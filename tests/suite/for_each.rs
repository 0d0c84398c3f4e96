//! Maps, as Thrust's `for_each` is used, and the ready-made kernels.

use parlane::{
    Device, Int, Result, Scalar, Stream, Tensor, View, kernels, offload, ops, parallel_for, transform,
    vectorized,
};

use crate::common::{Suite, assert_error, tensor};
use crate::tests;

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: marks_for_ten_types, many_live_values, ready_made_kernels);
    tests!(suite, DEVICES: fill_never_clones);
    tests!(suite: fill_keeps_its_value_off_the_stack);
    tests!(suite, DEVICES: marks_on_a_stream_of_its_own, offload_keeps_to_a_small_budget);
    tests!(suite, GPU: what_offload_refuses, offload_follows_the_layout_of_unified_memory);
}

#[kernels]
mod k {
    use parlane::prelude::*;

    #[kernel(T = [i8, i16, i32, i64, u8, u16, u32, u64, f32, f64])]
    pub fn mark<T: Scalar>(position: &T, marks: &[Atomic<u32>]) {
        marks[position.cast::<usize>()].store(1);
    }

    /// It counts its clones.
    pub struct Generation(pub u32);

    #[allow(clippy::non_canonical_clone_impl, reason = "it is under test")]
    impl Clone for Generation {
        fn clone(&self) -> Self {
            Self(self.0 + 1)
        }
    }

    #[kernel]
    pub fn many_live(x: &u32) -> u32 {
        let mut live = [*x; 64];
        for i in 1..64 {
            live[i] = live[i - 1].wrapping_mul(31).wrapping_add(i as u32);
        }
        let mut sum = 0u32;
        for i in 0..64 {
            sum = sum.rotate_left(3) ^ live[63 - i].wrapping_mul(live[i]);
        }
        sum
    }

    #[kernel]
    pub fn scaled(y: &mut f32, x: &u8, table: &[f32], at: Index<2>) {
        *y += table[*x as usize] + at[0] as f32;
    }
}

fn marks<T: Scalar>(device: &Device) -> Result<()> {
    let positions = tensor(device, &[3, 2, 3, 4, 6].map(T::of));
    for (device, n, expected) in [
        (*device, 5, [0, 0, 1, 1, 1, 0, 1]),
        (*device, 2, [0, 0, 1, 1, 0, 0, 0]),
        (device.with_threads(1).unwrap_or(*device), 5, [0, 0, 1, 1, 1, 0, 1]),
    ] {
        let mut marks = Tensor::zeros(&device, 7)?;
        parallel_for(&device, n, vectorized!(k::mark, positions.view().slice(0, ..n)?, &mut marks))?;
        assert_eq!(marks.to_vec()?, expected);
    }
    Ok(())
}

fn marks_for_ten_types(device: &Device) -> Result<()> {
    let all = [
        marks::<i8>,
        marks::<i16>,
        marks::<i32>,
        marks::<i64>,
        marks::<u8>,
        marks::<u16>,
        marks::<u32>,
        marks::<u64>,
        marks::<f32>,
        marks::<f64>,
    ];
    all.iter().try_for_each(|marks| marks(device))
}

fn marks_on_a_stream_of_its_own(device: &Device) -> Result<()> {
    Stream::scoped(device, |stream| marks::<i32>(device).and(stream.synchronize()))?
}

fn many_live_values(device: &Device) -> Result<()> {
    let (values, mut out) = (Vec::from_iter(0..1000), Tensor::zeros(device, 1000)?);
    transform(device, &mut out, vectorized!(k::many_live, &tensor(device, &values)))?;
    assert!(out.to_vec()?.into_iter().eq(values.iter().map(k::many_live)));
    Ok(())
}

fn ready_made_kernels(device: &Device) -> Result<()> {
    macro_rules! gives {
        ($($op:ident($($input:expr),*) == $expected:expr;)*) => {$({
            let mut out = tensor(device, &$expected.map(|_| Default::default()));
            transform(device, &mut out, vectorized!(ops::$op, $(&tensor(device, &$input)),*))?;
            let mut found = $expected;
            found.copy_from_slice(&out.to_vec()?);
            assert_eq!(found, $expected, stringify!($op));
        })*};
    }
    gives! {
        cast([3e9f32, -1.5, f32::NAN]) == [i32::MAX, -1, 0];
        sub([1u8, 5], [2]) == [255u8, 3];
        mul([1.5f64, 2.0], [2.0]) == [3.0f64, 4.0];
        rem([-9i16, 9], [4]) == [-1i16, 1];
        abs([-3i8, 4]) == [3i8, 4];
        min([f32::NAN, 1.0], [4.0]) == [4.0f32, 1.0];
        le([1u64, 2, 3], [2]) == [true, true, false];
        xor([true, false], [true]) == [false, true];
        not([1u16]) == [u16::MAX - 1];
        select([true, false], [1, 2], [3, 4]) == [1i32, 4];
        gather([10i64, 20, 30], [2u32, 0]) == [30i64, 10];
        sin([1e9f32]) == [0.545_843_4_f32];
        hypot([3.0f64], [4.0]) == [5.0f64];
        copy([[1u8, 2, 3]]) == [[1u8, 2, 3]];
    }
    fn out_of_bounds<I: Int>(device: &Device) -> Result<Vec<u8>> {
        let mut out = Tensor::zeros(device, 1)?;
        transform(
            device,
            &mut out,
            vectorized!(ops::gather, &tensor(device, &[1u8]), &tensor(device, &[I::of(-1)])),
        )
        .and_then(|()| out.to_vec())
    }
    assert_error(out_of_bounds::<i32>(device), &["gather", "out of bounds"]);
    Ok(())
}

fn offload_keeps_to_a_small_budget(device: &Device) -> Result<()> {
    let (shape, table) = ([301, 1003], Vec::from_iter((0..256).map(|i| i as f32 * 0.5)));
    let x: Vec<_> = (0..301 * 1003).map(|i| (i * 7) as u8).collect();
    let (x, mut y) = (View::from_slice(&x, [1003, 301])?.transpose(), Tensor::zeros(&Device::cpu(), shape)?);
    let mut expected = y.to(&Device::cpu())?;
    for budget in [100_000, 1 << 30] {
        offload::parallel_for(device, budget, shape, vectorized!(k::scaled, &mut y, x, &table))?;
        parallel_for(&Device::cpu(), shape, vectorized!(k::scaled, &mut expected, x, &table))?;
        assert!(y.as_slice()? == expected.as_slice()?);
    }
    assert_error(
        offload::parallel_for(device, 100_000, shape, vectorized!(k::scaled, &mut y, x, &table[..255])),
        &["out of bounds"],
    );
    Ok(())
}

fn what_offload_refuses(gpu: &Device) -> Result<()> {
    assert_error(
        offload::transform(gpu, 100, &mut [0.0f32], vectorized!(ops::neg, &[1.0f32])),
        &["at least 128 bytes"],
    );
    assert_error(
        offload::parallel_for(gpu, 1 << 20, 1, vectorized!(k::mark, &[0], &mut [0])),
        &["atomics `marks`"],
    );
    assert_error(
        offload::transform(gpu, 1 << 20, &mut [0], vectorized!(ops::neg, &tensor(gpu, &[1]))),
        &["cuda:0"],
    );
    Ok(())
}

fn fill_never_clones(device: &Device) -> Result<()> {
    let mut all = Tensor::zeros(device, 4)?;
    parallel_for(device, 4, vectorized!(ops::fill, &mut all, k::Generation(7)))?;
    let generations: Vec<_> = all.to_vec()?.iter().map(|generation| generation.0).collect();
    assert_eq!(generations, [7; 4]);
    Ok(())
}

/// The element is larger than a helper's whole stack.
fn fill_keeps_its_value_off_the_stack() -> Result<()> {
    const BYTES: usize = 3 << 20;
    let fill = || {
        let cpu = Device::cpu().with_threads(2)?;
        let mut all = Tensor::<[u8; BYTES]>::zeros(&cpu, 32)?;
        parallel_for(&cpu, 32, vectorized!(ops::fill, &mut all, [2; BYTES]))?;
        assert!(all.as_slice()?.iter().all(|element| element[BYTES - 1] == 2));
        Ok(())
    };
    let caller = std::thread::Builder::new().stack_size(64 * BYTES).spawn(fill);
    caller.expect("the thread starts").join().expect("it does not panic")
}

fn offload_follows_the_layout_of_unified_memory(gpu: &Device) -> Result<()> {
    let (mut table, mut one, mut out) =
        (Tensor::unified(gpu, 6)?, Tensor::unified(gpu, 1)?, Tensor::unified(gpu, 12)?);
    table.copy_from(&[1, 2, 3, 4, 5, 6])?;
    one.copy_from(&[10])?;
    let (backwards, even) = (table.view().reverse(0)?, out.view_mut().step_by(0, 2)?);
    offload::transform(gpu, 1 << 20, even, vectorized!(ops::add, backwards, &one))?;
    assert_eq!(out.to_vec()?, [16, 0, 15, 0, 14, 0, 13, 0, 12, 0, 11, 0]);
    Ok(())
}
