//! In each of these Rust coerces a value, or types a literal, by what it knows from elsewhere, and takes another impl.
#![allow(unused)]

#[parlane::kernels]
mod coerced {
    use core::ops::Not;

    pub struct Word(u32);

    impl<'a> Not for &'a Word {
        type Output = &'a Word;

        fn not(self) -> &'a Word {
            self
        }
    }

    impl<'a> Not for &'a mut Word {
        type Output = &'a Word;

        fn not(self) -> &'a Word {
            self.0 += 1;
            self
        }
    }

    #[kernel]
    pub fn by_an_operator(word: &mut Word) {
        let _: &Word = !{ word };
    }

    type Byte = u8;

    fn value<const N: Byte>() -> u8 {
        N
    }

    #[kernel]
    pub fn by_an_alias() -> u8 {
        value::<{ !0 >> 1 }>()
    }
}

#[parlane::kernels]
mod literal {
    pub struct Wrapped<T>(u32, T);

    impl<T: parlane::Int> From<i32> for Wrapped<T> {
        fn from(_: i32) -> Self {
            Self(1, T::ZERO)
        }
    }

    impl From<u8> for Wrapped<u32> {
        fn from(_: u8) -> Self {
            Self(2, 0)
        }
    }

    fn make<T: parlane::Int>() -> Wrapped<T>
    where
        Wrapped<T>: From<u8>,
    {
        10.into()
    }

    #[kernel]
    pub fn by_a_clause() -> u32 {
        make::<u32>().0
    }
}

#[parlane::kernels]
mod steered {
    fn shown<T>(value: T, show: impl FnOnce(&T)) -> T {
        show(&value);
        value
    }

    #[kernel]
    pub fn behind_a_reference(x: &u32) {
        let _: &&u32 = &shown(&x, |_| {});
    }

    #[kernel]
    pub fn in_a_later_branch(x: &u32) {
        let _ = if *x > 0 { x } else { shown(&x, |_| {}) };
    }

    #[kernel]
    pub fn by_an_open_receiver(x: &u32) {
        let open = None;
        let _: &u32 = open.unwrap_or(&x);
    }

    #[kernel]
    pub fn beside_an_open_branch(x: &u32) {
        let open = None;
        let _: &&u32 = &if *x > 0 { open.unwrap() } else { &x };
    }

    #[kernel]
    pub fn in_a_later_choice(x: &u32) {
        let open = None;
        let _ = if *x == 0 { x } else if *x == 1 { &x } else { open.unwrap() };
    }

    #[kernel]
    pub fn after_a_weaker_element(x: &mut u32, y: &u32, z: &mut u32) {
        let _ = [x, y, shown(z, |_| {})];
    }

    trait Same {
        type As;

        fn same(self) -> Self::As;
    }

    impl<T> Same for T {
        type As = T;

        fn same(self) -> T {
            self
        }
    }

    fn projected<T: Same>(value: T) -> T::As {
        value.same()
    }

    #[kernel]
    pub fn through_an_associated_type(x: &mut u32) {
        let _: &u32 = projected(x);
    }

    fn nested<'a, U>(value: &'a &'a U) -> &'a &'a U {
        value
    }

    fn generic<T>(value: &T) {
        let _: &T = nested(&value);
    }

    #[kernel]
    pub fn into_a_generic_type(x: &u32) {
        generic(&x);
    }

    fn step<S>(_: &mut S, item: u32) -> Option<u32> {
        Some(item)
    }

    #[kernel]
    pub fn in_an_iterators_state(x: &mut u32) {
        let _ = (0..1).scan(x, step);
    }

    #[kernel]
    pub fn in_a_closure(x: &mut u32) {
        let same = |value| value;
        let _: &u32 = same(x);
    }

    #[kernel]
    pub fn in_an_assignment_to_parts(x: &u32) {
        let (mut first, second);
        first = x;
        [first, second] = [&x, &x];
    }
}

#[parlane::kernels]
mod known_to_rust {
    trait Made: 'static {
        const ONE: &'static Self;
    }

    impl Made for u32 {
        const ONE: &'static Self = &1;
    }

    impl Made for &'static u32 {
        const ONE: &'static Self = &&2;
    }

    trait Has<T: 'static> {
        const IT: &'static T;
    }

    impl<T: Made> Has<T> for u8 {
        const IT: &'static T = T::ONE;
    }

    #[kernel]
    pub fn from_a_traits_argument() {
        let _: &u32 = <u8 as Has<&u32>>::IT;
    }

    fn like<I: Iterator<Item = T>, T: Made>(_: I) -> &'static T {
        T::ONE
    }

    #[kernel]
    pub fn from_a_bound() {
        let _: &u32 = like([&0u32].into_iter());
    }

    #[kernel]
    pub fn from_an_assertion(x: &u32) {
        let open = None;
        debug_assert!(open != Some(x));
        open.unwrap_or(&x);
    }

    trait Given {
        fn give<T, F: Fn(T)>(self, take: F, value: T);
    }

    impl Given for u32 {
        fn give<T, F>(self, _: F, _: T) {}
    }

    fn take(_: &[u32]) {}

    #[kernel]
    pub fn from_a_bound_that_only_the_trait_has(pair: &[u32; 2]) {
        pair[0].give(take, pair);
    }

    fn beside<I: Iterator<Item = T>, T>(_: I, _: T, _: impl Fn(T)) {}

    #[kernel]
    pub fn beside_a_bound(x: &u32) {
        beside([x].into_iter(), &x, |_| {});
    }
}

#[parlane::kernels]
mod cyclic {
    pub struct Word(pub u32);

    fn through<T: std::ops::Deref<Target = U>, U>(value: &T) -> &U {
        value
    }

    #[kernel]
    pub fn by_deref(word: &Word) -> u32 {
        through::<Word, Word>(word).0
    }
}

impl std::ops::Deref for cyclic::Word {
    type Target = Self;

    fn deref(&self) -> &Self {
        &Self(99)
    }
}

#[parlane::kernels]
mod pointed {
    fn made<T>(make: fn() -> T) -> T {
        make()
    }

    #[kernel]
    pub fn through_a_function_pointer() {
        let _: &u32 = made(|| &&1);
    }
}

#[parlane::kernels]
mod compared {
    fn same(x: u32) -> u32 {
        x
    }

    #[kernel]
    pub fn functions() -> bool {
        let functions: [fn(u32) -> u32; 2] = [same, |x| 2 * x];
        functions[..1].contains(&functions[1])
    }
}

fn main() {}
