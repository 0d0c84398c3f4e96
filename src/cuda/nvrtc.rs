//! Compiles CUDA C++ to machine code.

use std::ffi::{CString, c_char};
use std::{ptr, sync::LazyLock};

use cudarc::nvrtc::sys::{self, nvrtcProgram, nvrtcResult};

use crate::{Error, Result};

const INSTALL: &str = "install the CUDA toolkit, or the PyPI package nvidia-cuda-nvrtc, \
                       and put the folder with libnvrtc on the loader's path (LD_LIBRARY_PATH); \
                       if it is there, build with CUDARC_CUDA_VERSION set to its version, such as 13000";

/// NVRTC's major and minor version, or why it cannot be used.
pub(super) fn version() -> Result<(i32, i32)> {
    static VERSION: LazyLock<Result<(i32, i32)>> = LazyLock::new(|| {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: NVRTC is there, and every version of it has this call.
        let found = super::stable::has_nvrtc()
            && unsafe { sys::nvrtcVersion(&mut major, &mut minor) } == nvrtcResult::NVRTC_SUCCESS;
        match (found, major) {
            (false, _) => Err(Error::CudaUnavailable(format!("NVRTC was not found; {INSTALL}"))),
            (true, ..12) => {
                Err(Error::CudaUnavailable(format!("NVRTC {major}.{minor} is older than 12; {INSTALL}")))
            }
            (true, _) => Ok((major, minor)),
        }
    });
    VERSION.clone()
}

/// Refuses a GPU of a compute capability (90 for 9.0) that NVRTC cannot compile for.
pub(super) fn require_card(index: usize, capability: i32) -> Result<()> {
    let ((major, minor), mut count) = (version()?, 0);
    // SAFETY: NVRTC 12 and later have both calls, and the list has the length that the first one gives.
    let known = unsafe {
        sys::nvrtcGetNumSupportedArchs(&mut count);
        let mut known = vec![0; count as usize];
        sys::nvrtcGetSupportedArchs(known.as_mut_ptr());
        known
    };
    if known.contains(&capability) {
        return Ok(());
    }
    let which = if known.iter().all(|&other| other > capability) { "an older" } else { "a newer" };
    Err(Error::CudaUnavailable(format!(
        "NVRTC {major}.{minor} cannot compile for cuda:{index}, which has compute capability {}.{}; install {which} NVRTC",
        capability / 10,
        capability % 10
    )))
}

/// The options for a GPU of that compute capability (90 for 9.0).
pub(super) fn options(capability: i32, fuse: bool) -> Vec<String> {
    // A real architecture gives a cubin. PTX would be refused by a driver older than this NVRTC.
    // Warning 177 is for unused variables, of which our own headers have some.
    vec![
        format!("--gpu-architecture=sm_{capability}"),
        format!("--fmad={fuse}"),
        "--std=c++17".to_owned(),
        "--diag-suppress=177".to_owned(),
    ]
}

struct Program(nvrtcProgram);

impl Program {
    /// Fetches a product of the compiler, through its pair of calls for the size and the bytes.
    fn read(
        &self,
        size: unsafe fn(nvrtcProgram, *mut usize) -> nvrtcResult,
        bytes: unsafe fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
    ) -> Vec<u8> {
        let mut len = 0;
        // SAFETY: the program is alive, and the buffer has the size that NVRTC asked for.
        unsafe {
            size(self.0, &mut len);
            let mut buffer = vec![0u8; len];
            if len > 0 {
                bytes(self.0, buffer.as_mut_ptr().cast());
            }
            buffer
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the program was created, and is destroyed only here.
        unsafe { sys::nvrtcDestroyProgram(&mut self.0) };
    }
}

/// The cubin for `source`.
pub(super) fn compile(kernel: &'static str, source: &str, options: &[String]) -> Result<Vec<u8>> {
    version()?;
    let failure = |log: String| Error::Compile { kernel, log };
    let text = |text: &str| CString::new(text).map_err(|_| failure("the source contains a NUL byte".into()));
    let source = text(source)?;
    let options = options.iter().map(|option| text(option)).collect::<Result<Vec<_>>>()?;
    let options: Vec<*const c_char> = options.iter().map(|option| option.as_ptr()).collect();
    let mut handle = ptr::null_mut();
    // SAFETY: NVRTC is loaded, and the strings end with NUL and outlive the calls.
    let (program, code) = unsafe {
        match sys::nvrtcCreateProgram(
            &mut handle,
            source.as_ptr(),
            c"parlane".as_ptr(),
            0,
            ptr::null(),
            ptr::null(),
        ) {
            nvrtcResult::NVRTC_SUCCESS => {}
            code => return Err(failure(format!("{code:?}"))),
        }
        (Program(handle), sys::nvrtcCompileProgram(handle, options.len() as i32, options.as_ptr()))
    };
    if code == nvrtcResult::NVRTC_SUCCESS {
        return Ok(program.read(sys::nvrtcGetCUBINSize, sys::nvrtcGetCUBIN));
    }
    let log = program.read(sys::nvrtcGetProgramLogSize, sys::nvrtcGetProgramLog);
    let log = String::from_utf8_lossy(&log);
    Err(failure(format!("{}\n({code:?})", log.trim_end_matches(['\0', '\n']))))
}
