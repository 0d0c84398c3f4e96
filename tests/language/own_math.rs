//! Every function of a `#[kernels]` module has parlane's math, whether or not a kernel reaches it.

use std::cell::RefCell;
use std::panic::Location;

use parlane::{Device, Result, Tensor, kernels, transform, vectorized};

use crate::common::{Suite, tensor};
use crate::{agree, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: unreached_helpers_have_a_kernels_math, direct_calls_have_a_kernels_math);
    tests!(suite: what_is_no_float_keeps_its_meaning, a_guard_lives_to_the_end_of_its_statement);
}

macro_rules! record {
    ({ $key:literal: $value:expr }) => {
        $value
    };
}

macro_rules! statements {
    ($($tokens:tt)*) => {{ $($tokens)* }};
}

macro_rules! lambda {
    ($x:ident => $value:expr) => {
        |$x: f32| $value
    };
}

macro_rules! declare {
    ($name:ident) => {
        fn $name(x: f32) -> f32 {
            x
        }
    };
}

mod mine {
    pub(super) use statements as stringify;
}

trait Activation {
    const FUNCTION: fn(f32) -> f32;

    fn of(x: impl Into<f32>) -> f32;
}

#[kernels]
mod k {
    #[kernel]
    pub fn exp(x: &f32) -> f32 {
        x.exp()
    }

    pub fn by_method(x: f32) -> f32 {
        x.exp()
    }

    pub fn by_path(x: f32) -> f32 {
        f32::exp(x)
    }

    pub struct Other;

    impl Other {
        pub fn exp(self) -> f32 {
            0.0
        }
    }

    pub fn hidden(_: f32) -> Other {
        Other
    }

    /// `fold!` could name it, so it is checked as far as the macro, which hides the function above.
    pub fn of_two(x: f32, _: f32) -> f32 {
        let result = hidden(x).exp();
        declare!(hidden);
        result
    }

    pub fn in_a_macro_with_a_known_name(x: f32) -> f32 {
        super::mine::stringify!(x.exp())
    }

    type Real = f32;
    static NAMED: (&str, fn(f32) -> f32) = ("exp", Real::exp);

    pub fn by_constant(x: f32) -> f32 {
        NAMED.1(x)
    }

    const FULL: fn(f32) -> f32 = core::primitive::f32::exp;

    pub fn by_promoted(x: f32) -> f32 {
        let table: &'static [fn(f32) -> f32] = &[f32::exp, FULL];
        table[usize::from(x < 0.3)](x)
    }

    pub fn generic<T: parlane::Float>(x: T) -> T {
        [x].iter().fold(T::ZERO, |_, x| x.exp())
    }

    /// Its methods have the names of math functions.
    pub struct Journal(Vec<f32>);

    impl Journal {
        fn log(&mut self, entry: Option<f32>) {
            self.0.extend(entry);
        }

        fn powf(&mut self, _: f32) -> &mut Self {
            self
        }

        fn exp(self) -> f32 {
            self.0.iter().filter(|x| x.exp() > 0.0).map(|x| x.exp()).sum()
        }
    }

    pub fn beside_other_methods(x: f32) -> f32 {
        let (mut journal, mut all, mut reads) = (Journal(Vec::new()), [x], 0);
        journal.log(None);
        let entry = x.into();
        journal.log(entry);
        let first = all[{
            reads += 1;
            0
        }]
        .exp();
        assert_eq!((reads, first), (1, all.iter_mut().map(|x| x.exp()).sum()));
        // The guard lives until the statement ends.
        let lock = std::sync::Mutex::new(journal);
        let (len, is_free) = (lock.lock().unwrap().powf(x).0.len(), lock.try_lock().is_ok());
        assert_eq!((len, is_free), (1, false));
        let journal = lock.into_inner().unwrap();
        journal.exp()
    }

    pub struct Counted<const N: usize>;

    impl<const N: usize> Counted<N> {
        fn log(_: &u8) -> usize {
            N
        }
    }

    /// The call has a math name and is left as it is, but for the check of its const argument.
    #[kernel]
    pub fn in_a_path(a: &u8, _: &u8) -> usize {
        Counted::<{ 1 + 1 }>::log(a) + Counted::<{ 2 + 2 }>::log(&1)
    }

    /// No kernel could be like this.
    pub fn on_the_heap(x: f32) -> f32 {
        vec![Box::new(x).exp()].into_iter().sum()
    }

    pub fn behind_a_lock(x: f32) -> f32 {
        std::sync::RwLock::new(x).read().unwrap().exp()
    }

    pub fn behind_two_references_in_a_macro(x: f32) -> f32 {
        let twice = &&x;
        statements! { twice.exp() }
    }

