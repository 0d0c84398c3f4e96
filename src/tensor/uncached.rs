//! A copy whose stores pass the cache by, so that the lines they replace are never read.

/// # Safety
///
/// As for `ptr::copy_nonoverlapping`, and the source's bytes are initialised.
pub(crate) unsafe fn copy(from: *const u8, to: *mut u8, bytes: usize) {
    // SAFETY: the caller vouches for the bytes, and the three parts lie within them.
    unsafe {
        let head = to.align_offset(LINE).min(bytes);
        to.copy_from_nonoverlapping(from, head);
        let done = head + whole_lines(from.add(head), to.add(head), bytes - head);
        to.add(done).copy_from_nonoverlapping(from.add(done), bytes - done);
    }
}

const LINE: usize = 64;

/// Gives the number of bytes that it has copied.
///
/// # Safety
///
/// As for `copy`, and `to` starts a line unless there are no bytes.
#[cfg(target_arch = "x86_64")]
unsafe fn whole_lines(from: *const u8, to: *mut u8, bytes: usize) -> usize {
    use std::arch::x86_64::{__m128i, _mm_loadu_si128, _mm_sfence, _mm_stream_si128};

    let bytes = bytes - bytes % LINE;
    // SAFETY: the caller vouches for both sides, every x86-64 CPU has SSE2, and the fence comes before any
    // other use of the bytes.
    unsafe {
        for at in (0..bytes).step_by(size_of::<__m128i>()) {
            _mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast()));
        }
        _mm_sfence();
    }
    bytes
}

#[cfg(not(target_arch = "x86_64"))]
unsafe fn whole_lines(_: *const u8, _: *mut u8, _: usize) -> usize {
    0
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_copies_its_bytes_and_no_others() {
        let from = Vec::from_iter(1..=255u8);
        for (start, bytes) in (0..64).flat_map(|start| [0, 1, 63, 64, 129, 255].map(|bytes| (start, bytes))) {
            let (mut to, mut expected) = ([0; 400], [0; 400]);
            expected[start..start + bytes].copy_from_slice(&from[..bytes]);
            // SAFETY: both have that many bytes.
            unsafe { super::copy(from.as_ptr(), to[start..].as_mut_ptr(), bytes) };
            assert_eq!(to, expected);
        }
    }
}
