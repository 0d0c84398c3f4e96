//! Rust passes over items in ways that show here, and that change with its version.

#[parlane::kernels]
mod k {
    #[kernel]
    pub fn steps_past_the_end(x: &i32) -> Option<i32> {
        [-*x, 2, 3, 4, 5].into_iter().map_while(|v| (v > 0).then_some(v)).step_by(2).nth(1)
    }

    #[kernel]
    pub fn skips_the_end_of_a_part(x: &i32) -> Option<i32> {
        (0..5).scan(*x, |end, v| (v != *end).then_some(v)).skip(2).chain(8..10).nth(0)
    }

    #[kernel]
    pub fn skips_the_end_of_an_inner_part(x: &i32) -> Option<i32> {
        (0..2).flat_map(|_| (0..5).map_while(|v| (v != *x).then_some(v)).skip(2)).nth(0)
    }

    #[kernel]
    pub fn reverses_nothing(x: &i32) -> Option<i32> {
        (0..3).map(|v| 6 / (v - *x)).take(0).rev().nth(0)
    }

    #[kernel]
    pub fn reverses_two_takes(x: &i32, count: usize) -> i32 {
        (0..3).map(|v| 6 / (v - *x)).take(count).take(2).rev().sum()
    }

    #[kernel]
    pub fn chains_nothing(x: &i32) -> i32 {
        let mut calls = 0;
        let counted = |_: &i32| {
            calls += 1;
            true
        };
        (0..*x).filter(counted).skip(2).take(0).chain(0..2).nth(0);
        calls
    }
}

fn main() {}
