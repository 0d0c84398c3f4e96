//! No read on a GPU gives `Ok` for contents that depend on a fault, unless its thread has been given that fault.

use std::panic::{self, AssertUnwindSafe};
use std::thread;

use parlane::reduce::Sum;
use parlane::{
    Device, Graph, Result, Stream, Tensor, compact, graph, offload, ops, parallel_for, parallel_reduce,
    parallel_scan, reduce, transform, vectorized,
};

use crate::common::{Suite, assert_error, tensor};

const DIVISION: &[&str] = &["div<i32>", "division by zero"];
const REMAINDER: &[&str] = &["rem<i32>"];

pub fn add(suite: &mut Suite) {
    macro_rules! alone {
        ($($test:ident),*) => {$(
            suite.alone_on_a_gpu(concat!("faults::", stringify!($test)), || $test(&Device::best()).unwrap());
        )*};
    }
    alone!(
        a_fault_reaches_whoever_waits_for_it,
        another_threads_wait_leaves_the_error,
        each_reading_thread_is_told,
        one_fault_does_not_hide_another,
        every_way_to_read_reports,
        a_handled_fault_is_over,
        a_kernel_that_may_not_write_keeps_the_fault,
        an_old_fault_outlasts_many_launches,
        graphs_pass_faults_on,
        a_loop_of_faults_is_thinned,
        a_fault_seen_through_another_stream_is_over,
        the_host_passes_faults_on_and_overwrites_them,
        a_cpu_graph_gives_each_fault,
        work_that_fails_passes_faults_on,
        a_panic_passes_faults_on,
        an_offload_passes_faults_on,
        a_compacted_tensor_can_be_overwritten
    );
}

fn elsewhere<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(work).join().unwrap())
}

/// The output of a launch that divides by zero.
fn quotient(gpu: &Device) -> Result<Tensor<i32>> {
    let (zero, mut out) = (tensor(gpu, &[0]), Tensor::zeros(gpu, 4)?);
    transform(gpu, &mut out, vectorized!(ops::div, &zero, &zero)).map(|()| out)
}

fn remainder(gpu: &Device) -> Result<Tensor<i32>> {
    let (zero, mut out) = (tensor(gpu, &[0]), Tensor::zeros(gpu, 4)?);
    transform(gpu, &mut out, vectorized!(ops::rem, &zero, &zero)).map(|()| out)
}

fn a_fault_reaches_whoever_waits_for_it(gpu: &Device) -> Result<()> {
    let (zero, mut bad, mut derived) = (tensor(gpu, &[0]), Tensor::zeros(gpu, 1)?, Tensor::zeros(gpu, 1)?);
    Stream::scoped(gpu, |_| transform(gpu, &mut bad, vectorized!(ops::div, &zero, &zero)))??;
    Stream::scoped(gpu, |_| transform(gpu, &mut derived, vectorized!(ops::neg, &bad)))??;
    assert_eq!(zero.to_vec()?, [0]);
    assert_error(derived.to_vec(), DIVISION);
    let waited = Stream::scoped(gpu, |stream| {
        transform(gpu, &mut bad, vectorized!(ops::rem, &zero, &zero)).and_then(|()| stream.synchronize())
    })?;
    assert_error(waited, REMAINDER);
    transform(gpu, &mut bad, vectorized!(ops::neg, &zero))?;
    assert_eq!(bad.to_vec()?, [0]);
    Ok(())
}

fn another_threads_wait_leaves_the_error(gpu: &Device) -> Result<()> {
    let bad = quotient(gpu)?;
    assert_error(elsewhere(|| gpu.synchronize()), DIVISION);
    assert_error(bad.to_vec(), DIVISION);

    let _bad = remainder(gpu)?;
    assert_error(elsewhere(|| gpu.default_stream().synchronize()), REMAINDER);
    assert_error(gpu.synchronize(), REMAINDER);
    gpu.synchronize()
}

fn each_reading_thread_is_told(gpu: &Device) -> Result<()> {
    let bad = quotient(gpu)?;
    let read_twice = || {
        assert_error(bad.to_vec(), DIVISION);
        bad.to_vec().map(drop)
    };
    elsewhere(read_twice).and_then(|()| read_twice()).and_then(|()| elsewhere(read_twice))
}

