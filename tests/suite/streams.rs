//! Streams, events, scopes and kinds of memory.

use std::sync::RwLock;
use std::time::Duration;
use std::{panic, thread};

use fastrand::Rng;
use parlane::{
    Device, Graph, Number, Result, Stream, Tensor, graph, kernels, ops, parallel_for, transform, vectorized,
};

use crate::common::{Suite, assert_contains, assert_error, tensor};
use crate::tests;

pub fn add(suite: &mut Suite) {
    tests!(suite, DEVICES:
        as_open3d_tests_scopes, scopes_nest_and_a_panic_undoes_them, as_taskflow_tests_unified_memory, work_on_one_tensor_is_ordered,
        events_time_work, halves_on_two_threads_are_both_waited_for, pinned_memory_is_the_hosts, raw_pointers_and_streams_go_both_ways, threads_agree_with_a_serial_model,
    );
    tests!(suite, GPU: unified_memory_is_limited, the_per_thread_stream_is_refused);
    #[cfg(feature = "cuda")]
    tests!(suite, GPU: the_default_pool_is_left_alone);
    tests!(suite: devices_are_listed);
}

#[kernels]
pub mod k {
    use parlane::prelude::*;

    #[kernel(T = [i32, f32, f64])]
    pub fn plus<T: Number>(x: &T, step: T) -> T {
        *x + step
    }

    /// Takes milliseconds, since each step needs the one before.
    #[kernel]
    pub fn slow_fill(out: &mut u32, value: u32, steps: u32) {
        let mut state = *out | 1;
        for _ in 0..steps {
            state = state * state + 2;
        }
        *out = value * (state & 1);
    }
}

