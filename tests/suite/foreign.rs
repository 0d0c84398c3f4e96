//! Hand-written kernels, on every back end.

use parlane::prelude::*;
use parlane::{Backend, Device, Kernel, Result, Tensor, foreign_kernel, parallel_for, transform, vectorized};

use crate::common::{LENGTHS, Suite, assert_error, cycled, tensor};
use crate::tests;

#[path = "../../examples/depth/by_hand.rs"]
mod filter;
#[path = "../../examples/own_kernels/by_hand.rs"]
mod workloads;

const CUDA: &str = include_str!("../../kernels/suite.cu");

foreign_kernel! {
    // SAFETY: each body touches items start..end of its own-element arguments. `lookup` is given
    // no empty table, and `last_index` no empty slice.
    unsafe extern {
        pub fn fill<T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, f32, f64]>(v: &mut T, value: T) {
            ispc: "fill",
            wide: |v, value| v.fill(value),
            cuda: CUDA,
        }
        pub fn increment<T = [i8, i16, i32, i64, u8, u16, u32, u64, f32, f64]>(v: &mut T) {
            ispc: "increment",
            wide: |v| v.iter_mut().for_each(|v| *v += 1 as T),
            cuda: CUDA,
        }
        fn positive(x: &i32) -> bool {
            ispc: "positive",
            wide: |x, out| out.iter_mut().zip(x).for_each(|(out, x)| *out = *x > 0),
            cuda: CUDA,
        }
        fn looks_up(out: &mut u8, table: [u8; 1 << 20]) { wide: |out, table| out.fill(table[3]) }
        fn nothing() -> () { ispc: "nothing", wide: || (), cuda: CUDA }
        fn weigh(
            out: &mut f64, a: &u8, b: i8, c: u16, d: &i16, e: u32, f: i32, g: u64, h: i64, j: f32, k: f64, l: bool, m: [f32; 3],
        ) {
            ispc: "weigh",
            cuda: CUDA,
        }
        fn last_index(at: Index<1>, largest: &[Atomic<i64>]) { ispc: "last_index", cuda: CUDA }
        fn lookup(point: &mut [f32; 2], row: &u32, table: Grid<f32, 2>, bias: &[f32]) { ispc: "lookup", cuda: CUDA }
        fn double_in_tasks(v: &mut i32) { ispc: "double_in_tasks" }
        fn misspelt(v: &mut f32) { cuda: "__device__ void misspelt(int64_t start, int64_t end, float* v) {\n\n  v[start] = tow;\n}" }
        fn mistyped(v: &mut f32) { cuda: "__device__ void mistyped(int64_t start, int64_t end, double* v) {}" }
    }
}

pub fn add(suite: &mut Suite) {
    tests!(suite, FOREIGN:
        every_type_at_every_length, bools_are_zero_or_one, takes_no_arguments, takes_thirteen_arguments,
        takes_whole_buffers, inputs_broadcast, one_binding_launches_again, the_workloads_match_their_closures,
        writes_past_2_gib,
    );
    suite.on(&crate::common::FOREIGN[2..], "::foreign::counts_past_2_to_the_32", counts_past_2_to_the_32);
    suite.on(&[Backend::IspcSse4], "::foreign::ispc_can_launch_tasks", ispc_can_launch_tasks);
    tests!(suite: takes_slices_vectors_and_mut_variables, prefers_ispc_then_wide_then_the_closure);
    tests!(suite: a_large_value_has_room_on_the_stack);
    tests!(suite, GPU: a_compile_error_leaves_the_gpu_usable);
    suite.with_nvrtc("::foreign::the_cuda_sources_compile", the_cuda_sources_compile);
    suite.with_nvrtc("::foreign::a_compile_error_has_the_users_line", a_compile_error_has_the_users_line);
}

/// 0, 1, each side of every vector and block width, and a launch for many threads.
fn lengths() -> impl Iterator<Item = usize> {
    [0, 1, 10_000_000]
        .into_iter()
        .chain([4, 8, 16, 32, 64, 256].into_iter().flat_map(|width| width - 1..=width + 1))
}