fn one_fault_does_not_hide_another(gpu: &Device) -> Result<()> {
    let (a, b, mut c) = (quotient(gpu)?, remainder(gpu)?, Tensor::zeros(gpu, 4)?);
    transform(gpu, &mut c, vectorized!(ops::add, &a, &b))?;
    assert_error(b.to_vec(), REMAINDER);
    assert_error(c.to_vec(), DIVISION);
    c.to_vec()?;

    let (a, b) = (quotient(gpu)?, remainder(gpu)?);
    assert_error(gpu.synchronize(), DIVISION);
    a.to_vec()?;
    assert_error(b.to_vec(), REMAINDER);
    gpu.synchronize()
}

fn every_way_to_read_reports(gpu: &Device) -> Result<()> {
    type Read = fn(&Device, &Tensor<i32>) -> Result<()>;
    let reads: [Read; 9] = [
        |_, bad| bad.view().step_by(0, 2)?.to_vec().map(drop),
        |_, bad| bad.to(&Device::cpu()).map(drop),
        |gpu, bad| bad.to(gpu)?.to_vec().map(drop),
        |gpu, bad| bad.view().reverse(0)?.to(gpu)?.to_vec().map(drop),
        |gpu, bad| parallel_reduce(gpu, 4, vectorized!(ops::copy, bad), Sum).map(drop),
        |gpu, bad| compact(gpu, 4, vectorized!(|x: &i32| Some(*x), bad)).map(drop),
        |gpu, bad| {
            let mut totals = Tensor::zeros(gpu, 4)?;
            parallel_scan(gpu, &mut totals, vectorized!(ops::copy, bad), Sum)?;
            totals.to_vec().map(drop)
        },
        |gpu, bad| {
            let mut pinned = Tensor::pinned(gpu, 4)?;
            pinned.copy_from(bad)?;
            pinned.as_slice().map(drop)
        },
        |gpu, bad| {
            let mut unified = Tensor::unified(gpu, 4)?;
            transform(gpu, &mut unified, vectorized!(ops::neg, bad))?;
            unified.as_slice().map(drop)
        },
    ];
    for read in reads {
        let bad = quotient(gpu)?;
        assert_error(elsewhere(|| gpu.synchronize()), DIVISION);
        assert_error(read(gpu, &bad), DIVISION);
    }
    Ok(())
}

fn a_handled_fault_is_over(gpu: &Device) -> Result<()> {
    let (zero, one, mut out) = (tensor(gpu, &[0]), tensor(gpu, &[1]), Tensor::zeros(gpu, 4)?);
    // One error is enough for a loop that faults at every step.
    for _ in 0..200 {
        transform(gpu, &mut out, vectorized!(ops::div, &one, &zero))?;
    }
    assert_error(out.to_vec(), DIVISION);
    transform(gpu, &mut out, vectorized!(ops::div, &one, &one))?;
    assert_eq!((out.to_vec()?, elsewhere(|| out.to_vec())?), (vec![1; 4], vec![1; 4]));
    gpu.synchronize()?;

    let mut bad = quotient(gpu)?;
    assert_error(gpu.synchronize(), DIVISION);
    parallel_for(gpu, 4, vectorized!(ops::fill, &mut bad, 7))?;
    assert_eq!(elsewhere(|| bad.to_vec())?, [7; 4]);
    gpu.synchronize()
}

fn a_kernel_that_may_not_write_keeps_the_fault(gpu: &Device) -> Result<()> {
    let (mut bad, choices) = (quotient(gpu)?, tensor(gpu, &[0, 1, 2, 0]));
    assert_error(gpu.synchronize(), DIVISION);
    let some = vectorized!(
        |y: &mut i32, x: &i32| {
            *y = match *x {
                0 => return,
                1 => 5,
                _ => 7,
            };
        },
        &mut bad,
        &choices
    );
    parallel_for(gpu, 4, some)?;
    assert_error(elsewhere(|| bad.to_vec()), DIVISION);
    Ok(())
}

fn an_old_fault_outlasts_many_launches(gpu: &Device) -> Result<()> {
    let (mut bad, mut good, one) = (quotient(gpu)?, tensor(gpu, &[5; 4]), tensor(gpu, &[1]));
    for _ in 0..20_000 {
        for x in [&mut bad, &mut good] {
            parallel_for(gpu, 4, vectorized!(|x: &mut i32, by: &i32| *x /= *by, x, &one))?;
        }
    }
    assert_eq!(good.to_vec()?, [5; 4]);
    assert_error(bad.to_vec(), DIVISION);
    Ok(())
}

