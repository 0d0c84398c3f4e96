//! The `PARLANE_*` variables, read once.

use std::{env, sync::LazyLock};

use crate::{Backend, Error, Result};

/// The most threads that a launch can be told to use.
const MAX_THREADS: usize = 4096;

/// How CPU launches run. `None` leaves the choice to parlane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CpuSettings {
    pub path: Option<Backend>,
    pub threads: Option<u16>,
}

impl CpuSettings {
    /// Fills what is not set from the environment.
    #[inline]
    pub fn or_env(self) -> Result<Self> {
        static ENV: LazyLock<Result<CpuSettings>> = LazyLock::new(|| {
            Ok(CpuSettings {
                path: variable("PARLANE_CPU", |text| text.parse::<Backend>()?.require())?,
                threads: variable("PARLANE_THREADS", |text| thread_count(text.parse().unwrap_or(0)))?,
            })
        });
        let env = ENV.as_ref().map_err(Error::clone)?;
        Ok(Self { path: self.path.or(env.path), threads: self.threads.or(env.threads) })
    }
}

pub(crate) fn thread_count(count: usize) -> Result<u16> {
    match count {
        1..=MAX_THREADS => Ok(count as u16),
        _ => Err(Error::Setting(format!("a thread count is a whole number from 1 to {MAX_THREADS}"))),
    }
}

/// Parses a variable. An empty one counts as not set.
pub(crate) fn variable<T>(name: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
    let value = env::var_os(name).unwrap_or_default();
    match value.to_string_lossy().trim() {
        "" => Ok(None),
        text => parse(text)
            .map(Some)
            .map_err(|error| Error::Setting(format!("{name}={text} is not valid: {error}"))),
    }
}
