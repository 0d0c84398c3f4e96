// What the adapters after an iterator ask of it. The library takes items one by one, where Rust passes over
// them with `nth` and `advance_by`. The two differ in corners that change with Rust's version, so those
// chains are refused. All of this is known while compiling, and leaves no code.

struct Later {
    /// Items are taken from the far end.
    reverses: bool,
    /// Some are passed over with `nth`.
    passes: bool,
    /// Some are passed over with `advance_by`, which does work even for a count of 0, and can hide a `None`.
    advances: bool,
    /// Another item may be asked for after a `None`.
    resumes: bool,
}

impl Later {
    fn nothing() -> Later {
        Later { reverses: false, passes: false, advances: false, resumes: false }
    }
    fn before_rev(self) -> Later {
        Later { reverses: !self.reverses, ..self }
    }
    /// To reach its last item, a `take` passes over those that it cut off.
    fn before_take(self) -> Later {
        Later { passes: self.passes | self.reverses, ..self }
    }
    fn before_skip(self) -> Later {
        Later { passes: true, resumes: self.resumes | self.advances, ..self }
    }
    fn before_step_by(self) -> Later {
        Later { passes: true, resumes: self.resumes | self.passes, ..self }
    }
    /// For the first part of a `chain`, and the inner iterators of a `flat_map`.
    fn within_sequence(self) -> Later {
        Later { advances: self.passes, ..self }
    }
    /// Whether Rust may run the code behind a `take(0)`.
    fn reaches_past_take(self) -> bool {
        self.advances | (self.reverses & self.passes)
    }
}
