//! In each of these Rust infers a type from a bound that the kernel compiler does not solve.
#![allow(unused)]

#[parlane::kernels]
mod confirmed {
    pub trait Keyed<K: ?Sized> {}

    impl Keyed<&&u32> for u8 {}
    impl Keyed<[u8]> for u16 {}

    fn key<M: Keyed<K>, K>(_: M) -> K {
        unreachable!()
    }

    #[kernel]
    pub fn inside_a_borrowed_array() -> u32 {
        let all: &[&u32] = &[key(0u8)];
        *all[0]
    }

    pub struct Lent<T: ?Sized + 'static>(&'static T);

    fn take<M: Keyed<K>, K: ?Sized>(_: M, _: Lent<K>) {}

    #[kernel]
    pub fn inside_a_field() {
        take(0u16, Lent(&[1u8, 2]));
    }

    pub struct Held<T>(T);

    pub trait Only {}

    impl Only for Held<&[u8]> {}

    pub trait Same {
        fn same(self) -> Self
        where
            Self: Only;
    }

    impl<T> Same for Held<T> {
        fn same(self) -> Self {
            self
        }
    }

    #[kernel]
    pub fn from_a_clause_that_only_the_trait_has() {
        Held::same(Held(&[1u8, 2]));
    }

    fn succeeds<T>(_: T) -> Result<u8, Held<T>> {
        Ok(0)
    }

    #[kernel]
    pub fn from_a_bound_that_only_rust_has() -> u8 {
        Result::<_, Held<_>>::unwrap(succeeds(&[1u8, 2]))
    }

    struct Bounded<T: Only>(T);

    #[kernel]
    pub fn from_the_bound_of_a_written_type() {
        let _: Bounded<Held<_>> = Bounded(Held(&[1u8, 2]));
    }

    #[kernel]
    pub fn from_an_assertion_before_an_assignment(pair: &[u8; 2]) {
        let all;
        if false {
            return;
            debug_assert!(<[u8]>::is_empty(*<&&[u8]>::from(&all)));
        }
        all = pair;
    }
}

impl std::fmt::Debug for confirmed::Held<&[u8]> {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Ok(())
    }
}

impl From<std::num::TryFromIntError> for refused::Failure {
    fn from(_: std::num::TryFromIntError) -> Self {
        panic!("Rust calls this")
    }
}

#[parlane::kernels]
mod refused {
    pub struct Pair<T, U>(T, Option<U>);

    impl<T, U> core::ops::Neg for Pair<T, U> {
        type Output = Pair<u8, U>;

        fn neg(self) -> Pair<u8, U> {
            Pair(size_of::<T>() as u8, self.1)
        }
    }

    #[kernel]
    pub fn from_the_result_of_a_negation() -> u8 {
        let pair: Pair<u8, bool> = -Pair(1, None);
        pair.0
    }

    #[kernel]
    pub fn through_the_base_of_a_struct() -> u8 {
        let pair: Pair<u8, bool> = -Pair { ..Pair(1, None) };
        pair.0
    }

    #[kernel]
    pub fn from_a_message_in_a_length() -> usize {
        [0u8; {
            let all = !0;
            assert!(true, "{}", [""; 256][u8::to_le(all) as usize]);
            all as usize & 511
        }]
        .len()
    }

    pub struct Failure;

    impl Failure {
        fn made<T>(self, make: fn() -> T) -> T {
            make()
        }
    }

    #[kernel]
    pub fn passes_an_expectation_through_a_pointer() {
        let _: &[Option<u8>] = Failure.made(|| &[None]);
    }

    #[kernel]
    pub fn from_an_assertion_on_an_error(x: &u32) -> bool {
        let result = (|| Ok(u8::try_from(*x)?))();
        debug_assert!(Result::<u8, Failure>::is_ok(&result));
        result.is_ok()
    }
}

#[parlane::kernels]
mod beside_a_borrow {
    pub struct Bounded<T: Copy>(pub T);

    #[kernel]
    pub fn changes_in_place(x: &u32) -> u32 {
        let mut whole = Bounded([*x]);
        let Bounded(ref mut part): Bounded<[_; 1]> = whole;
        part[0] += 1;
        whole.0[0]
    }
}

fn main() {}
