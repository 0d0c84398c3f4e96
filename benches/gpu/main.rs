//! parlane on a GPU, beside Thrust, CUB, CUDA C++ and PyTorch. `scripts/bundle --bench` builds it with its
//! peers. Arguments pick workloads by name.

mod harness;
#[path = "../workloads/mod.rs"]
mod workloads;

use std::process::Command;
use std::time::Instant;

use parlane::reduce::{self, Sum};
use parlane::{
    Device, Graph, Index, Number, Result, Tensor, compact, fold, graph, offload, ops, parallel_for,
    parallel_reduce, parallel_scan, transform, vectorized,
};

use crate::harness::{Bench, Torch, address, agree, row};
use crate::workloads::vision::{self, Camera, Pose, SPACE, Sensor, Volume};
use crate::workloads::{self as once, RANGE, random};

/// The floats in 1 GiB.
const N: usize = 1 << 28;

fn add<T: Number>(b: &Bench, ty: &str, target: f64) -> Result<()> {
    let (gpu, n) = (&b.gpu, (1 << 30) / size_of::<T>());
    let [mut x, mut y] = [random::<T>(gpu, n, 1, [0.0, 100.0])?, random(gpu, n, 2, [0.0, 100.0])?];
    let [mut ours, mut theirs] = [Tensor::zeros(gpu, n)?, Tensor::zeros(gpu, n)?];
    // SAFETY: the three have `n` elements of that type.
    let peer = unsafe {
        b.peer(&format!("add_{ty}"), [address(&mut theirs)?, address(&mut x)?, address(&mut y)?], n)
    };
    b.race(
        &format!("add, {ty}"),
        "Thrust",
        target,
        || transform(gpu, &mut ours, vectorized!(ops::add, &x, &y)),
        peer,
    )?;
    assert!(reduce::equal(gpu, &ours, &theirs)?);
    Ok(())
}

fn sum_and_scan(b: &Bench) -> Result<()> {
    let (gpu, cpu, mut x) = (&b.gpu, &Device::cpu(), random::<f32>(&b.gpu, N, 1, [0.0, 1.0])?);
    let (on_host, [mut ours, mut theirs]) = (x.to(cpu)?, [Tensor::zeros(gpu, 1)?, Tensor::zeros(gpu, 1)?]);
    // SAFETY: there are `N` floats, and one for the sum.
    let peer = unsafe { b.peer("sum", [address(&mut theirs)?, address(&mut x)?], N) };
    b.race(
        "sum by `fold!`, f32",
        "CUB",
        0.8,
        || reduce::into(gpu, &mut ours, N, vectorized!(ops::copy, &x), fold!(once::plus, 0.0)),
        &peer,
    )?;
    agree(ours.view(), theirs.view(), 1e-4, 0)?;
    b.race(
        "sum, f32",
        "CUB",
        0.95,
        || reduce::into(gpu, &mut ours, N, vectorized!(ops::copy, &x), Sum),
        &peer,
    )?;
    agree(ours.view(), theirs.view(), 1e-4, 0)?;
    assert_eq!(ours.to_vec()?, [parallel_reduce(cpu, N, vectorized!(ops::copy, &on_host), Sum)?]);

    let [mut ours, mut theirs, mut expected] =
        [Tensor::zeros(gpu, N)?, Tensor::zeros(gpu, N)?, Tensor::zeros(cpu, N)?];
    // SAFETY: both have `N` floats.
    let peer = unsafe { b.peer("scan", [address(&mut theirs)?, address(&mut x)?], N) };
    b.race(
        "inclusive scan, f32",
        "CUB",
        0.85,
        || parallel_scan(gpu, &mut ours, vectorized!(ops::copy, &x), Sum),
        peer,
    )?;
    agree(ours.view(), theirs.view(), 1e-3, 0)?;
    parallel_scan(cpu, &mut expected, vectorized!(ops::copy, &on_host), Sum)?;
    agree(ours.view(), expected.to(gpu)?.view(), 0.0, 0)
}

