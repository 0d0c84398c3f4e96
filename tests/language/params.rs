//! Each kind of parameter.

use parlane::{
    Atomic, Device, Grid, Index, Kernel, Result, Tensor, kernels, parallel_for, transform, vectorized,
};

use crate::common::{Suite, tensor};
use crate::tests;

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: neighbours, positions, sub_grids, values, broadcasts, atomics, tickets, the_path_is_the_one_forced);
    tests!(suite: an_argument_is_evaluated_once);
    suite.with_nvrtc("params::generated_cuda_compiles", generated_cuda_compiles);
}

#[kernels]
mod k {
    use parlane::prelude::*;

    #[kernel]
    pub fn neighbours(at: Index<2>, image: Grid<u8, 2>, weights: &[i32]) -> [i32; 3] {
        let ([row, col], [rows, cols]) = (at.coords(), image.shape());
        let (mut zeroed, mut clamped) = (0, 0);
        for dy in -1..=1 {
            for dx in -2..=2i32 {
                let weight = weights[(dx + 2) as usize];
                zeroed += weight
                    * image
                        .get([row.wrapping_add_signed(dy), (col as i32 + dx) as usize])
                        .map_or(0, |&x| x as i32);
                clamped += weight
                    * i32::from(
                        image[[
                            row.saturating_add_signed(dy).min(rows - 1),
                            (col as i32 + dx).clamp(0, cols as i32 - 1) as usize,
                        ]],
                    );
            }
        }
        [
            zeroed,
            clamped,
            image[[rows - 1 - row, cols - 1 - col]] as i32
                + image[at] as i32
                + image[[row, (col as u8).wrapping_add(250) as usize % cols]] as i32,
        ]
    }

    #[kernel]
    pub fn positions(at: Index<3>, flat: Index<1>) -> [usize; 5] {
        [at[0], at[1], at[2], at.flat(), flat[0]]
    }

    fn corner(plane: Grid<i32, 2>) -> i32 {
        plane[[0, 0]] * 1000 + plane.len() as i32
    }

    #[kernel]
    pub fn sub_grids(at: Index<1>, volume: Grid<i32, 3>) -> [i32; 3] {
        let i = at[0];
        [
            corner(volume.select(1, i % 3)),
            corner(volume.slice(2, 1..).slice(1, ..=1).select(0, i % 2)),
            volume.select(i % 3, 1).select(0, 1)[[2]],
        ]
    }

    pub struct Camera {
        pub flipped: bool,
        pub pose: [[f32; 4]; 4],
        pub scale: f64,
    }

    #[kernel]
    pub fn values(point: &mut [f32; 3], camera: Camera, table: [u16; 40], on: bool) {
        let old = *point;
        for (out, row) in point.iter_mut().zip(camera.pose) {
            *out = (row[0] * old[0] + row[1] * old[1] + row[2] * old[2] + row[3]) * camera.scale as f32;
        }
        if camera.flipped != on {
            point[old[0] as usize % 3] = table[old[0] as usize].into();
        }
    }

    #[kernel(T = [i32, u32, i64, u64, usize, f32, f64])]
    pub fn atomics<T: AtomicNumber>(x: &u8, cells: &[Atomic<T>]) {
        let value = T::of(*x);
        cells[(x % 3) as usize].fetch_add(value);
        cells[3].fetch_sub(T::ONE);
        if x % 2 == 1 {
            cells[4].fetch_min(value);
            cells[5].fetch_max(value);
        }
        cells[6].store(T::of(9));
        let mut seen = cells[7].load();
        while let found = cells[7].compare_and_swap(seen, seen + T::of(2))
            && found != seen
        {
            seen = found;
        }
    }

    #[kernel]
    pub fn tickets(at: Index<1>, counter: &[Atomic<u32>]) -> u32 {
        counter[1].fetch_or(1 << (at[0] % 20));
        counter[2].fetch_xor(at[0] as u32);
        counter[3].fetch_and(!(1 << (at[0] % 20)));
        counter[0].fetch_add(1)
    }
}

fn neighbours(device: &Device) -> Result<()> {
    for shape @ [rows, cols] in [[1, 1], [3, 7], [5, 65], [2, 300]] {
        let (pixels, weights) =
            ((0..rows * cols).map(|i| (i * 37 % 251) as u8).collect::<Vec<_>>(), [1, -2, 3, 5, 7]);
        let mut out = Tensor::zeros(device, shape)?;
        transform(
            device,
            &mut out,
            vectorized!(k::neighbours, &tensor(device, &pixels).reshape(shape)?, &tensor(device, &weights)),
        )?;
        let grid = Grid::from_slice(&pixels, shape)?;
        let expected: Vec<_> = (0..rows * cols)
            .map(|i| k::neighbours(Index::new([i / cols, i % cols], i), grid, &weights))
            .collect();
        assert_eq!(out.to_vec()?, expected);
    }
    Ok(())
}

