//! The parts of the driver that cudarc declares differently from build to build.
//!
//! Its names and structs follow the toolkit on `PATH`, from 11.4 on, and the features that other crates turn on.
//! What runs is any driver from CUDA 12.0 on. So these are declared here as that has them.
//!
//! Whether cudarc has a name is found out by a glob: one in a block hides a function outside it, if it has the name.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;
use std::sync::OnceLock;

use super::driver::{self, sys};
use crate::Result;

/// The oldest driver that has every call we make, as CUDA counts versions.
pub(super) const OLDEST: i32 = 12_000;

/// Where cudarc links to the libraries it has no such function, and the program would not have started without them.
#[allow(dead_code, reason = "it depends on the build")]
unsafe fn is_culib_present() -> bool {
    true
}

#[allow(unused_imports, reason = "it depends on the build")]
pub(super) fn has_driver() -> bool {
    use cudarc::driver::sys::*;
    // SAFETY: this loads NVIDIA's library, whose initialisers have no preconditions.
    unsafe { is_culib_present() }
}

#[allow(unused_imports, reason = "it depends on the build")]
pub(super) fn has_nvrtc() -> bool {
    use cudarc::nvrtc::sys::*;
    // SAFETY: as for the driver.
    unsafe { is_culib_present() }
}

/// Stands in where cudarc is built for CUDA 11. Later drivers still have the call of that time.
#[allow(dead_code, non_snake_case, unused_imports, reason = "it depends on the build")]
unsafe fn cuGetProcAddress_v2(
    name: *const c_char,
    function: *mut *mut c_void,
    version: c_int,
    flags: u64,
    _: *mut c_void,
) -> sys::CUresult {
    unsafe fn cuGetProcAddress(_: *const c_char, _: *mut *mut c_void, _: c_int, _: u64) -> sys::CUresult {
        unreachable!("cudarc has one of the two")
    }
    {
        use cudarc::driver::sys::*;
        // SAFETY: the two take the same arguments, but for the last.
        unsafe { cuGetProcAddress(name, function, version, flags) }
    }
}

/// The driver's function of that name, as CUDA 12.0 declares it, or null.
fn find(name: &CStr) -> *mut c_void {
    use cudarc::driver::sys::*;
    let mut function = ptr::null_mut();
    // SAFETY: `driver::count` has started the driver, and the last argument may be null.
    let code = unsafe { cuGetProcAddress_v2(name.as_ptr(), &mut function, OLDEST, 0, ptr::null_mut()) };
    if code == CUresult::CUDA_SUCCESS { function } else { ptr::null_mut() }
}

macro_rules! functions {
    ($($name:ident = $symbol:literal ($($param:ident: $ty:ty),*);)*) => {$(
        /// # Safety
        ///
        /// As for the driver's function.
        pub(super) unsafe fn $name($($param: $ty),*) -> Result<()> {
            type Function = unsafe extern "C" fn($($ty),*) -> sys::CUresult;
            static FOUND: OnceLock<Option<Function>> = OnceLock::new();
            // SAFETY: `find` gives null, or the function with this signature.
            let found = FOUND.get_or_init(|| unsafe { std::mem::transmute::<*mut c_void, Option<Function>>(find($symbol)) });
            // SAFETY: the caller keeps the function's conditions.
            let code = found.map_or(sys::CUresult::CUDA_ERROR_NOT_FOUND, |function| unsafe { function($($param),*) });
            driver::check($symbol.to_str().expect("it is ASCII"), code)
        }
    )*};
}

functions! {
    elapsed_time = c"cuEventElapsedTime" (millis: &mut f32, start: sys::CUevent, end: sys::CUevent);
    add_kernel_node = c"cuGraphAddKernelNode"
        (node: &mut sys::CUgraphNode, graph: sys::CUgraph, after: *const sys::CUgraphNode, count: usize, kernel: &KernelNode);
    update_graph = c"cuGraphExecUpdate" (executable: sys::CUgraphExec, graph: sys::CUgraph, outcome: &mut [u64; 3]);
}

/// `CUDA_KERNEL_NODE_PARAMS_v2`
#[repr(C)]
pub(super) struct KernelNode {
    pub function: sys::CUfunction,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
    pub args: *mut *mut c_void,
    /// Other ways to give the arguments and the function.
    pub unused: [usize; 3],
}

/// `CUmemLocation`
#[repr(C)]
pub(super) struct Location {
    kind: i32,
    index: sys::CUdevice,
}

impl Location {
    pub fn of(device: sys::CUdevice) -> Self {
        const DEVICE: i32 = 1;
        Self { kind: DEVICE, index: device }
    }
}

/// `CUmemAccessDesc`
#[repr(C)]
pub(super) struct PoolAccess {
    pub location: Location,
    pub flags: i32,
}

pub(super) const READ_AND_WRITE: i32 = 3;

/// `CUmemPoolProps`
#[repr(C)]
pub(super) struct PoolProperties {
    kind: i32,
    handle_kinds: i32,
    location: Location,
    /// Later versions give these names. Zero is the default of each.
    reserved: [u64; 9],
}

impl PoolProperties {
    pub fn of(device: sys::CUdevice) -> Self {
        const { assert!(size_of::<Self>() == size_of::<sys::CUmemPoolProps>()) };
        const RESIDENT: i32 = 1;
        Self { kind: RESIDENT, handle_kinds: 0, location: Location::of(device), reserved: [0; 9] }
    }
}
