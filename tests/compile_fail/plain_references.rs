//! Rust coerces each of these references to suit a bound or a result, and then takes another impl.
#![allow(unused)]

#[parlane::kernels]
mod k {
    use core::ops::Add;

    pub struct Inner(pub i32);
    pub struct Outer(pub Inner);
    pub struct Unit;

    impl Add<&Inner> for Unit {
        type Output = i32;

        fn add(self, _: &Inner) -> i32 {
            1
        }
    }

    impl Add<&Outer> for Unit {
        type Output = i32;

        fn add(self, _: &Outer) -> i32 {
            2
        }
    }

    trait Summed<A>: Add<A, Output = i32> {}

    impl Summed<&Inner> for Unit {}

    fn sum<'a, T: Summed<&'a Inner>>(left: T, right: &'a Outer) -> i32 {
        left + right
    }

    #[kernel]
    pub fn through_a_supertrait(x: &i32) -> i32 {
        sum(Unit, &Outer(Inner(*x)))
    }

    #[derive(PartialEq)]
    pub struct Key(i32);

    fn equal<'a, T: PartialEq<&'a Key>>(left: T, right: &'a &'a Key) -> bool {
        left == right
    }

    #[kernel]
    pub fn in_a_comparison(x: &i32) -> bool {
        equal(&&Key(*x), &&Key(*x))
    }
}

impl std::ops::Deref for k::Outer {
    type Target = k::Inner;

    fn deref(&self) -> &k::Inner {
        &self.0
    }
}

impl PartialEq<&k::Key> for &&k::Key {
    fn eq(&self, _: &&k::Key) -> bool {
        false
    }
}

#[parlane::kernels]
mod negated {
    pub struct Inner(pub i32);
    pub struct Outer(pub Inner, pub Inner);

    impl<'a> core::ops::Neg for &'a Inner {
        type Output = &'a Inner;

        fn neg(self) -> &'a Inner {
            self
        }
    }

    impl<'a> core::ops::Neg for &'a Outer {
        type Output = &'a Inner;

        fn neg(self) -> &'a Inner {
            &self.1
        }
    }

    #[kernel]
    pub fn to_suit_the_result() -> i32 {
        let outer = Outer(Inner(1), Inner(2));
        let inner: &Inner = -{ &outer };
        inner.0
    }
}

impl std::ops::Deref for negated::Outer {
    type Target = negated::Inner;

    fn deref(&self) -> &negated::Inner {
        &self.0
    }
}

fn main() {}
