//! In each of these Rust knows a type that is still open to the kernel compiler, which would settle it otherwise.
#![allow(unused)]

#[parlane::kernels]
mod settled {
    pub struct Word(u32);

    trait Small {}

    impl Small for Option<&Word> {}

    fn need(_: impl Small) {}

    #[kernel]
    pub fn by_a_pattern() {
        let open = None;
        need(open);
        if let Some(Word(_)) = open {}
    }

    trait Keyed<K> {}

    impl Keyed<&[u32]> for u64 {}
    impl Keyed<&u32> for i8 {}

    fn visit<M: Keyed<K>, K>(_: M, _: impl Fn(K)) {}

    #[kernel]
    pub fn by_a_later_branch(pair: &[u32; 2]) {
        visit(0u64, |all| _ = if pair[0] > 0 { all } else { pair });
    }

    #[kernel]
    pub fn by_a_part_of_an_assignment(pair: &[u32; 2]) {
        visit(0u64, |mut all| (all, _) = (pair, 0));
    }

    impl Keyed<Option<[u8; 3]>> for () {}

    fn size<K>(_: K) -> usize
    where
        (): Keyed<K>,
    {
        size_of::<K>()
    }

    #[kernel]
    pub fn by_a_conversion(bytes: &[u8; 3]) -> usize {
        size((*bytes).try_into().unwrap())
    }

    fn key<M: Keyed<K>, K>(_: M) -> K {
        unreachable!()
    }

    fn same<T>(value: T) -> T {
        value
    }

    #[kernel]
    pub fn by_an_expectation_that_rust_lacks(x: &u32, y: &mut u32) {
        let ref either: &u32 = if *x > 0 { x } else { same(y) };
    }

    struct Table<K>(K);

    impl<K> core::ops::Index<K> for Table<K> {
        type Output = ();

        fn index(&self, _: K) -> &() {
            &()
        }
    }

    #[kernel]
    pub fn by_an_index(x: &u32) {
        Table(key(0i8))[&x];
    }

    #[kernel]
    pub fn by_a_place_in_no_local(x: &u32) {
        ([key(0i8)][0], _) = (&x, 1);
    }

    #[kernel]
    pub fn by_an_assertion() {
        assert!(key(0.0f64));
    }

    impl Keyed<&bool> for f64 {}
    impl Keyed<&usize> for usize {}

    #[kernel]
    pub fn by_the_range_of_a_grid(table: parlane::Grid<u32, 1>) {
        table.slice(0, key(0usize)..);
    }

    #[derive(PartialEq)]
    struct Held<T>(Option<T>);

    impl<T> core::ops::Not for Held<T> {
        type Output = Self;

        fn not(self) -> Self {
            self
        }
    }

    impl<'a> Keyed<(Held<u8>, &'a u32)> for f32 {}

    fn take<M: Keyed<K>, K>(_: M, _: K) {}

    #[kernel]
    pub fn by_an_expectation_that_a_check_would_hide(x: &u32) {
        take(0f32, (!Held(Some(1)), x));
    }
}

#[parlane::kernels]
mod confirmed {
    pub struct Word(pub u32);

    pub trait Keyed<K: ?Sized> {}

    impl Keyed<&[u32]> for u8 {}
    impl Keyed<u32> for u16 {}
    impl Keyed<&Word> for u32 {}
    impl Keyed<u16> for u64 {}

    trait Small {}

    impl Small for Option<&[u32]> {}

    fn need(_: impl Small) {}

    #[kernel]
    pub fn from_the_one_impl(pair: &[u32; 2]) {
        let open = None;
        need(open);
        open.unwrap_or(pair);
    }

    fn take<M: Keyed<K>, K>(_: M, _: K) {}

    #[kernel]
    pub fn from_a_bound(pair: &[u32; 2]) {
        take(0u8, pair);
    }

    fn lend<M: Keyed<K>, K: ?Sized>(_: M, _: &K) {}

    #[kernel]
    pub fn through_deref(word: &Word) {
        lend(0u16, word);
    }

    #[kernel]
    pub fn to_a_trait_object(word: &Word) {
        lend((), word);
    }

    fn copy<T: Copy>(value: &T) -> T {
        *value
    }

    #[kernel]
    pub fn through_a_call(word: &Word) {
        take(true, (copy(word),));
    }

    impl Keyed<(u32,)> for bool {}

    pub struct Row;

    fn beside<I: Iterator<Item = T>, T>(_: I, _: T) {}

    #[kernel]
    pub fn beside_an_iterator_of_the_users(x: &u32) {
        beside(Row, x);
    }

    fn key<M: Keyed<K>, K>(_: M) -> K {
        unreachable!()
    }

    #[kernel]
    pub fn matches_a_result() {
        let Word(_) = key(0u32);
    }

    pub struct Held<T>(pub T);

    impl<T> core::ops::Add for Held<T> {
        type Output = ();

        fn add(self, _: Self) {}
    }

    #[kernel]
    pub fn ties_two_operands() {
        let left = Default::default();
        Held(left) + Held(key(0u64));
        let _: u8 = left;
    }

    pub struct Open<T>(T);

    impl<T> core::ops::Mul<T> for Open<T> {
        type Output = ();

        fn mul(self, _: T) {}
    }

    #[kernel]
    pub fn coerces_an_operand(word: &Word) {
        Open(key(0u32)) * &word;
    }

    fn cloned<'a>(x: &'a &'a u32)
    where
        Option<&'a u32>: Clone,
    {
        Option::clone(&Some(x));
    }

    #[kernel]
    pub fn from_a_bound_on_a_type_of_rusts(x: &u32) {
        cloned(&x);
    }

