//! Views, and launches and copies on them.

use fastrand::Rng;
use ndarray::{ArrayD, ArrayViewMutD, Axis, Slice};
use parlane::{
    Device, Mirror, Result, Tensor, View, ViewMut, kernels, ops, parallel_for, reduce, transform, vectorized,
};

use crate::common::{Suite, assert_contains, assert_error, tensor};
use crate::tests;

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: as_xgboost_uses_views, negative_strides, any_alignment, transposed_operands);
    tests!(suite, DEVICES: random_chains_agree_with_ndarray, copies_between_layouts_and_devices, halves_of_a_split, elements_of_no_size, a_mirror_copies_when_stale);
    tests!(suite: bad_views_show_their_shapes, the_host_indexes_iterates_and_prints);
    suite.when(
        cfg!(feature = "ndarray"),
        "::views::ndarray_views_are_arguments",
        ndarray_views_are_arguments,
    );
}

#[kernels]
mod k {
    use parlane::prelude::*;

    #[kernel]
    pub fn flat(out: &mut i32, at: Index<1>) {
        *out = at.flat() as i32;
    }

    #[kernel]
    pub fn row_plus_column(out: &mut i32, at: Index<2>) {
        *out = (at[0] + at[1]) as i32;
    }

    #[kernel]
    pub fn equals_its_full_slice(at: Index<3>, grid: Grid<i32, 3>) -> bool {
        let slice = grid.slice(0, ..).slice(1, 0..3).slice(2, ..=3);
        slice.shape() == grid.shape() && slice[at] == grid[at]
    }

    #[kernel(T = [u8, i32, f64])]
    pub fn mix<T: Number>(out: &mut T, x: &T, at: Index<1>) {
        *out = *out * T::of(3) + *x + T::of(at.flat() % 5);
    }
}

fn as_xgboost_uses_views(device: &Device) -> Result<()> {
    let mut whole = Tensor::<i32>::zeros(device, [2, 3, 4])?;
    let mut plane = whole.view_mut().select(1, 1)?;
    parallel_for(device, [2, 4], vectorized!(k::flat, &mut plane))?;
    assert_eq!(plane.to_vec()?, [0, 1, 2, 3, 4, 5, 6, 7]);
    parallel_for(device, [2, 4], vectorized!(k::row_plus_column, plane))?;
    assert_eq!(whole.to_vec()?, [[0; 4], [0, 1, 2, 3], [0; 4], [0; 4], [1, 2, 3, 4], [0; 4]].concat());
    parallel_for(device, [2, 3, 4], vectorized!(k::flat, &mut whole))?;
    assert!(whole.to_vec()?.into_iter().eq(0..24));
    assert!(reduce::all(device, [2, 3, 4], vectorized!(k::equals_its_full_slice, &whole))?);

    transform(device, &mut whole, vectorized!(ops::iota, 1, 1))?;
    let mut other = tensor(device, &Vec::from_iter(1..=24)).reshape([2, 3, 4])?;
    assert!(reduce::equal(device, &whole, &other)?);
    assert!(!reduce::equal(device, &whole, other.view().reshape(24)?)?);
    parallel_for(device, [2, 3, 4], vectorized!(ops::fill, &mut other, 0))?;
    assert!(!reduce::equal(device, &whole, &other)?);
    Ok(())
}

fn negative_strides(device: &Device) -> Result<()> {
    let (x, mut out) = (tensor(device, &[0, 1, 2, 3, 4, 5]).reshape([2, 3])?, Tensor::zeros(device, [2, 3])?);
    transform(device, &mut out, vectorized!(ops::add, &x, x.view().reverse(0)?.reverse(1)?))?;
    assert_eq!(out.to_vec()?, [5; 6]);
    Ok(())
}

fn any_alignment(device: &Device) -> Result<()> {
    let x = tensor(device, &Vec::from_iter(0..64u8));
    for (from, to) in (0..16).flat_map(|from| (0..16).map(move |to| (from, to))) {
        let (mut out, mut expected) = (tensor(device, &[200u8; 64]), [200; 64]);
        transform(
            device,
            out.view_mut().slice(0, to..to + 37)?,
            vectorized!(|x: &u8| *x + 1, x.view().slice(0, from..from + 37)?),
        )?;
        (0..37).for_each(|i| expected[to + i] = (from + i + 1) as u8);
        assert_eq!(out.to_vec()?, expected);
    }
    Ok(())
}

