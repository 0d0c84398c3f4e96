//! No kernel reaches these calls, and the rewriting of their math cannot keep their meaning.
#![allow(unused)]

pub trait Outside: Sized {
    fn exp(self) -> f32 {
        -1.0
    }

    fn other(_: &f32) -> f32 {
        0.0
    }
}

impl Outside for &f32 {}

macro_rules! import {
    () => {
        use crate::Outside;
    };
}

macro_rules! with_import {
    ($value:expr) => {{
        use crate::Outside;
        $value
    }};
}

macro_rules! pieces {
    ($receiver:ident => $($call:tt)*) => { $receiver $($call)* };
    (call $function:ident<$a:ty, $b:ty>::$name:ident($x:ident)) => { <$function<$a, $b>>::$name($x) };
    (become $value:expr) => { $value };
    ($argument:ident . $function:path) => { $function($argument) };
    ($($function:ident)::+ ! $arguments:tt) => { $($function)::+ $arguments };
}

macro_rules! constant {
    ($name:ident) => {
        #[allow(non_upper_case_globals)]
        const $name: f32 = 1.0;
    };
}

macro_rules! declare {
    ($name:ident) => {
        mod $name {
            pub fn exp(x: f32) -> f32 {
                x
            }
        }
    };
}

#[parlane::kernels]
mod k {
    pub trait Inside: Sized {
        fn ln(self) -> f32 {
            -1.0
        }
    }

    impl Inside for f32 {}

    pub fn of_an_unknown_float() -> f32 {
        let x = 1.0;
        x.ln()
    }

    pub fn beside_an_import(x: &f32) -> f32 {
        import!();
        x.exp()
    }

    pub fn inside_an_import(x: &f32) -> [f32; 1] {
        [with_import!(x.exp())]
    }

    pub fn in_the_arguments_of_a_macro(x: &f32) -> Vec<f32> {
        vec![{
            trait Local {
                fn exp(&self) -> f32 {
                    -1.0
                }
            }
            impl Local for f32 {}
            x.exp()
        }]
    }

    pub fn behind_a_bound<'a>(x: &'a f32) -> f32
    where
        &'a f32: core::ops::Deref,
    {
        x.sinh()
    }

    pub fn in_pieces(x: f32) -> f32 {
        pieces!(x => .sinh::<>())
    }

    pub fn after_a_dot(x: f32) -> f32 {
        pieces!(x . f32::exp)
    }

    pub fn in_unknown_syntax(x: f32) -> f32 {
        pieces!(become x.exp())
    }

    type Second<A, B> = <(A, B) as Pair>::Second;

    pub trait Pair {
        type Second;
    }

    impl<A, B> Pair for (A, B) {
        type Second = B;
    }

    pub fn like_a_comparison(x: f32) -> f32 {
        pieces!(call Second<u8, f32>::exp(x))
    }

    pub fn like_a_macro(x: f32) -> f32 {
        pieces!(f32::exp!(x))
    }

    pub fn of_a_declared_constant() -> f32 {
        constant!(one);
        one.exp()
    }

    pub fn of_a_module() -> f32 {
        declare!(f32);
        f32::exp(1.0)
    }

    pub struct Word;

    impl crate::Outside for Word {
        fn other(x: &f32) -> f32 {
            x.exp()
        }
    }
}

fn main() {}
