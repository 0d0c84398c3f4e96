//! Iterators that nest, stop early or keep state; conversions that can fail; and structs that hold slices.

use parlane::{Device, Result, kernels};

use crate::common::Suite;
use crate::harness::edges;
use crate::{agree, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: adaptors_agree_with_rustc, conversions_agree_with_rustc);
}

#[kernels]
mod k {
    #[kernel]
    pub fn nested(a: &u8, b: &u8) -> [i32; 4] {
        let (a, b) = (i32::from(*a % 5), i32::from(*b % 7));
        let around = (-1..=a).flat_map(|dy| (-dy..b).map(move |dx| (dy, dx))).filter(|&at| at != (0, 0));
        let mut sum = 0;
        'all: for (i, (dy, dx)) in around.clone().enumerate().skip(1) {
            for round in (0..3).chain([dx, dy]) {
                match (round + dx + i as i32) % 11 {
                    0 => continue,
                    3 => break,
                    6 => continue 'all,
                    9 if dy > 2 => break 'all,
                    10 if dy == 4 => return [sum; 4],
                    _ => sum += round * dy + 1,
                }
            }
        }
        let flat: i32 = [[a, 1], [b, 2]].iter().flatten().chain([Some(9), None].iter().flatten()).sum();
        [
            sum,
            around.clone().count() as i32,
            around.step_by(3).nth(2).map_or(-9, |(dy, dx)| 10 * dy + dx),
            flat,
        ]
    }

    /// `calls` shows that no closure runs more often than in Rust.
    #[kernel]
    pub fn lazy(a: &u8, b: &u8) -> [u32; 5] {
        let (a, b, mut calls) = (u32::from(*a), u32::from(*b), 0);
        let is_odd = |x: &u32| {
            calls += 1;
            x % 2 == 1
        };
        let odd = (a..a + 9).filter(is_odd).take(b as usize % 7).sum();
        let root = (0u32..).take_while(|x| x * x <= a).last().unwrap();
        let later = (0..9)
            .skip_while(|x| x % 4 != b % 4)
            .map_while(|x| a.checked_sub(x * x))
            .fold(0, |sum, x| 3 * sum + x);
        let running = (1..9).scan(a, |total, x| {
            *total += x * b;
            (*total < 700).then_some(*total)
        });
        [odd, calls, root, later, running.max().unwrap_or(1)]
    }

    /// Each of these comes close to a chain that is refused.
    #[kernel]
    pub fn passes_over(a: &u8, b: &u8) -> [u32; 8] {
        let (a, b, mut calls) = (u32::from(*a % 5), usize::from(*b % 4), 0);
        let ending = || (0..9).map_while(|x| (x != a).then_some(x));
        let totals = (1..9).scan(a, |total, x| {
            *total += x;
            Some(*total)
        });
        let counted = |x| {
            calls = calls * 3 + x + 1;
            x
        };
        let cut_off = (0..a).map(counted).take(2).rev().nth(b);
        let found = [
            ending().fuse().step_by(2).nth(b),
            ending().fuse().skip(1).chain(20..23).nth(b),
            ending().skip(1).nth(b),
            totals.step_by(2).nth(b),
            (0..5).map(|x| x * a).take(b).rev().nth(1),
            (0..5).map(|x| 60 / (x + 1)).take(b).rev().chain(20..23).last(),
            cut_off,
            Some(calls + u32::from((0..a).any(|x| x == 3))),
        ];
        found.map(|found| found.unwrap_or(99))
    }

    #[kernel]
    pub fn tried(a: &i64, b: &u32) -> [u64; 6] {
        let narrow: Result<i16, _> = (*b).try_into();
        [
            usize::try_from(*a).map_or(1, |x| x as u64),
            u8::try_from(*a).unwrap_or(2).into(),
            i32::try_from(*b).ok().map_or(3, |x| x as u64),
            if let Ok(x) = narrow { x as u64 } else { 4 },
            i64::try_from(*a as u64).is_err().into(),
            u32::try_from(*a as i32).is_ok().into(),
        ]
    }

    #[kernel]
    pub fn parts(a: &u8, b: &usize) -> [u32; 5] {
        let (a, fixed) = (usize::from(*a), [1u32, 20, 300, 4000, 50000, 600000, 7000000]);
        let mut values = fixed;
        if let Some(part) = values.get_mut(a..=*b) {
            part.reverse();
        }
        values.chunks_mut(a % 4 + 1).for_each(|chunk| chunk[chunk.len() - 1] += 1);
        let sum = |part: Option<&[u32]>| part.map_or(9, |part| part.iter().sum());
        let three: [u32; 3] = values[..a % 5].try_into().unwrap_or([8; 3]);
        let firsts = values.chunks(3).map(|chunk| chunk[0] * chunk.len() as u32).sum();
        [sum(fixed.get(a..*b)), sum(values.get(*b..)), sum(values.get(..=a)), three[2], firsts]
    }

    fn mean(a: i64, b: u32) -> Result<u8, core::num::TryFromIntError> {
        Ok(u8::try_from(a)?.midpoint(b.try_into()?))
    }

    #[kernel]
    pub fn optional(a: &i64, b: &u32) -> [u32; 4] {
        let (mut maybe, values, part) = (mean(*a, *b).ok().map(|x| [x, 1]), [*b % 9, 2, 3], 1..3);
        #[allow(for_loops_over_fallibles, reason = "that form is under test")]
        for pair in &mut maybe {
            pair[1] += 5;
        }
        let last = <[u32; 2]>::try_from(values.get(part).unwrap()).unwrap()[1];
        let sum = core::iter::once(&7).chain(&values).sum();
        [maybe.iter().flatten().map(|&x| u32::from(x)).sum(), last, sum, maybe.is_some().into()]
    }

    struct Reader<'a> {
        bytes: &'a [u8],
        next: usize,
    }

    impl Reader<'_> {
        fn read(&mut self) -> Option<u8> {
            self.next += 1;
            self.bytes.get(self.next - 1).copied()
        }
    }

    #[kernel]
    pub fn reads(a: &u32, b: &u32) -> [usize; 4] {
        let (low, high) = (a.to_le_bytes(), b.to_be_bytes());
        let (mut first, mut second) = (Reader { bytes: &low, next: 0 }, Reader { bytes: &high, next: 1 });
        let before = first.next;
        let mut sum = 0;
        while let Some(byte) = (if sum & 1 == 0 { &mut first } else { &mut second }).read() {
            sum += usize::from(byte) + 1;
        }
        [before, sum, first.next, second.next]
    }
}

fn adaptors_agree_with_rustc(device: &Device) -> Result<()> {
    agree!(device, k::nested, edges::<u8>(), edges::<u8>());
    agree!(device, k::lazy, edges::<u8>(), edges::<u8>());
    agree!(device, k::passes_over, edges::<u8>(), edges::<u8>());
    agree!(device, k::reads, edges::<u32>(), edges::<u32>());
    Ok(())
}

fn conversions_agree_with_rustc(device: &Device) -> Result<()> {
    agree!(device, k::tried, edges::<i64>(), edges::<u32>());
    agree!(device, k::optional, edges::<i64>(), edges::<u32>());
    agree!(device, k::parts, edges::<u8>(), edges::<usize>());
    Ok(())
}