fn transposed_operands(device: &Device) -> Result<()> {
    fn run<T: parlane::Number>(device: &Device, [planes, rows, cols]: [usize; 3]) -> Result<()> {
        let values: Vec<T> = (0..planes * rows * cols).map(|i| T::of(i * 7 % 41)).collect();
        let (dense, turned) = ([planes, rows, cols], [planes, cols, rows]);
        let source = |i: usize| i / (rows * cols) * rows * cols + i % cols * rows + i / cols % rows;
        let (x, mut out) = (tensor(device, &values), tensor(device, &values).reshape(dense)?);
        parallel_for(
            device,
            dense,
            vectorized!(k::mix, &mut out, x.view().reshape(turned)?.permute([0, 2, 1])?),
        )?;
        let expected =
            |own: usize, other: usize, i: usize| values[own] * T::of(3) + values[other] + T::of(i % 5);
        assert_eq!(out.to_vec()?, Vec::from_iter((0..values.len()).map(|i| expected(i, source(i), i))));

        let mut out = tensor(device, &values).reshape(turned)?;
        let mut out = out.view_mut().permute([0, 2, 1])?;
        parallel_for(device, dense, vectorized!(k::mix, &mut out, x.view().reshape(dense)?))?;
        assert_eq!(out.to_vec()?, Vec::from_iter((0..values.len()).map(|i| expected(source(i), i, i))));
        Ok(())
    }
    [[1, 16, 16], [2, 33, 71], [1, 131, 517]].into_iter().try_for_each(|shape| {
        run::<u8>(device, shape).and(run::<i32>(device, shape)).and(run::<f64>(device, shape))
    })
}

/// One random step, on both kinds of view.
fn step<'a, 'b>(
    random: &mut Rng,
    ours: ViewMut<'a, i32>,
    mut theirs: ArrayViewMutD<'b, i32>,
) -> Result<(ViewMut<'a, i32>, ArrayViewMutD<'b, i32>)> {
    if theirs.ndim() == 0 {
        return Ok((ours, theirs));
    }
    let axis = random.usize(..theirs.ndim());
    let size = theirs.shape()[axis];
    Ok(match random.u8(..8) {
        0 | 1 => {
            let (start, end) = (random.usize(..=size / 3), size - random.usize(..=size / 2));
            (ours.slice(axis, start..end)?, theirs.slice_axis_move(Axis(axis), (start..end).into()))
        }
        2 if size > 0 => {
            let index = random.usize(..size);
            (ours.select(axis, index)?, theirs.index_axis_move(Axis(axis), index))
        }
        3 => {
            let step = random.usize(1..4);
            (
                ours.step_by(axis, step)?,
                theirs.slice_axis_move(Axis(axis), Slice::new(0, None, step as isize)),
            )
        }
        4 => {
            theirs.invert_axis(Axis(axis));
            (ours.reverse(axis)?, theirs)
        }
        5 => (ours.transpose(), theirs.reversed_axes()),
        6 if theirs.ndim() < 8 => {
            let theirs = theirs.insert_axis(Axis(axis));
            (ours.reshape(theirs.shape())?, theirs)
        }
        _ => {
            let mut axes = Vec::from_iter(0..theirs.ndim());
            random.shuffle(&mut axes);
            (ours.permute(&axes)?, theirs.permuted_axes(axes))
        }
    })
}

/// Lends the same random view of a tensor and of an array, and then holds the two wholes to each other.
pub fn with_random_view(
    device: &Device,
    random: &mut Rng,
    body: impl FnOnce(&mut Rng, ViewMut<'_, i32>, ArrayViewMutD<'_, i32>) -> Result<()>,
) -> Result<()> {
    let rank = random.usize(1..=8);
    let shape: Vec<_> =
        (0..rank).map(|_| random.usize(1..=[9000, 150, 33, 12, 7, 5, 4, 3][rank - 1])).collect();
    let mut array = ArrayD::from_shape_simple_fn(shape.clone(), || random.i32(-99..99));
    let mut whole = tensor(device, array.as_slice().unwrap()).reshape(shape)?;
    let mut views = (whole.view_mut(), array.view_mut());
    for _ in 0..random.u8(..6) {
        views = step(random, views.0, views.1)?;
    }
    assert_eq!(views.0.shape(), views.1.shape());
    body(random, views.0, views.1)?;
    assert_eq!(whole.to_vec()?, array.as_slice().unwrap());
    Ok(())
}

