//! Sorting, searching and bytes; traits on Rust's own types; and references that may be missing.

use parlane::{Device, Result, Tensor, kernels, transform, vectorized};

use crate::common::{Suite, tensor};
use crate::harness::edges;
use crate::{agree, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: agree_with_rustc, a_missing_reference_is_never_read);
}

#[kernels]
#[allow(clippy::unnecessary_sort_by, reason = "that form is under test")]
mod k {
    #[kernel]
    pub fn sorted(a: &u32, b: &u32) -> [u32; 6] {
        let mut bytes = [0; 9];
        let (front, back) = bytes.split_at_mut(4);
        front.copy_from_slice(&a.to_le_bytes());
        back[1..].copy_from_slice(&b.to_be_bytes());
        let least = bytes.iter().enumerate().min_by_key(|&(_, &byte)| byte / 16).unwrap().0;
        let greatest = (0..9).max_by(|&i, &j| bytes[i].cmp(&bytes[j]).then(j.cmp(&i).reverse())).unwrap();
        bytes.sort_unstable();
        let below = bytes.partition_point(|&byte| byte < *a as u8);
        bytes.sort_by(|x, y| (x % 4).cmp(&(y % 4)));
        bytes.chunks_exact_mut(2).for_each(|pair| pair.swap(0, 1));
        let [p, q, r, s, ..] = bytes;
        let (first, last) =
            (bytes.iter().map(|&x| u32::from(x)).take(3).sum(), bytes.chunks_exact(4).last().unwrap()[0]);
        [least as u32, greatest as u32, below as u32, u32::from_be_bytes([p, q, r, s]), first, last.into()]
    }

    pub trait Length {
        fn length(self) -> f32;
    }

    impl Length for f32 {
        fn length(self) -> f32 {
            self.abs()
        }
    }

    impl Length for [f32; 2] {
        fn length(self) -> f32 {
            self[0].length() + self[1].length()
        }
    }

    fn twice(x: impl Length) -> f32 {
        2.0 * x.length()
    }

    #[kernel]
    pub fn extended(a: &f32, b: &f32) -> f32 {
        twice([*a, *b]) - twice(*b)
    }

    #[allow(dead_code)]
    enum Shape {
        Dot,
        Line,
        Tagged(Option<[f32; 2]>, Tag),
    }

    #[allow(dead_code)]
    #[derive(Clone, Copy)]
    enum Tag {
        Old,
        New,
    }

    #[kernel]
    pub fn never_built(a: &f32, b: &f32) -> u32 {
        match if a < b { Shape::Dot } else { Shape::Line } {
            Shape::Tagged(_, tag) => tag as u32,
            Shape::Dot => 7,
            Shape::Line => 8,
        }
    }

    /// `far` is so far out of bounds that a read there ends the process.
    #[kernel]
    pub fn missing(far: &usize, next: &[usize], pad: bool) -> [usize; 4] {
        let (mut link, mut steps) = (next.first(), 0);
        while let Some(&to) = link {
            (link, steps) = (next.get(to), steps + 1);
        }
        let around: [Option<&usize>; 9] = core::array::from_fn(|i| next.get(*far * i));
        let padded = if pad { Some(&5) } else { next.get(*far) };
        let mut checked = if *far < next.len() { Some(&next[*far]) } else { None };
        for _ in 0..steps {
            checked = checked.or(around[*far % 9]);
        }
        [
            steps,
            around.iter().filter(|x| x.is_some()).count(),
            padded.copied().unwrap_or(9),
            checked.copied().unwrap_or(9),
        ]
    }
}

fn agree_with_rustc(device: &Device) -> Result<()> {
    agree!(device, k::sorted, edges::<u32>(), edges::<u32>());
    agree!(device, k::extended, edges::<f32>(), edges::<f32>());
    agree!(device, k::never_built, edges::<f32>(), edges::<f32>());
    Ok(())
}

fn a_missing_reference_is_never_read(device: &Device) -> Result<()> {
    let (far, next) = (crate::common::cycled(&[1 << 56, 1, 1 << 40], 100), [1, 1 << 56]);
    let mut out = Tensor::zeros(device, far.len())?;
    transform(
        device,
        &mut out,
        vectorized!(k::missing, &tensor(device, &far), &tensor(device, &next), false),
    )?;
    assert!(out.to_vec()?.into_iter().eq(far.iter().map(|far| k::missing(far, &next, false))));
    Ok(())
}
