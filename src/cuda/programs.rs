//! The kernels that are loaded on each GPU.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use super::cache::Cache;
use super::driver::{fetch, sys};
pub(super) use super::wrapper::Recipe;
use super::{Gpu, fault, nvrtc};
use crate::Result;
use crate::util::{lock, span};

impl Recipe {
    /// The cubin for a GPU of that compute capability.
    pub fn compile(&self, capability: i32, cache: Option<&Cache>) -> Result<Vec<u8>> {
        // An operator is exact even beside a fast kernel, whose body then fuses only what it spells out.
        let options = nvrtc::options(capability, self.def.traits.fast && self.shell.operator().is_none());
        let source = self.source();
        let compile = || {
            span!("compile", kernel = self.def.name);
            nvrtc::compile(self.def.name, &source, &options)
        };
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
    /// How many each thread uses.
    pub registers: usize,
    /// Those of the kernel, and of the function of a `fold!`.
    pub first_sites: [u64; 2],
    pub can_fault: bool,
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
    /// By the kernel's address. A kernel has few variants, and no launch should wait for a hash.
    type Slots = BTreeMap<usize, Vec<(Gpu, Recipe, Arc<Slot>)>>;
    static SLOTS: RwLock<Slots> = RwLock::new(BTreeMap::new());
    let key = std::ptr::from_ref(recipe.def).addr();
    let is_ours = |known: &&(Gpu, Recipe, Arc<Slot>)| known.0 == gpu && known.1 == *recipe;
    if let Some(program) = SLOTS
        .read()
        .unwrap_or_else(PoisonError::into_inner)
        .get(&key)
        .and_then(|variants| variants.iter().find(is_ours)?.2.program.get())
    {
        return Ok(*program);
    }
    let slot = {
        let mut slots = SLOTS.write().unwrap_or_else(PoisonError::into_inner);
        let variants = slots.entry(key).or_default();
        variants
            .iter()
            .find(is_ours)
            .map(|known| Arc::clone(&known.2))
            .unwrap_or_else(|| Arc::clone(&variants.push_mut((gpu, *recipe, Arc::default())).2))
    };
    let _building = lock(&slot.building);
    if let Some(program) = slot.program.get() {
        return Ok(*program);
    }
    let cubin = recipe.compile(gpu.capability(), Cache::from_env()?.as_ref())?;
    // SAFETY: the cubin is whole, as NVRTC made it, and every consumer's source defines `pl_main`.
    let (function, registers) = unsafe {
        let module = fetch!(cuModuleLoadData(cubin.as_ptr().cast()))?;
        let function = fetch!(cuModuleGetFunction(module, c"pl_main".as_ptr()))?;
        let registers: i32 =
            fetch!(cuFuncGetAttribute(sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_NUM_REGS, function))?;
        (function, registers as usize)
    };
    let defs = [Some(recipe.def), recipe.shell.fold()];
    let can_fault = defs.iter().flatten().any(|def| !def.sites.is_empty());
    Ok(*slot.program.get_or_init(|| Program {
        function,
        registers,
        first_sites: defs.map(|def| def.map_or(0, fault::register)),
        can_fault,
    }))
}
