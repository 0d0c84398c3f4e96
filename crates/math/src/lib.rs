//! The math functions of parlane's kernels. Use them through `parlane::Float`.
//!
//! They are written once, in the kernel language. rustc compiles them for the host, and the kernel
//! compiler inlines the same text into every back end. They use only operations that IEEE 754 defines
//! exactly, and no fused multiply-add, which some targets lack. They stay accurate if a `fast` kernel
//! fuses all the same: where a product must be exact, its factors are cut to half width first.

#![allow(clippy::duplicate_mod, reason = "each file is compiled once for each precision")]
#![allow(
    clippy::unnecessary_cast,
    reason = "a cast that does nothing in one precision is needed in the other"
)]
#![allow(clippy::excessive_precision, clippy::approx_constant, reason = "the constants are computed")]

macro_rules! precisions {
    ($($file:literal $module:ident),*) => {
        /// The functions for `f32`.
        #[path = "."]
        pub mod single {
            #[path = "constants/single.rs"]
            mod constants;
            mod parts;
 use self::{constants::*, parts::*};
            $(#[path = $file] mod $module; pub use self::$module::*;)*
        }

        /// The functions for `f64`.
        #[path = "."]
        pub mod double {
            #[path = "constants/double.rs"]
            mod constants;
            mod parts;
 use self::{constants::*, parts::*};
            $(#[path = $file] mod $module; pub use self::$module::*;)*
        }

        /// The modules `single` and `double`, as text for the kernel compiler.
        pub const SOURCE: &str = concat!(
            "pub mod single { mod constants {\n", include_str!("constants/single.rs"), "} mod parts {\n", include_str!("parts.rs"), "} use self::{constants::*, parts::*};",
            $("mod ", stringify!($module), " {\n", include_str!($file), "} pub use self::", stringify!($module), "::*;",)*
            "} pub mod double { mod constants {\n", include_str!("constants/double.rs"), "} mod parts {\n", include_str!("parts.rs"), "} use self::{constants::*, parts::*};",
            $("mod ", stringify!($module), " {\n", include_str!($file), "} pub use self::", stringify!($module), "::*;",)*
            "}"
        );
    };
}

precisions!(
    "exponential.rs" exponential, "logarithm.rs" logarithm, "power.rs" power,
    "circular.rs" circular, "inverse.rs" inverse
);

/// The name of each function.
pub const NAMES: [&str; 24] = [
    "exp", "exp2", "exp_m1", "ln", "log", "log2", "log10", "ln_1p", "sin", "cos", "sin_cos", "tan", "asin",
    "acos", "atan", "atan2", "sinh", "cosh", "tanh", "powf", "powi", "cbrt", "hypot", "erf",
];