fn select(b: &Bench) -> Result<()> {
    let (gpu, mut x) = (&b.gpu, random::<f32>(&b.gpu, N, 1, [-1.0, 1.1])?);
    let (mut theirs, mut count) = (Tensor::zeros(gpu, N)?, Tensor::<i32>::zeros(gpu, 1)?);
    // SAFETY: the first two have `N` floats, and the third has the count.
    let peer = unsafe {
        b.peer("keep_positive", [address(&mut theirs)?, address(&mut x)?, address(&mut count)?], N)
    };
    let ours = || compact(gpu, N, vectorized!(|x: &f32| (*x > 0.0).then_some(*x), &x));
    b.race("compaction, f32", "CUB", 1.0 / 1.15, || ours().map(drop), peer)?;
    assert!(reduce::equal(gpu, &ours()?, theirs.view().slice(0, ..count.to_vec()?[0] as usize)?)?);
    Ok(())
}

fn layouts(b: &Bench) -> Result<()> {
    let (gpu, shape, mut torch) = (&b.gpu, [16384; 2], Torch::start());
    let [mut x, mut y, mut out] =
        [Tensor::zeros(gpu, shape)?, Tensor::zeros(gpu, shape)?, Tensor::zeros(gpu, shape)?];
    parallel_for(
        gpu,
        shape,
        vectorized!(
            |x: &mut f32, y: &mut f32, at: Index<1>| (*x, *y) = ((at[0] % 1009) as f32, (at[0] % 997) as f32),
            &mut x,
            &mut y
        ),
    )?;
    for (work, name, target, right) in [
        ("a + bᵀ, 16384²", "transposed", 2.0, y.view().transpose()),
        ("a + a row, 16384²", "row", 1.3, y.view().select(0, 0)?),
    ] {
        row(work, "PyTorch", target, || {
            let ours = b.seconds(5, || transform(gpu, &mut out, vectorized!(ops::add, &x, right)))?;
            let checksum = parallel_reduce(
                gpu,
                shape,
                vectorized!(|x: &f32, at: Index<1>| *x as f64 * (at[0] % 7) as f64, &out),
                Sum,
            )?;
            let [theirs, expected] = torch.run(name);
            assert_eq!(checksum, expected);
            Ok([ours, theirs])
        })?;
    }
    Ok(())
}

fn black_scholes(b: &Bench) -> Result<()> {
    let gpu = &b.gpu;
    let [mut price, mut strike, mut years] = [
        random::<f32>(gpu, N, 1, [5.0, 30.0])?,
        random(gpu, N, 2, [1.0, 100.0])?,
        random(gpu, N, 3, [0.25, 10.0])?,
    ];
    let [mut ours, mut theirs] = [Tensor::zeros(gpu, N)?, Tensor::zeros(gpu, N)?];
    // SAFETY: all four have `N` floats.
    let peer = unsafe {
        b.peer(
            "black_scholes",
            [address(&mut theirs)?, address(&mut price)?, address(&mut strike)?, address(&mut years)?],
            N,
        )
    };
    b.race(
        "Black-Scholes, fast",
        "CUDA C++",
        1.0 / 1.05,
        || {
            transform(
                gpu,
                &mut ours,
                vectorized!(once::black_scholes_fast, &price, &strike, &years, 0.02, 0.3),
            )
        },
        &peer,
    )?;
    agree(ours.view(), theirs.view(), 1e-4, 0)?;
    b.race(
        "Black-Scholes, exact",
        "CUDA C++",
        1.0 / 1.6,
        || transform(gpu, &mut ours, vectorized!(once::black_scholes, &price, &strike, &years, 0.02, 0.3)),
        &peer,
    )?;
    agree(ours.view(), theirs.view(), 1e-4, 0)
}