fn filled<T: Scalar>(device: &Device, n: usize, value: T) -> Result<Tensor<T>> {
    let mut v = Tensor::zeros(device, n)?;
    parallel_for(device, n, vectorized!(fill, &mut v, value).or_scalar(|v, value| *v = value))?;
    Ok(v)
}

fn every_type_at_every_length(device: &Device) -> Result<()> {
    macro_rules! check {
        ($n:ident: $($ty:ident)*) => {$(
            let mut v = filled(device, $n, 41 as $ty)?;
            parallel_for(device, $n, vectorized!(increment, &mut v).or_scalar(|v| *v += 1 as $ty))?;
            assert!(v.to_vec()? == vec![42 as $ty; $n], "{} at {}", stringify!($ty), $n);
        )*};
    }
    for n in lengths() {
        assert!(filled(device, n, true)?.to_vec()? == vec![true; n]);
        check!(n: i8 i16 i32 i64 u8 u16 u32 u64 f32 f64);
    }
    Ok(())
}

fn bools_are_zero_or_one(device: &Device) -> Result<()> {
    for n in LENGTHS {
        let (x, mut out) = (tensor(device, &cycled(&[-1, 2], n)), Tensor::zeros(device, n)?);
        transform(device, &mut out, vectorized!(positive, &x).or_scalar(|x| *x > 0))?;
        let flags = out.to_vec()?;
        // SAFETY: any initialised memory can be read as bytes.
        assert_eq!(unsafe { std::slice::from_raw_parts(flags.as_ptr().cast::<u8>(), n) }, cycled(&[0, 1], n));
    }
    Ok(())
}

fn takes_no_arguments(device: &Device) -> Result<()> {
    let kernel = vectorized!(nothing).or_scalar(|| ());
    assert!(format!("{device:?}").contains(kernel.backend(device).name()));
    parallel_for(device, 1000, kernel)?;
    device.synchronize()
}

fn takes_thirteen_arguments(device: &Device) -> Result<()> {
    let (a, d, mut out) =
        (tensor(device, &[1u8; 33]), tensor(device, &[-20i16; 33]), Tensor::zeros(device, 33)?);
    let kernel = vectorized!(
        weigh,
        &mut out,
        &a,
        -3,
        40_000,
        &d,
        3_000_000_000,
        -500,
        1 << 40,
        -(1 << 33),
        0.5,
        0.25,
        true,
        [9.0, 9.0, 0.125]
    );
    let kernel = kernel.or_scalar(|out, a, b, c, d, e, f, g, h, j, k, l, m| {
        let terms = [
            (*a).into(),
            b.into(),
            c.into(),
            (*d).into(),
            e.into(),
            f.into(),
            g as f64,
            h as f64,
            j.into(),
            k,
            l.into(),
            m[2].into(),
        ];
        *out = terms.iter().sum();
    });
    parallel_for(device, 33, kernel)?;
    assert_eq!(out.to_vec()?, [1_093_921_732_663.875; 33]);
    Ok(())
}

fn takes_whole_buffers(device: &Device) -> Result<()> {
    let table = tensor(device, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]).reshape([2, 3])?;
    let (rows, bias, mut points) =
        (tensor(device, &cycled(&[1, 0], 65)), tensor(device, &[0.0, 0.5]), Tensor::zeros(device, 65)?);
    let kernel =
        vectorized!(lookup, &mut points, &rows, &table, &bias).or_scalar(|point, &row, table, bias| {
            *point =
                [table[[row as usize, 0]], table[[row as usize, table.dim(1) - 1]] + bias[bias.len() - 1]];
        });
    parallel_for(device, 65, kernel)?;
    assert_eq!(points.to_vec()?, cycled(&[[4.0, 6.5], [1.0, 3.5]], 65));
    Ok(())
}

