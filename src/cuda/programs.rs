//! The kernels that are loaded on each GPU.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError, RwLock};

use super::cache::Cache;
use super::driver::{fetch, sys};
use super::gpu::Gpu;
use super::wrapper::Variant;
use super::{fault, nvrtc};
use crate::Result;

/// A kernel wrapped for a consumer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    pub variant: Variant,
}

impl Recipe {
    /// The cubin for a GPU of that compute capability.
    pub fn compile(&self, capability: i32, cache: Option<&Cache>) -> Result<Vec<u8>> {
        let source = self.variant.source() + include_str!("../../kernels/map.cuh");
        let options = nvrtc::options(capability, false);
        let compile = || nvrtc::compile(self.variant.def.name, &source, &options);
        match cache {
            Some(cache) => cache.get(&format!("{:?}\n{options:?}\n{source}", nvrtc::version()?), compile),
            None => compile(),
        }
    }
}

/// Loaded code. It stays loaded until the process ends.
#[derive(Clone, Copy)]
pub(super) struct Program {
    pub function: sys::CUfunction,
    pub first_site: u64,
}

// SAFETY: the driver lets any thread launch a function.
unsafe impl Send for Program {}
// SAFETY: as for `Send`.
unsafe impl Sync for Program {}

#[derive(Default)]
struct Slot {
    program: OnceLock<Program>,
    /// Held while compiling, so that threads do it once, and those with other kernels go on.
    building: Mutex<()>,
}

/// The code for a recipe, compiled at its first use. The GPU's context is current.
pub(super) fn get(gpu: Gpu, recipe: &Recipe) -> Result<Program> {
    type Slots = HashMap<(Gpu, Recipe), Arc<Slot>>;
    static SLOTS: LazyLock<RwLock<Slots>> = LazyLock::new(RwLock::default);
    let key = (gpu, *recipe);
    if let Some(program) =
        SLOTS.read().unwrap_or_else(PoisonError::into_inner).get(&key).and_then(|slot| slot.program.get())
    {
        return Ok(*program);
    }
    let slot = Arc::clone(SLOTS.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
    let _building = slot.building.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(program) = slot.program.get() {
        return Ok(*program);
    }
    let cubin = recipe.compile(gpu.capability(), Cache::from_env()?.as_ref())?;
    // SAFETY: the cubin is whole, as NVRTC made it, and every consumer's source defines `pl_main`.
    let function = unsafe {
        let module = fetch!(cuModuleLoadData(cubin.as_ptr().cast()))?;
        fetch!(cuModuleGetFunction(module, c"pl_main".as_ptr()))?
    };
    Ok(*slot.program.get_or_init(|| Program { function, first_site: fault::register(recipe.variant.def) }))
}