fn positions(device: &Device) -> Result<()> {
    for shape @ [a, b, c] in [[2, 3, 4], [70, 5, 1], [3, 2, 131]] {
        let mut out = Tensor::zeros(device, shape)?;
        transform(device, &mut out, vectorized!(k::positions))?;
        assert_eq!(
            out.to_vec()?,
            (0..a * b * c).map(|i| [i / (b * c), i / c % b, i % c, i, i]).collect::<Vec<_>>()
        );
    }
    Ok(())
}

fn sub_grids(device: &Device) -> Result<()> {
    let (values, mut out) = ((0..24).collect::<Vec<_>>(), Tensor::zeros(device, 40)?);
    transform(device, &mut out, vectorized!(k::sub_grids, &tensor(device, &values).reshape([2, 3, 4])?))?;
    let grid = Grid::from_slice(&values, [2, 3, 4])?;
    assert_eq!(out.to_vec()?, (0..40).map(|i| k::sub_grids(Index::new([i], i), grid)).collect::<Vec<_>>());
    Ok(())
}

fn values(device: &Device) -> Result<()> {
    let camera = k::Camera {
        flipped: true,
        pose: std::array::from_fn(|r| std::array::from_fn(|c| (r * 4 + c) as f32 * 0.1)),
        scale: 1.5,
    };
    let table = std::array::from_fn(|i| i as u16 * 3);
    for on in [false, true] {
        let mut expected: Vec<_> = (0..40u8).map(|i| [f32::from(i), 1.0, -2.0]).collect();
        let mut points = tensor(device, &expected);
        parallel_for(device, 40, vectorized!(k::values, &mut points, camera, table, on))?;
        expected.iter_mut().for_each(|point| k::values(point, camera, table, on));
        assert_eq!(points.to_vec()?, expected);
    }
    Ok(())
}

fn broadcasts(device: &Device) -> Result<()> {
    let (column, row) = (tensor(device, &[10, 20]).reshape([2, 1])?, tensor(device, &[1, 2, 3]));
    let mut out = Tensor::zeros(device, [2, 3])?;
    transform(device, &mut out, vectorized!(|a: &i32, b: &i32| a + b, &column, &row))?;
    assert_eq!(out.to_vec()?, [11, 12, 13, 21, 22, 23]);
    Ok(())
}

fn atomics(device: &Device) -> Result<()> {
    fn run<T: parlane::AtomicNumber>(device: &Device) -> Result<()> {
        let x: Vec<u8> = (0..3001).map(|i| (i * 7 % 200) as u8).collect();
        let mut expected = [0, 0, 0, 5000, 77, 0, 0, 0].map(T::of);
        let mut cells = tensor(device, &expected);
        parallel_for(device, x.len(), vectorized!(k::atomics, &tensor(device, &x), &mut cells))?;
        let shared = Atomic::from_mut_slice(&mut expected);
        x.iter().for_each(|x| k::atomics(x, shared));
        assert_eq!(cells.to_vec()?, expected);
        Ok(())
    }
    [run::<i32>, run::<u32>, run::<i64>, run::<u64>, run::<usize>, run::<f32>, run::<f64>]
        .iter()
        .try_for_each(|run| run(device))
}

fn tickets(device: &Device) -> Result<()> {
    let (mut counter, mut out) = (tensor(device, &[0, 0, 0, u32::MAX]), Tensor::zeros(device, 50_001)?);
    transform(device, &mut out, vectorized!(k::tickets, &mut counter))?;
    let mut drawn = out.to_vec()?;
    drawn.sort_unstable();
    assert!(drawn.into_iter().eq(0..50_001));
    assert_eq!(counter.to_vec()?, [50_001, 0xf_ffff, 50_000, 0xfff0_0000]);
    Ok(())
}

fn the_path_is_the_one_forced(device: &Device) -> Result<()> {
    let path = vectorized!(k::positions).backend(device);
    assert!(format!("{device:?}").contains(path.name()), "{path} on {device:?}");
    Ok(())
}

fn generated_cuda_compiles() -> Result<()> {
    let image = Tensor::<u8>::zeros(&Device::cpu(), [1, 1])?;
    vectorized!(k::neighbours, &image, &[0]).check_cuda()?;
    vectorized!(k::positions).check_cuda()?;
    vectorized!(k::atomics, &[0], &mut [0.0f32]).check_cuda()?;
    vectorized!(k::tickets, &mut [0]).check_cuda()
}

fn an_argument_is_evaluated_once() -> Result<()> {
    struct Counted {
        uses: std::cell::Cell<u32>,
        value: u32,
    }

    struct Pointer(Counted);

    impl std::ops::Deref for Pointer {
        type Target = Counted;

        fn deref(&self) -> &Counted {
            self.0.uses.update(|count| count + 1);
            &self.0
        }
    }

    let (pointer, mut out) = (Pointer(Counted { uses: 0.into(), value: 7 }), [0]);
    transform(&Device::cpu(), &mut out, vectorized!(|x: u32| x, pointer.value))?;
    assert_eq!((out, pointer.0.uses.get()), ([7], 1));
    Ok(())
}