    trait Same {
        fn same(self) -> Self;
    }

    impl<T> Same for T {
        fn same(self) -> T {
            self
        }
    }

    #[kernel]
    pub fn calls_by_a_traits_name(pair: &[u32; 2]) {
        take(0u8, Same::same(pair));
    }

    fn give<T>(_: impl Fn(Option<T>), _: T) {}

    #[kernel]
    pub fn through_a_functions_path(pair: &[u32; 2]) {
        give(need, pair);
    }

    impl Keyed<Word> for i16 {}

    #[kernel]
    pub fn compares_references(x: &u32) -> bool {
        x == &key(0i16)
    }

    #[kernel]
    pub fn asks_a_range(x: &u32) -> bool {
        (Some(0)..Some(*x)).contains(&key(0i16))
    }

    fn shifted(by: u32) -> Result<(), i64> {
        let one = 1;
        Err(one.clone() << by)?
    }

    #[kernel]
    pub fn calls_a_method_of_a_literal(by: &u32) -> bool {
        shifted(*by).is_ok()
    }
}

impl std::ops::Deref for confirmed::Word {
    type Target = u32;

    fn deref(&self) -> &u32 {
        &self.0
    }
}

impl confirmed::Keyed<dyn std::any::Any> for () {}

impl Iterator for confirmed::Row {
    type Item = *const u32;

    fn next(&mut self) -> Option<*const u32> {
        None
    }
}

impl std::ops::Add<confirmed::Held<u16>> for confirmed::Held<u8> {
    type Output = ();

    fn add(self, _: confirmed::Held<u16>) {}
}

impl refused::Present for Option<u8> {
    fn is_some(self) -> bool {
        true
    }
}

impl PartialEq<&confirmed::Word> for &u32 {
    fn eq(&self, _: &&confirmed::Word) -> bool {
        true
    }
}

macro_rules! ordered {
    ($($left:ty, $right:ty;)*) => {$(
        impl PartialEq<$right> for $left {
            fn eq(&self, _: &$right) -> bool {
                true
            }
        }

        impl PartialOrd<$right> for $left {
            fn partial_cmp(&self, _: &$right) -> Option<std::cmp::Ordering> {
                None
            }
        }
    )*};
}
ordered!(Option<u32>, confirmed::Word; confirmed::Word, Option<u32>;);

#[parlane::kernels]
mod refused {
    pub struct Word(u32);

    #[derive(PartialEq)]
    struct Held<T>(Option<T>);

    trait Keyed<K> {}

    impl Keyed<&Word> for u8 {}
    impl Keyed<(u8, u8, u8)> for u16 {}
    impl Keyed<Result<u8, u8>> for u32 {}
    impl Keyed<&u32> for i8 {}
    impl Keyed<core::ops::RangeFull> for i16 {}
    impl Keyed<Held<u8>> for bool {}
    impl Keyed<&[u32]> for i64 {}
    impl Keyed<&[u32; 2]> for i64 {}

    fn visit<M: Keyed<K>, K>(_: M, _: impl Fn(K)) {}

    #[kernel]
    pub fn by_a_closures_pattern() {
        visit(0u8, |Word(_)| {});
    }

    #[kernel]
    pub fn by_the_rest_of_a_tuple() {
        visit(0u16, |(first, ..)| {});
    }

    #[kernel]
    pub fn by_the_rest_in_an_assignment(first: &mut u8) {
        (*first, ..) = (1, 2, 3);
    }

    #[kernel]
    pub fn by_a_question_mark() {
        visit(0u32, |result| _ = || Ok::<_, u8>(result?));
    }

    #[kernel]
    pub fn by_a_jump_in_an_assertion(pair: &[u32; 2]) {
        let _ = loop {
            debug_assert!(pair[0] != 7 || break &pair[..]);
            break pair;
        };
    }

    #[kernel]
    pub fn by_a_comparison(x: &u32) {
        visit(0i8, |other| _ = || x == other);
    }

    #[kernel]
    pub fn by_a_method() {
        visit(0i8, |lent| _ = Some(lent).copied());
    }

    #[kernel]
    pub fn by_a_path_to_the_library(empty: &[u32]) -> bool {
        <[u32]>::get(empty, from(0i16)).is_some()
    }

    #[kernel]
    pub fn by_a_turbofish(pair: &mut [u32; 2]) {
        (0..2).zip::<&[u32]>(pair);
    }

    #[kernel]
    pub fn by_a_borrow_of_a_block(x: &u32, y: &u32) {
        let mut either = x;
        let lent = &mut either;
        let again: &mut &u32 = &mut { lent };
        *again = y;
    }

    pub trait Present {
        fn is_some(self) -> bool;
    }

    #[kernel]
    pub fn never_learns_an_argument() -> bool {
        None.is_some()
    }

    #[kernel]
    pub fn by_a_fall_back_to_unit() -> bool {
        let open = Held(None);
        visit(true, |held| _ = [held, open]);
        open == open
    }

    fn from<M: Keyed<K>, K>(_: M) -> K {
        unreachable!()
    }

    impl<M: Keyed<K>, K> core::ops::Sub<K> for Held<M> {
        type Output = ();

        fn sub(self, _: K) {}
    }

    fn subtracts<'a, M: Keyed<&'a [u32]>>(held: Held<M>, pair: &'a [u32; 2]) {
        held - pair;
    }

    #[kernel]
    pub fn through_an_impls_bound(pair: &[u32; 2]) {
        subtracts(Held(Some(0i64)), pair);
    }
}

fn main() {}