fn inputs_broadcast(device: &Device) -> Result<()> {
    for cols in [3, 100, 5000] {
        let row: Vec<i32> = (0..cols).map(|i| i % 3).collect();
        let cols = cols as usize;
        let by_column: Vec<bool> = (0..4 * cols).map(|i| !(i % cols).is_multiple_of(3)).collect();
        let by_row: Vec<bool> = (0..4 * cols).map(|i| i / cols % 2 == 1).collect();
        let inputs =
            [tensor(device, &row), tensor(device, &[0, 1, 0, 1]).reshape([4, 1])?, tensor(device, &[7])];
        for (x, expected) in inputs.iter().zip([by_column, by_row, vec![true; 4 * cols]]) {
            let mut out = Tensor::zeros(device, [4, cols])?;
            transform(device, &mut out, vectorized!(positive, x).or_scalar(|x| *x > 0))?;
            assert_eq!(out.to_vec()?, expected);
        }
    }
    Ok(())
}

fn one_binding_launches_again(device: &Device) -> Result<()> {
    let mut v = Tensor::<u8>::zeros(device, 5)?;
    let mut kernel = vectorized!(increment, &mut v).or_scalar(|v| *v += 1);
    (0..3).try_for_each(|_| parallel_for(device, 5, &mut kernel))?;
    assert_eq!(v.to_vec()?, [3; 5]);
    Ok(())
}

fn the_workloads_match_their_closures(device: &Device) -> Result<()> {
    let run = |device: &Device| {
        let x = tensor(device, &(0..333).map(|i| i as f32 / 111.0 - 2.0).collect::<Vec<_>>());
        let (mut y, mut steps) = (x.to(device)?, Tensor::zeros(device, 333)?);
        parallel_for(
            device,
            333,
            vectorized!(workloads::saxpy, &mut y, &x, -0.7).or_scalar(|y, x, a| *y += a * x),
        )?;
        transform(
            device,
            &mut steps,
            vectorized!(workloads::mandelbrot, &x, &y, 99).or_scalar(workloads::mandelbrot_scalar),
        )?;
        let depths: Vec<u16> =
            (0..37 * 71).map(|i| if i % 11 == 0 { 0 } else { 5000 + i * 7 % 400 }).collect();
        let (depth, mut smooth) =
            (tensor(device, &depths).reshape([37, 71])?, Tensor::zeros(device, [37, 71])?);
        parallel_for(device, [37, 71], filter::filter(&mut smooth, &depth, [0.08, 2e-5]))?;
        Ok::<_, parlane::Error>((y.to_vec()?, steps.to_vec()?, smooth.to_vec()?))
    };
    let (found, expected) = (run(device)?, run(&Device::cpu().with_backend(Backend::Scalar)?)?);
    assert_eq!((found.0, found.1), (expected.0, expected.1));
    assert!(found.2.iter().zip(expected.2).all(|(a, b)| (a - b).abs() < 0.05));
    Ok(())
}

fn writes_past_2_gib(device: &Device) -> Result<()> {
    let _alone = crate::common::large_memory();
    let n = (1 << 29) + 64;
    let mut v = Tensor::<f32>::zeros(device, n)?;
    parallel_for(device, n, vectorized!(increment, &mut v).or_scalar(|v| *v += 1.0))?;
    let v = if device.is_cpu() { v } else { v.to(&Device::cpu())? };
    assert!(v.as_slice()?.chunks(64).all(|chunk| chunk == [1.0; 64]));
    Ok(())
}

fn counts_past_2_to_the_32(device: &Device) -> Result<()> {
    for n in [(1 << 31) - 1, 1 << 31, (1 << 32) + 3] {
        let mut largest = tensor(device, &[0]);
        parallel_for(device, n, vectorized!(last_index, &mut largest))?;
        assert_eq!(largest.to_vec()?, [n as i64 - 1]);
    }
    Ok(())
}

fn ispc_can_launch_tasks(device: &Device) -> Result<()> {
    let mut v = [1, 2, 3];
    parallel_for(device, 3, vectorized!(double_in_tasks, &mut v))?;
    assert_eq!(v, [2, 4, 6]);
    Ok(())
}

