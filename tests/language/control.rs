//! Bindings, patterns, branches, loops and iterators.

use parlane::{Device, Result, kernels};

use crate::common::Suite;
use crate::{agree, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: bindings, branches, loops, arrays, iterators, options);
}

#[kernels]
#[allow(
    clippy::needless_range_loop,
    clippy::manual_swap,
    clippy::needless_late_init,
    reason = "these forms are under test"
)]
#[allow(clippy::manual_contains, clippy::double_ended_iterator_last, reason = "these forms are under test")]
mod k {
    const PRIMES: [i32; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    const SQUARES: [u32; 20] = {
        let (mut table, mut i) = ([0; 20], 0);
        while i < table.len() {
            table[i] = (i * i) as u32;
            i += 1;
        }
        table
    };
    const LIMIT: i32 = PRIMES[3] * 2;

    #[kernel]
    pub fn bindings(&a: &i32, b: &i32) -> [f64; 4] {
        let (mut x, [y, .., z]) = (a, [*b, 1, 2, a - b]);
        let late;
        if x > y {
            late = 1.5
        } else {
            late = 2.5
        }
        (x, _) = (z, x);
        let x = x as u8;
        let mut wraps = 250;
        wraps = x.wrapping_add(wraps);
        let r = &mut wraps;
        *r ^= 1;
        let single = 0.1 + y as f32;
        [
            late,
            wraps.into(),
            f64::from(single),
            {
                let x = 7;
                x as f64
            } + x as f64,
        ]
    }

    #[kernel]
    pub fn branches(a: &i32, b: &i32) -> i32 {
        let kind = match *a {
            0 => return -1,
            n @ (1 | 2) => n * 10,
            3..LIMIT if *b % 2 == 0 => 3,
            LIMIT => 4,
            i32::MIN..=-1 => {
                if *b < 0 {
                    5
                } else if *b == 0 {
                    6
                } else {
                    7
                }
            }
            _ => 8,
        };
        let extra = 'found: {
            if matches!(b, 4..=6 | 9) {
                break 'found 100;
            }
            match (a > b, b & 3) {
                (true, 0) | (false, 1) => 200,
                (_, rest) => rest,
            }
        };
        kind + extra
    }

    #[kernel]
    pub fn loops(a: &i32, b: &i32) -> [i32; 4] {
        let (mut n, mut steps) = (a.unsigned_abs() + 1, 0);
        while n != 1 {
            n = if n & 1 == 0 { n / 2 } else { 3 * n + 1 };
            steps += 1;
        }
        let mut sum = 0;
        'outer: for i in (*b..*a).rev().step_by(2) {
            for j in 0..=i {
                if j == 3 {
                    continue;
                } else if i + j == 13 {
                    continue 'outer;
                } else if sum > 300 {
                    break 'outer;
                }
                sum += i * j;
            }
            sum -= 1;
        }
        let mut tries = 0;
        let found = loop {
            tries += 1;
            if tries * tries > a * b {
                break tries;
            }
            if tries == 9 {
                return [steps, sum, -1, -1];
            }
        };
        let mut top = 0;
        for byte in 250..=255u8 {
            top += byte as i32 * b;
        }
        [steps, sum, found, top]
    }

    #[kernel]
    pub fn arrays(a: &i32, b: &i32) -> [i32; 5] {
        let mut values = [0; 11];
        for (i, value) in values.iter_mut().enumerate() {
            *value = (a * PRIMES[i] + b * i as i32).rem_euclid(23);
        }
        let mut histogram = [[0u8; 3]; 8];
        for &value in &values {
            histogram[value as usize / 3][value as usize % 3] += 1;
        }
        for i in 1..values.len() {
            let mut j = i;
            while j > 0 && values[j - 1] > values[j] {
                values.swap(j - 1, j);
                j -= 1;
            }
        }
        let (mut stack, mut depth, mut leaves) = ([0; 16], 1, 0);
        stack[0] = a.rem_euclid(7);
        while depth > 0 {
            depth -= 1;
            match stack[depth] {
                0 | 1 => leaves += 1,
                n => {
                    [stack[depth], stack[depth + 1]] = [n - 1, n - 2];
                    depth += 2;
                }
            }
        }
        let pick = b.rem_euclid(8) as usize;
        values[2..5].reverse();
        [
            values[5],
            histogram[pick][pick % 3].into(),
            leaves,
            SQUARES[pick + 4] as i32 + PRIMES[pick],
            values[pick..].iter().sum(),
        ]
    }

    #[kernel]
    pub fn iterators(a: &i32, b: &i32) -> [i64; 10] {
        let v: [i32; 5] = core::array::from_fn(|i| a * i as i32 - b * (i * i) as i32);
        let w = v.map(|x| x as f32 * 0.5);
        let mut calls = 0;
        let counted: i32 = v
            .iter()
            .map(|x| {
                calls += 1;
                x * calls
            })
            .rev()
            .sum();
        [
            v.iter().zip(w).map(|(x, y)| *x as f32 * y).sum::<f32>() as i64,
            v.iter().copied().filter(|x| x % 2 == 0).count() as i64,
            v.into_iter().skip(1).take(3).max().unwrap().into(),
            v.iter().position(|&x| x < 0).map_or(-1, |i| i as i64),
            (v.iter().any(|x| *x == 6) as i64) << 1 | v.windows(2).all(|pair| pair[0] <= pair[1]) as i64,
            (1..=4).fold(*a as i64, |so_far, i| so_far * 3 + i),
            (0..*b).filter_map(|i| (i % 3 == 1).then_some(i * a)).last().unwrap_or_default().into(),
            (1..4).product::<i64>() + counted as i64,
            w.iter().fold(f32::NEG_INFINITY, |most, &x| most.max(x)) as i64,
            (0..).zip(v.chunks_exact(2)).map(|(i, pair)| i * (pair[0] - pair[1]) as i64).sum(),
        ]
    }

    fn half(x: i32) -> Option<i32> {
        if x % 2 == 0 { Some(x / 2) } else { None }
    }

    fn quarters(a: i32, b: i32) -> Option<(i32, i32)> {
        Some((half(half(a)?)?, half(b)?))
    }

    #[kernel]
    pub fn options(a: &i32, b: &i32) -> [i32; 5] {
        let mut best: Option<(usize, i32)> = None;
        for (i, p) in PRIMES.iter().enumerate() {
            let Some(rest) = half(a + p * b) else { continue };
            if best.is_none_or(|(_, known)| rest % 5 > known) {
                best = Some((i, rest % 5));
            }
        }
        let (mut next, mut halvings) = (Some(a.abs() + 1), 0);
        while let Some(x) = next.take() {
            next = half(x);
            halvings += 1;
        }
        if let Some((_, value)) = &mut best {
            *value += 50;
        }
        let both = if let Some(x) = half(*a)
            && let Some(y) = half(*b)
            && x > y
        {
            x - y
        } else {
            -9
        };
        let table = PRIMES.get(*b as usize).copied().or(half(*a)).filter(|&x| x != 7).unwrap_or(-1);
        [
            quarters(*a, *b).map_or(99, |(x, y)| x + y),
            best.map(|(i, x)| i as i32 + x).unwrap_or(-1),
            halvings,
            both + (half(*a) == Some(2)) as i32,
            table,
        ]
    }
}

fn small() -> Vec<i32> {
    (-9..24).collect()
}

macro_rules! on_small_numbers {
    ($($name:ident)*) => {$(
        fn $name(device: &Device) -> Result<()> {
            agree!(device, k::$name, small(), small());
            Ok(())
        }
    )*};
}

on_small_numbers!(bindings branches loops arrays iterators options);
