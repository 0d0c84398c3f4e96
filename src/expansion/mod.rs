//! What the macros write into the user's own copy of a kernel, so that rustc agrees with the kernel compiler.

pub mod confirm;
pub mod math;
mod sort;

/// The derives that the compiler knows by name, without the traits of those names.
mod derives {
    mod with_traits {
        pub use std::prelude::v1::{
            Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd, derive,
        };
    }

    pub use self::with_traits::*;

    macro_rules! hide {
        ($($name:ident)*) => {$(
            #[allow(dead_code, hidden_glob_reexports, reason = "it is here to hide the trait")]
            type $name = ();
        )*};
    }
    hide!(Clone Copy Default Eq Ord PartialEq PartialOrd);
}

/// What each `#[kernels]` module imports. The macros are those that kernels have, and those that the
/// rewriting of math knows by name. Beside these, another of the same name from further out is an ambiguity.
pub mod in_module {
    pub use std::{
        assert, assert_eq, assert_ne, concat, debug_assert, debug_assert_eq, debug_assert_ne, format,
        format_args, matches, panic, stringify, todo, unimplemented, unreachable,
    };

    // Those that are known to import nothing where they stand.
    pub use std::{dbg, eprint, eprintln, print, println, vec, write, writeln};

    // Kernels take these two for a derive's helpers, which come before any import. Anywhere else this one is
    // an error.
    pub use std::prelude::v1::{global_allocator as default, global_allocator as serde};

    pub use super::derives::*;
    pub use super::math::{OtherFunction as _, OtherProbe as _, OtherReceiver as _, OtherType as _};
    pub use super::sort::StableSort as _;
    pub use crate::{kernel, vectorized};
}

/// The traits that the body of a closure in `vectorized!` has in scope, whatever is around it.
pub mod in_closure {
    pub use super::math::{OtherFunction as _, OtherProbe as _, OtherReceiver as _, OtherType as _};
    pub use super::sort::StableSort as _;
    pub use crate::{Float as _, Int as _, Number as _, Scalar as _};
}

/// Every name that such a closure can use without importing it itself.
pub mod around_closure {
    pub use std::borrow::ToOwned;
    pub use std::clone::Clone;
    pub use std::cmp::{Eq, Ord, PartialEq, PartialOrd};
    pub use std::convert::{AsMut, AsRef, From, Into, TryFrom, TryInto};
    pub use std::default::Default;
    pub use std::iter::{
        DoubleEndedIterator, ExactSizeIterator, Extend, FromIterator, IntoIterator, Iterator,
    };
    pub use std::marker::{Copy, Send, Sized, Sync, Unpin};
    pub use std::mem::size_of;
    pub use std::option::Option::{self, None, Some};
    pub use std::result::Result::{Err, Ok};
    pub use std::string::ToString;

    pub use super::in_module::*;
    pub use crate::prelude::*;
    pub use {crate as parlane, core, std};
}
