// The bodies of src/kernel/plain.rs: a copy, and a fill.

template <typename T> PL_INLINE u32 pl_body(u64, T* out, u8*, T* x) {
    *out = *x;
    return 0;
}

template <typename T> PL_INLINE u32 pl_body(u64, u8*, u8*, T* out, const T* value) {
    *out = *value;
    return 0;
}
