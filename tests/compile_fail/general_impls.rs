//! In each of these the instance has an item that the generic function, or a type that is still open, lacks.
#![allow(unused, non_camel_case_types, non_local_definitions, private_bounds)]

#[parlane::kernels]
mod refused {
    pub trait Measured {
        fn size(&self) -> i32 {
            2
        }
    }

    #[derive(Clone)]
    pub struct Word(pub i32);

    impl Word {
        fn size(&self) -> i32 {
            1
        }

        fn clone(&self) -> Self {
            Self(1)
        }
    }

    fn lent<T: Measured>(value: &T) -> i32 {
        value.size()
    }

    #[kernel]
    pub fn behind_a_reference(word: &Word) -> i32 {
        lent(word)
    }

    trait Inner {
        const N: i32 = 1;
    }

    impl Inner for i32 {}

    fn second<T: Inner, U: super::Outer>(_: T, _: U) -> i32 {
        U::N
    }

    #[kernel]
    pub fn beside_an_equal_parameter(x: &i32) -> i32 {
        second(*x, *x)
    }

    mod hidden {
        pub trait Indexed {
            fn index(&self, _: usize) -> &i32 {
                &77
            }
        }

        impl Indexed for [i32; 2] {}
    }

    use core::ops::Index;

    fn first<T: hidden::Indexed, const N: usize>(_: T, all: [i32; N]) -> i32 {
        *<[i32; N]>::index(&all, 0usize)
    }

    #[kernel]
    pub fn out_of_scope(pair: &[i32; 2]) -> i32 {
        first(*pair, *pair)
    }

    #[kernel]
    pub fn of_any_type(word: &Word) -> Word {
        <_>::clone(word)
    }

    pub trait Counted {
        fn count(self) -> usize;
    }

    #[kernel]
    pub fn of_a_range_of_floats(x: &f32) -> usize {
        (0.0..=*x).count()
    }

    fn seen_as<u8, T: AsRef<u8>>(value: T) {
        value.as_ref();
    }

    #[kernel]
    pub fn with_a_primitives_name(x: &i32) {
        seen_as::<Word, _>(Some(*x));
    }

    fn clear<T: IntoIterator<Item = [u32; 2]> + Copy>(rows: &mut T) {
        for mut row in rows.into_iter() {
            row[0] = 0;
        }
    }

    #[kernel]
    pub fn iterates_a_copy(rows: &mut [[u32; 2]; 2]) {
        clear(rows);
    }

    struct Both<A, B>(A, B);

    impl<T> Both<T, T> {
        fn are_alike(self) {}
    }

    trait Unlike {
        fn are_alike(&self) {}
    }

    impl<A, B> Unlike for Both<A, B> {}

    #[kernel]
    pub fn has_two_iterators(pair: &[u32; 2]) {
        Both(pair.iter(), pair.iter().rev()).are_alike();
    }

    fn call(function: impl Fn() + Clone + super::Outer) {
        function.clone();
    }

    #[kernel]
    pub fn has_a_bound_beside_fn() {
        call(|| {});
    }

    pub struct Host;

    impl super::Length for Host {
        fn declares() {
            impl Host {
                fn inside_an_impl(pair: &[i32; 2]) -> usize {
                    pair.len()
                }
            }
        }
    }

    #[kernel]
    pub fn lies_in_an_impl_for_the_host(pair: &[i32; 2]) -> usize {
        Host::inside_an_impl(pair)
    }

    trait Borrowed {
        fn take(&self) {}
    }

    impl<T> Borrowed for T {}

    fn compared<T: PartialEq<u32>>(value: T, sums: &mut [u32; 2]) {
        let mut step = 3;
        let _ = [value] == [step];
        sums[{
            step = 7;
            0
        }] += step;
    }

    #[kernel]
    pub fn compares_with_a_parameter(sums: &mut [u32; 2]) {
        compared(1u32, sums);
    }

    mod sealed {
        trait Private {
            const ONE: u8 = 77;
        }

        pub trait Public: Private {}

        impl Private for u8 {}
        impl Public for u8 {}
    }

    fn one<T: sealed::Public + parlane::Scalar>() {
        let _ = T::ONE;
    }

    #[kernel]
    pub fn has_a_private_supertrait() {
        one::<u8>();
    }

    #[derive(PartialEq)]
    enum Relation {
        ne(u8, u8),
    }

    fn differs<T: PartialEq>() {
        let _ = T::ne;
    }

    #[kernel]
    pub fn has_a_variant_named_like_a_method() {
        differs::<Relation>();
    }