fn random_chains_agree_with_ndarray(device: &Device) -> Result<()> {
    (0..if device.is_cpu() { 400 } else { 60 }).try_for_each(|seed| {
        with_random_view(device, &mut Rng::with_seed(seed), |random, ours, mut theirs| {
            assert_eq!(ours.to_vec()?, Vec::from_iter(theirs.iter().copied()), "seed {seed}");
            let smaller: Vec<_> = theirs.shape()[random.usize(..=theirs.ndim())..]
                .iter()
                .map(|&size| if random.bool() { size } else { 1 })
                .collect();
            let x = ArrayD::from_shape_simple_fn(smaller.clone(), || random.i32(..999) % 1000);
            parallel_for(
                device,
                ours.shape(),
                vectorized!(k::mix, ours, &tensor(device, x.as_slice().unwrap()).reshape(smaller)?),
            )?;
            let x = x.broadcast(theirs.shape()).unwrap();
            theirs.iter_mut().zip(x).zip(0..).for_each(|((out, x), i)| *out = *out * 3 + x + i % 5);
            Ok(())
        })
    })
}

fn copies_between_layouts_and_devices(device: &Device) -> Result<()> {
    let cpu = &Device::cpu();
    for (seed, (from, to)) in
        (0..48).zip([(cpu, device), (device, cpu), (device, device)].into_iter().cycle())
    {
        with_random_view(to, &mut Rng::with_seed(seed), |random, mut ours, mut theirs| {
            let reversed: Vec<_> = theirs.shape().iter().rev().copied().collect();
            let source = ArrayD::from_shape_simple_fn(reversed.clone(), || random.i32(..));
            theirs.assign(&source.t());
            ours.copy_from(tensor(from, source.as_slice().unwrap()).reshape(reversed)?.view().transpose())
        })?;
    }
    // More than the blocks of pinned memory hold at once, in elements that do not divide a block.
    let long: Vec<_> = (0..3_000_001u32).map(|i| [i, !i, i / 3]).collect();
    let back = View::from_slice(&long, long.len())?.reverse(0)?.to(device)?.view().reverse(0)?.to_vec()?;
    assert!(back == long);
    Ok(())
}

fn halves_of_a_split(device: &Device) -> Result<()> {
    let mut x = tensor(device, &[1, 2, 3, 4, 5, 6, 7, 8]).reshape([2, 4])?;
    let (left, right) = x.view_mut().split_at(1, 2)?;
    transform(device, left, vectorized!(ops::neg, right))?;
    assert_eq!(x.to_vec()?, [-3, -4, 3, 4, -7, -8, 7, 8]);
    Ok(())
}

fn a_mirror_copies_when_stale(device: &Device) -> Result<()> {
    let (mut mirror, each) =
        (Mirror::new(device, tensor(&Device::cpu(), &[1, 2, 3]))?, usize::from(device.is_cuda()));
    assert_eq!((mirror.host_view()?.to_vec()?, mirror.copies()), (vec![1, 2, 3], 0));
    assert_eq!(
        (mirror.device_view()?.to_vec()?, mirror.device_view()?.device(), mirror.copies()),
        (vec![1, 2, 3], *device, each)
    );
    parallel_for(device, 3, vectorized!(ops::fill, mirror.device_view_mut()?, 7))?;
    mirror.host_view_mut()?[[1]] = 0;
    assert_eq!((mirror.host_view()?.to_vec()?, mirror.copies()), (vec![7, 0, 7], 2 * each));
    assert_eq!((mirror.device_view()?.to_vec()?, mirror.copies()), (vec![7, 0, 7], 3 * each));
    Ok(())
}