    pub fn among_printed_text(x: f32) -> f32 {
        vec![format!("{:e}", x.exp())].remove(0).parse().unwrap()
    }

    pub fn launching_by_name(x: f32) -> f32 {
        let mut out = [0.0];
        parlane::transform(&parlane::Device::cpu(), &mut out, parlane::vectorized!(self::exp, &[x])).unwrap();
        out[0]
    }

    pub fn in_other_syntax(x: f32) -> f32 {
        const FUNCTION: fn(f32) -> f32 = record!({ "value": f32::exp });
        record!({ "value": x.exp() }).max(FUNCTION(x))
    }

    pub fn among_statements(x: f32) -> f32 {
        statements! { let mut y = 0.0; if x >= 0.0 { y += x.exp(); } y }
    }

    pub fn launching(x: f32) -> f32 {
        let mut out = [0.0];
        parlane::transform(&parlane::Device::cpu(), &mut out, parlane::vectorized!(|x: f32| x.exp(), x))
            .unwrap();
        out[0]
    }

    pub struct Exponential;

    impl super::Activation for Exponential {
        const FUNCTION: fn(f32) -> f32 = f32::exp;

        fn of(x: impl Into<f32>) -> f32 {
            x.into().exp()
        }
    }

    pub static CLOSURE: fn(f32) -> f32 = |x| x.exp();

    pub static FROM_A_MACRO: fn(f32) -> f32 = lambda!(x => x.exp());

    pub trait Wide {
        type Float;
    }

    impl Wide for f32 {
        type Float = f64;
    }

    #[kernel]
    pub fn widened(a: &f32, b: &f32) -> f64 {
        <f32 as Wide>::Float::exp((a + b).into())
    }

    trait Erf {
        fn erf(self) -> f32;
    }

    impl Erf for f32 {
        fn erf(self) -> f32 {
            42.0
        }
    }

    #[allow(unstable_name_collisions, reason = "the name is under test")]
    pub fn own_erf(x: f32) -> f32 {
        x.erf()
    }

    /// The optimiser would fold these with more precision.
    #[kernel]
    pub fn powers(a: &f32, b: &f32) -> [f64; 2] {
        [f64::from(10f32.powi(-40) * a), 0.1f64.powi(-5) * f64::from(*b)]
    }
}

#[kernels]
mod beside_a_trait {
    #[allow(dead_code, reason = "only its name is under test")]
    trait Exp {
        fn exp(self) -> Self;
    }

    pub fn by_method(x: f32) -> f32 {
        x.exp()
    }

    pub fn in_a_macro(x: f32) -> f32 {
        vec![x.exp()].remove(0)
    }

    #[kernel]
    pub fn in_a_guard(a: &f32, b: &f32) -> bool {
        let y = (a + b).exp();
        matches!(a + b, x if x.exp() == y)
    }
}

#[kernels]
mod in_a_trait {
    pub trait Real {
        fn exp(self) -> Self;
        fn sqrt(self) -> Self;
    }

    impl Real for f32 {
        fn exp(self) -> f32 {
            self.exp()
        }

        fn sqrt(self) -> f32 {
            -f32::sqrt(self)
        }
    }

    #[kernel]
    pub fn roots(a: &f32, b: &f32) -> [f32; 2] {
        [a.sqrt(), Real::sqrt(*b)]
    }
}

/// `first` looks like a function for `fold!`, and the kernel compiler would take its element for an `Angle`.
#[kernels]
mod unfoldable {
    pub struct All;
    pub struct Angle(pub f32);

    impl Angle {
        #[allow(dead_code, reason = "it is there to be mistaken for the float's")]
        pub fn exp(self) -> f32 {
            self.0
        }
    }

    pub fn first(a: f32, b: f32) -> f32 {
        [Angle(a), Angle(b)][All][0].exp()
    }
}

impl std::ops::Index<unfoldable::All> for [unfoldable::Angle] {
    type Output = [f32];

    fn index(&self, _: unfoldable::All) -> &[f32] {
        std::slice::from_ref(&self[0].0)
    }
}

fn arguments() -> Vec<f32> {
    (0..2000).map(|i| i as f32 * 5e-3).collect()
}