fn graphs_pass_faults_on(gpu: &Device) -> Result<()> {
    let mut g = Graph::new(gpu);
    let (zero, bad, after, apart) = (g.zeros::<i32>(1)?, g.zeros(1)?, g.zeros(1)?, g.zeros(1)?);
    g.capture(|c| {
        c.add("ratio", graph::transform(bad, vectorized!(ops::div, zero, zero)))?;
        c.add("after", graph::transform(after, vectorized!(ops::neg, bad)))?;
        c.add("apart", graph::fill(apart, 3))
    })?;
    assert_error(g.run(), &["node `ratio`", "div<i32>"]);
    let (after, apart) = (g.view(after)?, g.view(apart)?);
    assert_error(elsewhere(|| after.to_vec()), DIVISION);
    assert_eq!(elsewhere(|| apart.to_vec())?, [3]);

    let mut g = Graph::new(gpu);
    let (adopted, host) = (g.adopt(remainder(gpu)?), g.host(&[0; 4])?);
    g.add("down", graph::copy(host, adopted))?;
    assert_error(g.run(), REMAINDER);

    let (mut g, mut both) = (Graph::new(gpu), Tensor::zeros(gpu, 4)?);
    transform(gpu, &mut both, vectorized!(ops::add, &quotient(gpu)?, &remainder(gpu)?))?;
    let (both, plain) = (g.adopt(both), g.adopt(tensor(&Device::cpu(), &[0; 4])));
    g.add("down", graph::copy(plain, both))?;
    assert_error(g.run(), DIVISION);
    assert_error(g.run(), REMAINDER);
    Ok(())
}

fn a_loop_of_faults_is_thinned(gpu: &Device) -> Result<()> {
    let (zero, mut x) = (tensor(gpu, &[0]), remainder(gpu)?);
    let step =
        |x: &mut Tensor<i32>| parallel_for(gpu, 4, vectorized!(|x: &mut i32, by: &i32| *x /= *by, x, &zero));
    (0..50_000).try_for_each(|_| step(&mut x))?;
    assert_error(x.to_vec(), REMAINDER);
    let others = elsewhere(|| std::iter::from_fn(|| x.to_vec().err()).count());
    assert!((3..5000).contains(&others), "{others}");
    x.copy_from(&[1; 4])?;
    assert_eq!(x.to_vec()?, [1; 4]);
    gpu.synchronize()
}

fn a_fault_seen_through_another_stream_is_over(gpu: &Device) -> Result<()> {
    let (stream, zero, mut x) = (Stream::new(gpu)?, tensor(gpu, &[0]), Tensor::zeros(gpu, 4)?);
    stream.scope(|| (0..2).try_for_each(|_| transform(gpu, &mut x, vectorized!(ops::div, &zero, &zero))))?;
    assert_error(parallel_reduce(gpu, 4, vectorized!(ops::copy, &x), Sum), DIVISION);
    stream.scope(|| parallel_for(gpu, 4, vectorized!(ops::fill, &mut x, 2)))?;
    assert_eq!(parallel_reduce(gpu, 4, vectorized!(ops::copy, &x), Sum)?, 8);
    stream.synchronize()
}

fn the_host_passes_faults_on_and_overwrites_them(gpu: &Device) -> Result<()> {
    let (cpu, [mut first, mut second]) = (Device::cpu(), [Tensor::pinned(gpu, 4)?, Tensor::pinned(gpu, 4)?]);
    first.copy_from(&quotient(gpu)?)?;
    assert_error(first.as_slice(), DIVISION);
    transform(&cpu, &mut second, vectorized!(ops::neg, &first))?;
    assert_error(elsewhere(|| second.to_vec()), DIVISION);
    parallel_for(&cpu, 4, vectorized!(ops::fill, &mut second, 5))?;
    first.copy_from(&second)?;
    assert_eq!(elsewhere(|| first.to_vec())?, [5; 4]);

    let (ones, mut out) = (vec![1; 1 << 20], Tensor::pinned(gpu, 1 << 20)?);
    let mut divide = |by: i32| {
        offload::transform(gpu, 1 << 20, &mut out, vectorized!(|x: &i32, by: i32| *x / by, &ones, by))
    };
    assert_error(divide(0), &["division by zero"]);
    divide(1)?;
    assert!(elsewhere(|| out.to_vec())? == ones);
    gpu.synchronize()
}