fn bad_views_show_their_shapes() -> Result<()> {
    let mut values = [0; 6];
    let view = View::from_slice(&values, [2, 3])?;
    assert_error(view.slice(2, ..), &["[2, 3]", "no axis 2"]);
    assert_error(view.slice(1, 1..4), &["1..4", "[2, 3]"]);
    assert_error(view.slice(1, ..=usize::MAX), &["out of bounds", "[2, 3]"]);
    assert_error(view.select(0, 2), &["index 2", "[2, 3]"]);
    assert_error(view.step_by(0, 0), &["step of 0", "[2, 3]"]);
    assert_error(view.permute([0, 0]), &["[0, 0]", "[2, 3]"]);
    assert_error(view.split_at(0, 3), &["..3", "[2, 3]"]);
    assert_error(view.broadcast([4, 3]), &["[2, 3]", "[4, 3]"]);
    assert_error(view.broadcast([1 << 40, 1 << 40, 2, 3]), &["overflows"]);
    assert_error(view.reshape([1, 1, 1, 1, 1, 1, 1, 2, 3]), &["rank 9"]);
    assert_error(view.transpose().reshape(6), &["[3, 2]", "[6]", "copy it"]);
    assert_error(view.get([0, 3]), &["[0, 3]", "[2, 3]"]);
    assert_error(View::from_strided(&values, 0, [2, 3], [4, 1]), &["[2, 3]", "slice of 6"]);
    assert_error(View::from_strided(&values, 1, [3], [-1]), &["-1 to 1"]);
    assert_error(View::from_strided(&values, 0, [3, 3], [isize::MAX, isize::MIN]), &["outside"]);
    for strides in [[1, 1], [0, 1], [2, 1]] {
        assert_error(ViewMut::from_strided(&mut values, 0, [2, 3], strides), &["[2, 3]", "overlaps itself"]);
    }
    let mut out = Tensor::<i32>::zeros(&Device::cpu(), [3, 2])?;
    assert_error(out.copy_from(&values[..0]), &["[0]", "[3, 2]"]);
    Ok(())
}

fn the_host_indexes_iterates_and_prints() -> Result<()> {
    let mut values = [1, 2, 3, 4, 5, 6];
    let mut view = ViewMut::from_strided(&mut values, 2, [3, 2], [-1, 3])?;
    view[[0, 1]] = 60;
    view.iter_mut()?.take(1).for_each(|x| *x = 30);
    assert!(view.view().iter()?.rev().eq(&[4, 1, 5, 2, 60, 30]));
    assert_eq!(format!("{view:?}"), "ViewMut [3, 2] on cpu\n[[30, 60],\n [2, 5],\n [1, 4]]");
    let huge = View::from_slice(&[7], 1)?.broadcast([100; 8])?;
    assert_contains(&format!("{huge:?}"), &["[7, 7, 7, 7, ..., 7, 7, 7, 7]"]);
    assert!(format!("{huge:?}").len() < 10_000);
    Ok(())
}

fn ndarray_views_are_arguments() -> Result<()> {
    #[cfg(feature = "ndarray")]
    {
        let (a, mut out) = (ndarray::array![[1, 2, 3], [4, 5, 6]], ndarray::Array2::<i32>::zeros((3, 4)));
        transform(
            &Device::cpu(),
            out.slice_mut(ndarray::s![..;-1, ..;2]),
            vectorized!(ops::add, a.t(), &ndarray::array![10, 20]),
        )?;
        assert_eq!(out, ndarray::array![[13, 0, 26, 0], [12, 0, 25, 0], [11, 0, 24, 0]]);
        assert_error(
            transform(&Device::cpu(), &mut [0], vectorized!(ops::copy, &ArrayD::<i32>::zeros(vec![1; 9]))),
            &["rank 9"],
        );
    }
    Ok(())
}

fn elements_of_no_size(device: &Device) -> Result<()> {
    let (mut x, none) =
        (Tensor::<i32>::zeros(device, [512, 512])?, Tensor::<[f32; 0]>::zeros(device, [512, 512])?);
    let mut copy = none.view().transpose().to(device)?;
    parallel_for(
        device,
        [512, 512],
        vectorized!(|x: &mut i32, _none: &mut [f32; 0]| *x += 1, x.view_mut().transpose(), &mut copy),
    )?;
    assert_eq!((copy.to_vec()?.len(), x.to_vec()?), (1 << 18, vec![1; 1 << 18]));
    Ok(())
}