fn takes_slices_vectors_and_mut_variables() -> Result<()> {
    let cpu = Device::cpu();
    let mut v = vec![0u8; 70];
    parallel_for(&cpu, 70, vectorized!(fill::<u8>, &mut v, 7).or_scalar(|v, value| *v = value))?;
    let middle = &mut v[3..40];
    for _ in 0..2 {
        parallel_for(&cpu, 37, vectorized!(increment, middle).or_scalar(|v| *v += 1))?;
    }
    assert_eq!(v, [&[7; 3][..], &[9; 37], &[7; 30]].concat());
    Ok(())
}

fn prefers_ispc_then_wide_then_the_closure() -> Result<()> {
    let (cpu, mut v) = (Device::cpu(), [0]);
    let ispc = Backend::available().find(|path| path.name().starts_with("ispc"));
    assert_eq!(vectorized!(increment, &mut v).or_scalar(|_| ()).backend(&cpu), ispc.unwrap_or(Backend::Wide));
    assert_eq!(
        vectorized!(double_in_tasks, &mut v).or_scalar(|_| ()).backend(&cpu),
        ispc.unwrap_or(Backend::Scalar)
    );
    assert_eq!(vectorized!(double_in_tasks, &mut v).backend(&cpu), ispc.unwrap_or(Backend::None));
    assert_eq!((|_: usize| ()).backend(&cpu), Backend::Scalar);
    Ok(())
}

fn the_cuda_sources_compile() -> Result<()> {
    let (mut f, mut depths) = (Tensor::<f32>::zeros(&Device::cpu(), 1)?, Tensor::zeros(&Device::cpu(), 1)?);
    vectorized!(fill, &mut [true], true).check_cuda()?;
    vectorized!(increment, &mut depths).check_cuda()?;
    vectorized!(positive, &[1]).check_cuda()?;
    vectorized!(weigh, &mut [], &[], 0, 0, &[], 0, 0, 0, 0, 0.0, 0.0, true, [0.0; 3]).check_cuda()?;
    vectorized!(last_index, &mut []).check_cuda()?;
    vectorized!(lookup, &mut [], &[], &f, &f).check_cuda()?;
    vectorized!(workloads::saxpy, &mut f, &[], 0.0).check_cuda()?;
    vectorized!(workloads::mandelbrot, &f, &f, 0).check_cuda()?;
    filter::filter(&mut f, &depths, [0.08, 2e-5]).check_cuda()
}

fn a_compile_error_has_the_users_line() -> Result<()> {
    assert_error(vectorized!(misspelt, &mut []).check_cuda(), &["misspelt.cu(3)", "\"tow\" is undefined"]);
    assert_error(vectorized!(mistyped, &mut []).check_cuda(), &["`mistyped`", "\"float *\"", "\"double *\""]);
    Ok(())
}

fn a_compile_error_leaves_the_gpu_usable(gpu: &Device) -> Result<()> {
    let mut v = tensor(gpu, &[1.0]);
    assert_error(parallel_for(gpu, 1, vectorized!(misspelt, &mut v)), &["misspelt.cu(3)"]);
    parallel_for(gpu, 1, vectorized!(increment, &mut v))?;
    assert_eq!(v.to_vec()?, [2.0]);
    Ok(())
}

fn a_large_value_has_room_on_the_stack() -> Result<()> {
    let on_stack = |bytes: usize| std::thread::Builder::new().stack_size(bytes);
    let bind = move || {
        let mut out = [0; 100];
        let mut kernel = vectorized!(looks_up, &mut out, [7; 1 << 20]);
        std::thread::scope(|scope| {
            let launch =
                on_stack(256 << 10).spawn_scoped(scope, || parallel_for(&Device::cpu(), 100, &mut kernel));
            launch.expect("the thread starts").join().expect("it does not panic")
        })
        .map(|()| out)
    };
    let out =
        on_stack(64 << 20).spawn(bind).expect("the thread starts").join().expect("it does not panic")?;
    assert_eq!(out, [7; 100]);
    Ok(())
}