fn vision(b: &Bench) -> Result<()> {
    /// `View` in `peers.cu`.
    #[repr(C)]
    struct Settings([i32; 2], f32, f32, Camera, Pose, Volume);

    let (gpu, frame) = (&b.gpu, workloads::frame());
    let (camera, pose, volume) = (Sensor::TUM.camera(4.0), Pose::to_camera(), Volume::CUBE);
    let (mut depth, mut settings) =
        (frame.on(gpu)?, Settings(frame.shape.map(|size| size as i32), SPACE, RANGE, camera, pose, volume));
    let [mut ours, mut theirs] = [Tensor::zeros(gpu, frame.shape)?, Tensor::zeros(gpu, frame.shape)?];
    // SAFETY: both have the shape that the settings give.
    let peer = unsafe {
        b.peer("bilateral", [address(&mut theirs)?, address(&mut depth)?, (&raw mut settings).cast()], 0)
    };
    b.race(
        "bilateral filter, fast",
        "CUDA C++",
        1.0 / 1.15,
        || transform(gpu, &mut ours, vectorized!(vision::bilateral_fast, &depth, SPACE, RANGE)),
        &peer,
    )?;
    agree(ours.view(), theirs.view(), 1e-5, 0)?;
    b.race(
        "bilateral filter, exact",
        "CUDA C++",
        1.0 / 1.15,
        || transform(gpu, &mut ours, vectorized!(vision::bilateral, &depth, SPACE, RANGE)),
        &peer,
    )?;
    agree(ours.view(), theirs.view(), 1e-5, 0)?;

    let [mut ours, mut theirs] =
        [Tensor::zeros(gpu, [2, 256, 256, 256])?, Tensor::zeros(gpu, [2, 256, 256, 256])?];
    // SAFETY: the output has two volumes, and the frame has the shape that the settings give.
    let peer = unsafe {
        b.peer("tsdf", [address(&mut theirs)?, address(&mut depth)?, (&raw mut settings).cast()], 0)
    };
    macro_rules! integrate {
        ($kernel:path) => {
            || {
                let (distances, weights) = ours.view_mut().split_at(0, 1)?;
                parallel_for(
                    gpu,
                    [256; 3],
                    vectorized!(
                        $kernel,
                        distances.select(0, 0)?,
                        weights.select(0, 0)?,
                        &depth,
                        camera,
                        pose,
                        volume
                    ),
                )
            }
        };
    }
    b.race("TSDF integration, fast", "CUDA C++", 1.0 / 1.15, integrate!(vision::integrate_fast), &peer)?;
    b.race("TSDF integration, exact", "CUDA C++", 1.0 / 1.15, integrate!(vision::integrate), &peer)?;
    // The peer fuses, so a few voxels on a pixel's edge see its neighbour.
    agree(ours.view(), theirs.view(), 1e-3, 200)
}

fn launches(b: &Bench) -> Result<()> {
    let (gpu, mut x) = (&b.gpu, random::<f32>(&b.gpu, 256, 1, [0.0, 1.0])?);
    let [mut ours, mut theirs] = [Tensor::zeros(gpu, 256)?, Tensor::zeros(gpu, 256)?];
    let addresses = [address(&mut theirs)?, address(&mut x)?];
    // SAFETY: both have 256 floats.
    let [launches, replays] =
        unsafe { [b.peer("launches", addresses, 1000), b.peer("graph", addresses, 10)] };
    b.race(
        "1000 small launches",
        "CUDA C++",
        1.0 / 1.1,
        || (0..1000).try_for_each(|_| parallel_for(gpu, 256, vectorized!(once::saxpy, &mut ours, &x, 0.5))),
        launches,
    )?;
    agree(ours.view(), theirs.view(), 0.0, 0)?;

    let mut g = Graph::new(gpu);
    let (y, input) = (g.adopt(ours), g.adopt(x.to(gpu)?));
    g.capture(|c| {
        (0..100).try_for_each(|_| {
            c.add("saxpy", graph::parallel_for(256, vectorized!(once::saxpy, y, input, 0.5))).map(drop)
        })
    })?;
    b.race("10 runs of a graph of 100", "CUDA C++", 1.0 / 1.1, || g.run_n(10), replays)?;
    agree(g.view(y)?, theirs.view(), 0.0, 0)
}