    mod unimported {
        pub trait Long {
            fn len(&self) -> usize {
                99
            }

            fn declares() {}
        }

        impl Long for [u32; 2] {}
    }

    impl unimported::Long for Word {
        fn declares() {
            impl Word {
                fn measure(pair: &[u32; 2]) -> usize {
                    pair.len()
                }
            }
        }
    }

    #[kernel]
    pub fn lies_in_an_inner_impl(pair: &[u32; 2]) -> usize {
        Word::measure(pair)
    }

    trait Typed {
        const TYPE: u8 = 1;
    }

    impl Typed for u8 {}

    fn of_an_element<T: parlane::Scalar>() {
        let _ = T::TYPE;
    }

    #[kernel]
    pub fn names_what_a_number_has_on_the_host() {
        of_an_element::<u8>();
    }

    impl<I: Borrowed> Both<I, ()> {
        fn is_bounded(self) {}
    }

    #[kernel]
    pub fn asks_a_bound_of_an_iterator(pair: &[u32; 2]) {
        Both(pair.iter(), ()).is_bounded();
    }

    #[kernel]
    pub fn extends_an_error(x: &u32) {
        if let Err(error) = u8::try_from(*x) {
            error.take();
        }
    }
}

impl refused::Measured for refused::Word {}

trait Outer {
    const N: i32 = 2;

    fn take(self)
    where
        Self: Sized,
    {
    }
}

impl<T> Outer for T {}

impl refused::Counted for std::ops::RangeInclusive<f32> {
    fn count(self) -> usize {
        77
    }
}

impl AsRef<refused::Word> for Option<i32> {
    fn as_ref(&self) -> &refused::Word {
        &refused::Word(1)
    }
}

#[parlane::kernels]
mod local {
    trait Measured {
        fn size(&self) {}
    }

    #[kernel]
    pub fn declares_what_holds_an_iterator(x: &u32) {
        struct Local<I>(I);

        impl<I> Measured for Local<I> {}

        Local((0..*x).rev()).size();
    }
}

#[parlane::kernels]
mod hidden_by_a_glob {
    use core::ops::*;

    use self::lengths::*;

    mod lengths {
        pub trait Bound {
            fn len(&self) -> usize {
                9
            }
        }

        impl Bound for [u32; 2] {}
    }

    #[kernel]
    pub fn measures(pair: &[u32; 2]) -> usize {
        pair.len()
    }
}

#[parlane::kernels]
mod confirmed {
    pub struct Held<T>(pub T);

    /// Rust takes these wherever it passes over a method of the same name.
    trait Later {
        fn wide(&self) {}
        fn marked(&self) {}
        fn sized(&self) {}
        fn square(&self) {}
    }

    impl<T: ?Sized> Later for T {}

    impl<T: From<u16>> Held<T> {
        fn wide(self) {}
    }

    fn from_a_byte<T: From<u8>>(held: Held<T>) {
        held.wide();
    }

    mod other {
        pub trait Marked {}

        impl Marked for i32 {}
    }

    trait Marked {}

    impl Marked for i32 {}
    impl Marked for Option<i32> {}

    impl<T: Marked> Held<T> {
        fn marked(self) {}
    }

    fn with_a_namesake<T: other::Marked>(held: Held<T>) {
        held.marked();
    }

    fn around_a_parameter<T: Marked, U>(_: T, held: Held<Option<U>>) {
        held.marked();
    }

    impl<T> Held<&T> {
        fn sized(self) {}
    }

    fn of_any_size<T: ?Sized>(held: Held<&T>) {
        held.sized();
    }

    impl<const N: usize> Held<[[i32; N]; N]> {
        fn square(self) {}
    }

    fn with_three_columns<const ROWS: usize>(held: Held<[[i32; 3]; ROWS]>) {
        held.square();
    }

    trait Made {
        fn make() {}
    }

    impl Made for Held<u8> {}

    struct Tailed<T: ?Sized + 'static>(Option<&'static T>);

    impl<T> Tailed<T> {
        fn sized(self) {}
    }

    #[kernel]
    pub fn all(x: &i32) {
        Tailed::<(u8, [u8])>(None).sized();
        from_a_byte(Held(*x));
        with_a_namesake(Held(*x));
        around_a_parameter(Some(*x), Held(Some(*x)));
        of_any_size(Held(x));
        with_three_columns(Held([[*x; 3]; 3]));
        Held::make();
    }
}

impl confirmed::Held<u16> {
    fn make() {}
}

trait Length {
    fn declares() {}

    fn len(&self) -> usize {
        77
    }
}

impl Length for [i32; 2] {}

fn main() {}