fn a_cpu_graph_gives_each_fault(gpu: &Device) -> Result<()> {
    const N: usize = 1 << 20;
    let mut g = Graph::new(&Device::cpu());
    for bad in [quotient(gpu)?, remainder(gpu)?] {
        let mut pinned = Tensor::pinned(gpu, N)?;
        pinned.view_mut().slice(0, ..4)?.copy_from(&bad)?;
        let (from, to) = (g.adopt(pinned), g.zeros(N)?);
        g.add("negate", graph::transform(to, vectorized!(ops::neg, from)))?;
    }
    assert_error(g.run(), DIVISION);
    assert_error(g.run(), REMAINDER);
    g.run()
}

fn work_that_fails_passes_faults_on(gpu: &Device) -> Result<()> {
    let (mut twice, mut pinned) = (Tensor::zeros(gpu, 4)?, Tensor::pinned(gpu, 4)?);
    transform(gpu, &mut twice, vectorized!(ops::add, &quotient(gpu)?, &remainder(gpu)?))?;
    assert_error(pinned.view_mut().reverse(0)?.copy_from(&twice), DIVISION);
    assert_error(pinned.to_vec(), REMAINDER);
    assert_error(elsewhere(|| pinned.to_vec()), DIVISION);

    let mut derived = Tensor::pinned(gpu, 4)?;
    let fails = vectorized!(|x: &i32, by: i32| *x / by, &pinned, 0);
    assert_error(transform(&Device::cpu(), &mut derived, fails), &["division by zero"]);
    assert_error(elsewhere(|| derived.to_vec()), DIVISION);

    // Its scratch memory would be larger than any GPU's, so it never starts.
    let mut total = Tensor::<[i32; 64]>::zeros(gpu, 1)?;
    transform(gpu, &mut total, vectorized!(|by: i32| [1 / by; 64], 0))?;
    assert_error(total.to_vec(), &["division by zero"]);
    assert!(reduce::into(gpu, &mut total, 1usize << 43, vectorized!(|| [1; 64]), Sum).is_err());
    assert_error(elsewhere(|| total.to_vec()), &["division by zero"]);
    Ok(())
}

parlane::foreign_kernel! {
    // SAFETY: it has no body.
    unsafe extern {
        fn by_a_closure(y: &mut i32, x: &i32) {}
    }
}

fn a_panic_passes_faults_on(gpu: &Device) -> Result<()> {
    let (mut spoiled, mut out) = (Tensor::pinned(gpu, 4)?, Tensor::pinned(gpu, 4)?);
    spoiled.copy_from(&quotient(gpu)?)?;
    assert_error(spoiled.to_vec(), DIVISION);
    let copies_one = vectorized!(by_a_closure, &mut out, &spoiled).or_scalar(|y, x| {
        *y = *x;
        panic::resume_unwind(Box::new(()))
    });
    let launch = AssertUnwindSafe(|| parallel_for(&Device::cpu(), 4, copies_one));
    assert!(panic::catch_unwind(launch).is_err());
    assert_error(elsewhere(|| out.to_vec()), DIVISION);
    Ok(())
}

fn an_offload_passes_faults_on(gpu: &Device) -> Result<()> {
    let (mut spoiled, mut out) = (Tensor::unified(gpu, 4)?, Tensor::unified(gpu, 4)?);
    spoiled.copy_from(&quotient(gpu)?)?;
    assert_error(spoiled.to_vec(), DIVISION);
    offload::transform(gpu, 1 << 20, &mut out, vectorized!(ops::neg, &spoiled))?;
    assert_error(elsewhere(|| out.to_vec()), DIVISION);
    Ok(())
}

fn a_compacted_tensor_can_be_overwritten(gpu: &Device) -> Result<()> {
    let all = tensor(gpu, &[1, 0, 2, 4]);
    let mut kept = compact(gpu, 4, vectorized!(|x: &i32| (*x != 0).then_some(*x), &all))?;
    kept.copy_from(quotient(gpu)?.view().slice(0, ..3)?)?;
    assert_error(kept.to_vec(), DIVISION);
    parallel_for(gpu, 3, vectorized!(ops::fill, &mut kept, 5))?;
    assert_eq!(elsewhere(|| kept.to_vec())?, [5; 3]);
    Ok(())
}