fn transfers(b: &Bench) -> Result<()> {
    let (gpu, n) = (&b.gpu, N / 2);
    let (mut x, mut y) = (random::<f32>(gpu, n, 1, [0.0, 1.0])?.to_vec()?, vec![1.0f32; n]);
    let [mut ours, mut theirs] = [Tensor::zeros(gpu, n)?, Tensor::zeros(gpu, n)?];
    // SAFETY: both have that many bytes.
    let peer = unsafe { b.peer("copy", [address(&mut theirs)?, x.as_mut_ptr().cast()], 4 * n) };
    row("upload of a plain slice, 512 MiB", "cudaMemcpy", 3.0, || {
        Ok([b.seconds(1, || ours.copy_from(&x))?, b.seconds(1, &peer)?])
    })?;
    agree(ours.view(), theirs.view(), 0.0, 0)?;

    row("offload in 128 MiB", "the slower transfer", 1.0 / 1.3, || {
        let down = b.seconds(1, || parlane::ViewMut::from_slice(&mut y, n)?.copy_from(&ours))?;
        let up = b.seconds(1, || ours.copy_from(&x))?;
        Ok([
            b.seconds(1, || offload::transform(gpu, 128 << 20, &mut y, vectorized!(ops::neg, &x)))?,
            up.max(down),
        ])
    })?;
    assert!(x.iter().zip(&y).all(|(x, y)| *y == -x));
    Ok(())
}

/// Prints the seconds of a kernel's first launch, in a process whose context is ready.
fn first_launch(gpu: &Device) -> Result<()> {
    let (mut x, start) =
        (Tensor::<f32>::zeros(gpu, 256)?.to(gpu)?, gpu.synchronize().map(|()| Instant::now())?);
    parallel_for(gpu, 256, vectorized!(|x: &mut f32| *x = x.exp(), &mut x))?;
    gpu.synchronize()?;
    println!("{}", start.elapsed().as_secs_f64());
    assert_eq!(x.to_vec()?, [1.0; 256]);
    Ok(())
}

fn cache(_: &Bench) -> Result<()> {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let run = || {
        let mut child = Command::new(std::env::current_exe().expect("the program has a path"));
        let output = child
            .arg("first-launch")
            .env("PARLANE_CACHE_DIR", folder.path())
            .output()
            .expect("this program can run");
        String::from_utf8_lossy(&output.stdout).trim().parse::<f64>().expect("it prints its seconds")
    };
    let compiled = run();
    row(&format!("first launch from the disk cache ({:.0} ms without)", compiled * 1e3), "10 ms", 1.0, || {
        Ok([run(), 0.01])
    })
}

fn main() -> Result<()> {
    let (gpu, only) =
        (Device::cuda(0)?, Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-'))));
    if only == ["first-launch"] {
        return first_launch(&gpu);
    }
    let adds =
        |b: &Bench| add::<u8>(b, "u8", 1.0).and(add::<f32>(b, "f32", 0.98)).and(add::<f64>(b, "f64", 0.98));
    type Workload = fn(&Bench) -> Result<()>;
    let all: [(&str, Workload); 9] = [
        ("add", adds),
        ("scan", sum_and_scan),
        ("select", select),
        ("layouts", layouts),
        ("black_scholes", black_scholes),
        ("vision", vision),
        ("launches", launches),
        ("transfers", transfers),
        ("cache", cache),
    ];
    let bench = Bench::new(gpu)?;
    println!(
        "{}\n\n| Work | parlane | Peer | Its time | Speed | Target |\n|---|---|---|---|---|---|",
        gpu.info()?.name
    );
    let mut chosen =
        all.into_iter().filter(|(name, _)| only.is_empty() || only.iter().any(|only| only == name));
    bench.stream.scope(|| chosen.try_for_each(|(_, run)| run(&bench)))
}
