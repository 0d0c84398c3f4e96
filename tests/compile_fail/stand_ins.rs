//! The kernel compiler has one type for many closures, pointers and iterators, which Rust tells apart here.
#![allow(unused)]

#[parlane::kernels]
mod confirmed {
    pub struct Held<T>(T);

    impl<T: Copy> Held<T> {
        fn kind(&self) {}
    }

    pub trait Kind {
        fn kind(&self) {}
    }

    impl<T> Kind for Held<T> {}

    fn kind_of(closure: impl Fn()) {
        Held(closure).kind();
    }

    #[kernel]
    pub fn passes_over_an_impl() {
        kind_of(|| {});
    }
}

#[parlane::kernels]
mod lent {
    pub trait Keyed<K: ?Sized> {}

    impl<T> Keyed<&T> for u8 {}
    impl Keyed<dyn Fn()> for u16 {}

    fn take<M: Keyed<K>, K>(_: M, _: K) {}

    #[kernel]
    pub fn coerces_a_reference() {
        take(0u8, &mut || {});
    }

    fn borrow<M: Keyed<K>, K: ?Sized>(_: M, _: &K) {}

    #[kernel]
    pub fn coerces_to_a_trait_object() {
        borrow(0u16, &|| {});
    }
}

#[parlane::kernels]
mod pointed {
    pub trait Marked {}

    impl Marked for fn() {}

    pub trait Kind {
        fn kind(&self) {}
    }

    impl<T: Marked> Kind for T {}

    #[kernel]
    pub fn has_another_pointer() {
        let pointer: unsafe fn() = || {};
        Kind::kind(&pointer);
    }
}

impl pointed::Kind for unsafe fn() {}

trait Around: Sized {
    fn exp(self) -> Self {
        self
    }
}

impl<T> Around for T {}

fn main() {
    parlane::vectorized!(|| {
        let number = 2.0;
        let _: f64 = -&number;
        number.exp()
    });
    parlane::vectorized!(|| {
        fn last<I: Iterator<Item: parlane::Float>>(items: I) -> I::Item {
            items.last().unwrap().exp()
        }
        last([2.0f64].into_iter())
    });
}