/// Runs `test` for Taskflow's sizes, on several threads at once.
pub fn for_taskflow_sizes(test: impl Fn(usize) -> Result<()> + Sync) -> Result<()> {
    let sizes = std::iter::successors(Some(1), |&n| Some(if n <= 100 { n + 1 } else { 2 * n + 1 }))
        .take_while(|&n| n <= 1_234_567);
    let test = &test;
    thread::scope(|scope| {
        let threads = [0, 1, 2, 3]
            .map(|first| sizes.clone().skip(first).step_by(4))
            .map(|mut sizes| scope.spawn(move || sizes.try_for_each(test)));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

fn as_open3d_tests_scopes(device: &Device) -> Result<()> {
    let run = || {
        let (own, default) = (Stream::new(device)?, device.default_stream());
        let inside = |stream: &Stream| assert!(device.current_stream() == *stream && *stream != default);
        for _ in 0..100_000 {
            own.scope(|| inside(&own));
            assert_eq!(device.current_stream(), default);
            Stream::scoped(device, inside)?;
            assert_eq!(device.current_stream(), default);
        }
        Ok(())
    };
    thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(run)).into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

fn scopes_nest_and_a_panic_undoes_them(device: &Device) -> Result<()> {
    let (outer, inner, serial) = (Stream::new(device)?, Stream::new(device)?, Device::cpu().with_threads(1)?);
    device.scope(|| {
        outer.scope(|| {
            let panics = || {
                assert_eq!((Device::current(), device.current_stream()), (serial, inner.clone()));
                panic::resume_unwind(Box::new(5))
            };
            let payload =
                panic::catch_unwind(panic::AssertUnwindSafe(|| inner.scope(|| serial.scope(panics))))
                    .unwrap_err();
            assert_eq!(
                (payload.downcast_ref(), Device::current(), device.current_stream()),
                (Some(&5), *device, outer.clone())
            );
            let elsewhere = thread::scope(|scope| {
                scope.spawn(|| (Device::current(), device.current_stream())).join().unwrap()
            });
            assert_eq!(elsewhere, (Device::cpu(), device.default_stream()));
        })
    });
    assert_eq!(Device::current(), Device::cpu());
    Ok(())
}

fn as_taskflow_tests_unified_memory(device: &Device) -> Result<()> {
    fn run<T: Number>(device: &Device, n: usize) -> Result<()> {
        let [mut x, mut y, mut z] =
            [Tensor::<T>::unified(device, n)?, Tensor::unified(device, n)?, Tensor::unified(device, n)?];
        x.as_mut_slice()?.fill(T::of(n % 100));
        Stream::scoped(device, |_| {
            transform(device, &mut y, vectorized!(k::plus, &x, T::of(2)))?;
            transform(device, &mut x, vectorized!(k::plus, &y, T::of(-4)))?;
            transform(device, &mut z, vectorized!(ops::add, &x, &y))
        })??;
        for (tensor, expected) in
            [(z, 2 * (n as i32 % 100)), (x, n as i32 % 100 - 2), (y, n as i32 % 100 + 2)]
        {
            assert!(tensor.as_slice()?.iter().all(|&found| found == T::of(expected)));
        }
        Ok(())
    }
    for_taskflow_sizes(|n| run::<i32>(device, n).and(run::<f32>(device, n)).and(run::<f64>(device, n)))
}

fn work_on_one_tensor_is_ordered(device: &Device) -> Result<()> {
    let (first, second, mut x, mut y) = (
        Stream::new(device)?,
        Stream::new(device)?,
        Tensor::zeros(device, 100)?,
        Tensor::zeros(device, 100)?,
    );
    // The first round compiles, which would hide a race.
    for value in [41, 42] {
        first.scope(|| parallel_for(device, 100, vectorized!(k::slow_fill, &mut x, value, 200_000)))?;
        second.scope(|| transform(device, &mut y, vectorized!(ops::copy, &x)))?;
        assert_eq!(y.to_vec()?, [value; 100]);
        first.scope(|| parallel_for(device, 100, vectorized!(k::slow_fill, &mut x, value + 5, 200_000)))?;
        assert_eq!(x.to_vec()?, [value + 5; 100]);
        // A reader that is held up comes before a later writer, and before the memory's reuse.
        first.scope(|| {
            parallel_for(device, 100, vectorized!(k::slow_fill, &mut y, 0, 200_000))
                .and_then(|()| y.copy_from(&x))
        })?;
        second.scope(|| parallel_for(device, 100, vectorized!(ops::fill, &mut x, 0)))?;
        x = tensor(device, &[1; 100]);
        assert_eq!(y.to_vec()?, [value + 5; 100]);
    }
    Ok(())
}

fn events_time_work(device: &Device) -> Result<()> {
    let (stream, other, mut x) = (Stream::new(device)?, Stream::new(device)?, Tensor::zeros(device, 1)?);
    let start = stream.record()?;
    stream.scope(|| parallel_for(device, 1, vectorized!(k::slow_fill, &mut x, 1, 200_000)))?;
    let end = stream.record()?;
    other.wait(&end)?;
    other.synchronize()?;
    assert!(
        end.is_done()? && end.elapsed_since(&start)? > Duration::ZERO && start.elapsed_since(&end)?.is_zero()
    );
    assert_eq!(Device::cpu().default_stream().record()?.elapsed_since(&end).is_err(), device.is_cuda());
    Ok(())
}

fn pinned_memory_is_the_hosts(device: &Device) -> Result<()> {
    let (mut host, mut x) = (Tensor::<u32>::pinned(device, 100)?, Tensor::zeros(device, 100)?);
    for value in [1, 2] {
        parallel_for(device, 100, vectorized!(k::slow_fill, &mut x, value, 200_000))?;
        host.copy_from(&x)?;
        parallel_for(&Device::cpu(), 100, vectorized!(|x: &mut u32| *x += 10, &mut host))?;
        assert_eq!((host.device(), host.as_slice()?), (Device::cpu(), &[value + 10; 100][..]));
    }
    Ok(())
}

fn raw_pointers_and_streams_go_both_ways(device: &Device) -> Result<()> {
    let (stream, mut owner) = (Stream::new(device)?, tensor(device, &[1, 2, 3]));
    let lend = |first, raw| {
        assert_eq!(raw, stream.as_raw());
        // SAFETY: the stream and the three elements outlive this closure, and nothing else touches them.
        let (alias, mut borrowed) =
            unsafe { (Stream::from_raw(device, raw)?, Tensor::from_raw(device, first, 3)?) };
        alias.scope(|| parallel_for(device, 3, vectorized!(|x: &mut i32| *x *= 2, &mut borrowed)))
    };
    stream.scope(|| owner.with_raw(lend))??;
    assert_eq!(owner.to_vec()?, [2, 4, 6]);
    // SAFETY: a null pointer is refused.
    assert_error(unsafe { Tensor::<i32>::from_raw(device, std::ptr::null_mut(), 1) }, &["null"]);
    Ok(())
}

fn unified_memory_is_limited(gpu: &Device) -> Result<()> {
    // More than the card has at all, so parlane refuses it without asking the driver.
    assert_error(Tensor::<u8>::unified(gpu, gpu.info()?.memory.unwrap() + 1), &["out of memory"]);
    Ok(())
}

fn the_per_thread_stream_is_refused(gpu: &Device) -> Result<()> {
    const CU_STREAM_PER_THREAD: usize = 2;
    // SAFETY: it is refused.
    assert_error(unsafe { Stream::from_raw(gpu, CU_STREAM_PER_THREAD as _) }, &["per-thread"]);
    Ok(())
}

#[cfg(feature = "cuda")]
fn the_default_pool_is_left_alone(gpu: &Device) -> Result<()> {
    use cudarc::driver::sys::{self, CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD};
    assert_eq!(tensor(gpu, &[1]).to_vec()?, [1]);
    let (mut pool, mut threshold) = (std::ptr::null_mut(), u64::MAX);
    // SAFETY: the driver has started, and the attribute is a `u64`.
    unsafe {
        sys::cuDeviceGetDefaultMemPool(&mut pool, 0).result().unwrap();
        sys::cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, (&raw mut threshold).cast())
            .result()
            .unwrap();
    }
    assert_eq!(threshold, 0);
    Ok(())
}

fn threads_agree_with_a_serial_model(device: &Device) -> Result<()> {
    const N: usize = 20_000;
    // Beside each tensor stands the value of all its elements, which changes under the same lock.
    let shared: Vec<_> = (0..6).map(|i| RwLock::new((tensor(device, &vec![i; N]), i))).collect();
    let run = |seed: u64| {
        let (mut random, stream) = (Rng::with_seed(seed), Stream::new(device)?);
        for _ in 0..150 {
            let (a, b) = (random.usize(..6), random.usize(1..6));
            let b = (a + b) % 6;
            let early = (a < b).then(|| shared[a].read().unwrap());
            let (to, value) = &mut *shared[b].write().unwrap();
            let (from, other) = &*early.unwrap_or_else(|| shared[a].read().unwrap());
            let stream =
                [stream.clone(), device.default_stream(), Stream::new(device)?][random.usize(..3)].clone();
            stream.scope(|| -> Result<()> {
                match random.u8(..5) {
                    0 => {
                        parallel_for(
                            device,
                            N,
                            vectorized!(|to: &mut i32, from: &i32| *to = *to * 3 + *from, to, from),
                        )?;
                        *value = value.wrapping_mul(3).wrapping_add(*other);
                    }
                    1 => (*value, ()) = (*other, to.copy_from(from)?),
                    2 => *to = to.to(device)?,
                    3 => {
                        let mut g = Graph::new(device);
                        let (x, y) = (g.adopt(from.to(device)?), g.zeros(N)?);
                        g.add("plus", graph::transform(y, vectorized!(k::plus, x, 7)))?;
                        g.run()?;
                        (*value, ()) = (other.wrapping_add(7), to.copy_from(g.view(y)?)?);
                    }
                    _ => assert!(from.to_vec()? == vec![*other; N]),
                }
                Ok(())
            })?;
        }
        Ok(())
    };
    thread::scope(|scope| {
        std::array::from_fn::<_, 8, _>(|seed| scope.spawn(move || run(seed as u64)))
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap())
    })?;
    shared
        .into_iter()
        .map(|slot| slot.into_inner().unwrap())
        .try_for_each(|(tensor, value)| tensor.to_vec().map(|found| assert!(found == vec![value; N])))
}

fn devices_are_listed() -> Result<()> {
    let devices = Device::list();
    assert_eq!((devices.len(), devices[0]), (1 + Device::cuda_count(), Device::cpu()));
    for device in &devices {
        let info = device.info()?;
        assert_eq!((info.capability.is_some(), info.memory > Some(0)), (device.is_cuda(), device.is_cuda()));
        assert_eq!((device.can_access(device), device.can_access(&Device::cpu())), (true, device.is_cpu()));
        assert_contains(&parlane::environment(), &[&info.name, "CPU paths", "threads", "ISPC", "driver"]);
    }
    Ok(())
}

fn halves_on_two_threads_are_both_waited_for(device: &Device) -> Result<()> {
    let (mut x, long) = (Tensor::<u32>::zeros(device, 1 << 22)?, vec![7; (1 << 22) - 1]);
    for value in 0..10 {
        let (slow, mut uploaded) = x.view_mut().split_at(0, 1)?;
        thread::scope(|scope| {
            let upload = scope.spawn(|| Stream::scoped(device, |_| uploaded.copy_from(&long))?);
            thread::sleep(Duration::from_micros(100 * u64::from(value)));
            Stream::scoped(device, |_| {
                parallel_for(device, 1, vectorized!(k::slow_fill, slow, value, 2_000_000))
            })?
            .and(upload.join().unwrap())
        })?;
        assert_eq!(x.view().slice(0, ..2)?.to_vec()?, [value, 7]);
    }
    Ok(())
}
