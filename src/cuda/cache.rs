//! Keeps compiled kernels on disk between runs.
//!
//! An entry is named by a hash of all that went into it, and starts with a hash of that name and
//! its code. One that does not match is rebuilt. Entries appear by renaming, so other processes see
//! them whole or not at all. The cache only saves time, so a failure to read or write it is no error.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, time::SystemTime};

use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

use crate::{Error, Result, settings};

/// Only files that end with this are ours to delete.
const SUFFIX: &str = ".parlane-cubin";
const DEFAULT_MEGABYTES: u64 = 256;

pub(super) struct Cache {
    folder: PathBuf,
    max_bytes: u64,
}

impl Cache {
    /// The cache that `PARLANE_CACHE_DIR` and `PARLANE_CACHE_MB` describe, unless it is turned off.
    pub fn from_env() -> Result<Option<Self>> {
        let size = |text: &str| {
            text.parse::<u64>().map_err(|_| Error::Setting("a size is a whole number of megabytes".into()))
        };
        let megabytes = settings::variable("PARLANE_CACHE_MB", size)?.unwrap_or(DEFAULT_MEGABYTES);
        let path = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let usual = || {
            Some(path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")))?.join("parlane"))
        };
        let folder = path("PARLANE_CACHE_DIR").or_else(usual).filter(|_| megabytes > 0);
        Ok(folder.map(|folder| Self { folder, max_bytes: megabytes.saturating_mul(1 << 20) }))
    }

    /// The code that `build` makes from `inputs`.
    pub fn get(&self, inputs: &str, build: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let key = xxh3_128(inputs.as_bytes());
        let path = self.folder.join(format!("{key:032x}{SUFFIX}"));
        let checksum = |code: &[u8]| xxh3_128_with_seed(code, key as u64).to_le_bytes();
        if let Ok(entry) = fs::read(&path)
            && let Some((stored, code)) = entry.split_first_chunk()
            && *stored == checksum(code)
        {
            // Eviction goes by this time, so entries in use outlast the others.
            let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
            return Ok(code.to_vec());
        }
        let code = build()?;
        let _ = self.write(&path, &checksum(&code), &code).and_then(|()| self.evict());
        Ok(code)
    }

    fn write(&self, path: &Path, checksum: &[u8], code: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        // With our suffix, a file that a killed process leaves behind is evicted like any entry.
        let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(&self.folder)?;
        file.write_all(checksum)?;
        file.write_all(code)?;
        file.persist(path)?;
        Ok(())
    }

    /// Deletes the entries that were used longest ago, until the rest fit.
    fn evict(&self) -> io::Result<()> {
        let mut entries: Vec<_> = (fs::read_dir(&self.folder)?.flatten())
            .filter(|entry| entry.file_name().as_encoded_bytes().ends_with(SUFFIX.as_bytes()))
            .filter_map(|entry| {
                entry.metadata().and_then(|meta| Ok((meta.modified()?, meta.len(), entry.path()))).ok()
            })
            .collect();
        entries.sort();
        let mut total = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            total += bytes;
            if total > self.max_bytes {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

impl std::fmt::Display for Cache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, up to {} MB", self.folder.display(), self.max_bytes >> 20)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn cache(folder: &Path, max_bytes: u64) -> Cache {
        Cache { folder: folder.join("cache"), max_bytes }
    }

    /// Fetches 1000 bytes of `fill`, and says whether they had to be built.
    fn fetch(cache: &Cache, fill: u8) -> bool {
        let mut built = false;
        let code = cache.get(&fill.to_string(), || {
            built = true;
            Ok(vec![fill; 1000])
        });
        assert_eq!(code.unwrap(), [fill; 1000]);
        built
    }

    fn files(cache: &Cache) -> Vec<PathBuf> {
        fs::read_dir(&cache.folder).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    #[test]
    fn builds_once_for_each_input() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache(folder.path(), 1 << 20);
        assert_eq!([1, 2, 1, 2].map(|fill| fetch(&cache, fill)), [true, true, false, false]);
    }

    #[test]
    fn rebuilds_a_damaged_entry() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache(folder.path(), 1 << 20);
        fetch(&cache, 2);
        let other = fs::read(&files(&cache)[0]).unwrap();
        fs::remove_dir_all(&cache.folder).unwrap();
        fetch(&cache, 1);
        let path = &files(&cache)[0];
        let whole = fs::read(path).unwrap();
        let mut flipped = whole.clone();
        flipped[500] ^= 1;
        for damaged in [&[][..], &whole[..7], &whole[..600], &flipped, &other] {
            fs::write(path, damaged).unwrap();
            assert!(fetch(&cache, 1));
            assert!(!fetch(&cache, 1));
        }
    }

    #[test]
    fn evicts_the_least_recently_used_and_nothing_foreign() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache(folder.path(), 2500);
        fetch(&cache, 1);
        fetch(&cache, 2);
        fs::write(cache.folder.join("notes.txt"), [0; 9000]).unwrap();
        for path in files(&cache) {
            File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
        }
        fetch(&cache, 1);
        fetch(&cache, 3);
        assert_eq!(files(&cache).len(), 3);
        assert!(cache.folder.join("notes.txt").exists());
        assert_eq!([1, 3, 2].map(|fill| fetch(&cache, fill)), [false, false, true]);
    }

    #[test]
    fn works_without_a_writable_folder() {
        // A path below a file refuses writes even from root, which ignores permission bits.
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = cache(file.path(), 1 << 20);
        assert_eq!([1, 1].map(|fill| fetch(&cache, fill)), [true, true]);
    }

    #[test]
    fn writers_and_evictors_can_share_a_folder() {
        // Each thread has a `Cache` of its own, and they share only the folder, as processes do.
        let folder = tempfile::tempdir().unwrap();
        std::thread::scope(|scope| {
            for thread in 0..4 {
                let cache = cache(folder.path(), 4000);
                scope.spawn(move || (0..200).for_each(|i| _ = fetch(&cache, (i + thread) % 7)));
            }
        });
        let cache = cache(folder.path(), 4000);
        fetch(&cache, 9);
        assert_eq!(files(&cache).len(), 3);
    }
}