fn unreached_helpers_have_a_kernels_math(device: &Device) -> Result<()> {
    let x = arguments();
    let mut out = Tensor::zeros(device, x.len())?;
    transform(device, &mut out, vectorized!(k::exp, &tensor(device, &x)))?;
    let launched = out.to_vec()?;
    let helpers = [
        k::by_method,
        k::by_path,
        k::by_constant,
        |x| k::of_two(x, k::hidden(x).exp()),
        k::in_a_macro_with_a_known_name,
        k::by_promoted,
        k::generic,
        k::among_statements,
        k::launching,
        k::Exponential::FUNCTION,
        k::CLOSURE,
        k::FROM_A_MACRO,
        k::beside_other_methods,
        k::on_the_heap,
        k::behind_a_lock,
        k::in_other_syntax,
        k::among_printed_text,
        k::launching_by_name,
        k::Exponential::of,
        k::behind_two_references_in_a_macro,
        beside_a_trait::by_method,
        beside_a_trait::in_a_macro,
        in_a_trait::Real::exp,
        |x| unfoldable::first(x, 0.0),
    ];
    for (i, helper) in helpers.into_iter().enumerate() {
        assert!(x.iter().map(|&x| helper(x)).eq(launched.iter().copied()), "helper {i}");
    }
    assert!(x.iter().map(|x| x.exp()).ne(launched), "std has the same bits, so this shows nothing");
    Ok(())
}

fn direct_calls_have_a_kernels_math(device: &Device) -> Result<()> {
    agree!(device, in_a_trait::roots, [4.0], [9.0]);
    assert_eq!(k::own_erf(0.5), 42.0);
    agree!(device, k::widened, [100.0], [0.0]);
    agree!(device, k::in_a_path, [1], [1]);
    agree!(device, k::powers, [1.0], [1.0]);
    agree!(device, beside_a_trait::in_a_guard, arguments(), [0.0]);
    Ok(())
}

thread_local! {
    static EVENTS: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
}

fn note(event: &'static str) {
    EVENTS.with_borrow_mut(|events| events.push(event));
}

#[derive(PartialEq)]
struct Guard;

impl Guard {
    #[track_caller]
    fn log(&self, _: impl Sized) -> u32 {
        Location::caller().line()
    }

    #[track_caller]
    fn exp() -> u32 {
        Location::caller().line()
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        note("drop");
    }
}

#[allow(non_camel_case_types, dead_code, reason = "the name is under test")]
enum Holder<'a> {
    log(&'a Guard),
}

#[allow(non_upper_case_globals, reason = "the name is under test")]
static exp: [u8; 2] = [1, 2];

#[kernels]
mod with_other_types {
    pub fn of_a_constant() {
        (super::Guard.log(1), super::note("end")).1
    }

    #[allow(clippy::eq_op, reason = "each side is a temporary")]
    pub fn with_a_comparison(receiver: &super::Guard) {
        (receiver.log(super::Guard == super::Guard), super::note("end")).1
    }

    pub fn of_a_variant() {
        let _holder = super::Holder::log(&super::Guard);
        super::note("end");
    }

    pub fn of_a_static() -> &'static [u8; 2] {
        &super::exp
    }

    pub fn lines(receiver: &super::Guard) -> [[u32; 2]; 2] {
        let of_a_method = [receiver.log(1), line!()];
        [of_a_method, [super::Guard::exp(), line!()]]
    }

    pub trait Special {
        fn erf(_: f32) -> u8 {
            42
        }
    }

    #[allow(unstable_name_collisions, reason = "the name is under test")]
    pub fn of_an_outside_impl() -> u8 {
        f32::erf(9.0)
    }

    pub struct Exponent;

    impl Exponent {
        fn exp(&self) -> Box<u8> {
            Box::new(7)
        }
    }

    pub fn coerced(receiver: &Exponent) -> u8 {
        let result: &u8 = &receiver.exp();
        *result
    }

    pub fn is_free(lock: &std::sync::Mutex<f32>) -> bool {
        (lock.lock().unwrap().exp(), lock.try_lock().is_ok()).1
    }
}

impl with_other_types::Special for f32 {}

fn what_is_no_float_keeps_its_meaning() -> Result<()> {
    assert_eq!(with_other_types::of_an_outside_impl(), 42);
    with_other_types::of_a_constant();
    assert_eq!(EVENTS.take(), ["end", "drop"]);
    with_other_types::of_a_variant();
    assert_eq!(EVENTS.take(), ["end", "drop"]);
    assert_eq!(with_other_types::coerced(&with_other_types::Exponent), 7);
    let receiver = Guard;
    with_other_types::with_a_comparison(&receiver);
    assert_eq!(EVENTS.take(), ["end", "drop", "drop"]);
    assert!(std::ptr::eq(with_other_types::of_a_static(), &exp));
    for [reported, line] in with_other_types::lines(&receiver) {
        assert_eq!(reported, line);
    }
    Ok(())
}

fn a_guard_lives_to_the_end_of_its_statement() -> Result<()> {
    assert!(!with_other_types::is_free(&1.0.into()));
    Ok(())
}
