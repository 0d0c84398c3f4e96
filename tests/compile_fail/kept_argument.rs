//! An argument is lent for the launch alone, whatever its declaration says.

parlane::foreign_kernel! {
    // SAFETY: it has no body.
    unsafe extern {
        fn lent(values: &'static [u64]) {}
    }
}

fn keep(_: &'static [u64]) {}

fn main() {
    let values = vec![7];
    let _ = parlane::vectorized!(lent, &values).or_scalar(|values| keep(values));
}
