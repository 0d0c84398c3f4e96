// The methods of `Option` and `Result`.

impl<T> Option<T> {
    pub fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }
    pub fn is_none(&self) -> bool {
        matches!(self, None)
    }
    pub fn is_some_and<F: FnOnce(T) -> bool>(self, test: F) -> bool {
        self.map_or(false, test)
    }
    pub fn is_none_or<F: FnOnce(T) -> bool>(self, test: F) -> bool {
        self.map_or(true, test)
    }
    pub fn as_ref(&self) -> Option<&T> {
        if let Some(value) = self { Some(value) } else { None }
    }
    pub fn as_mut(&mut self) -> Option<&mut T> {
        if let Some(value) = self { Some(value) } else { None }
    }
    pub fn unwrap(self) -> T {
        if let Some(value) = self { value } else { panic!() }
    }
    /// The checker drops the message.
    pub fn expect(self) -> T {
        self.unwrap()
    }
    pub fn unwrap_or(self, other: T) -> T {
        if let Some(value) = self { value } else { other }
    }
    pub fn unwrap_or_else<F: FnOnce() -> T>(self, other: F) -> T {
        if let Some(value) = self { value } else { other() }
    }
    pub fn unwrap_or_default(self) -> T {
        if let Some(value) = self { value } else { support::default() }
    }
    pub fn map<U, F: FnOnce(T) -> U>(self, change: F) -> Option<U> {
        if let Some(value) = self { Some(change(value)) } else { None }
    }
    pub fn map_or<U, F: FnOnce(T) -> U>(self, other: U, change: F) -> U {
        if let Some(value) = self { change(value) } else { other }
    }
    pub fn map_or_else<U, D: FnOnce() -> U, F: FnOnce(T) -> U>(self, other: D, change: F) -> U {
        if let Some(value) = self { change(value) } else { other() }
    }
    pub fn and<U>(self, other: Option<U>) -> Option<U> {
        if self.is_some() { other } else { None }
    }
    pub fn and_then<U, F: FnOnce(T) -> Option<U>>(self, next: F) -> Option<U> {
        if let Some(value) = self { next(value) } else { None }
    }
    pub fn filter<F: FnOnce(&T) -> bool>(self, test: F) -> Option<T> {
        if let Some(value) = self { test(&value).then_some(value) } else { None }
    }
    pub fn or(self, other: Option<T>) -> Option<T> {
        if self.is_some() { self } else { other }
    }
    pub fn or_else<F: FnOnce() -> Option<T>>(self, other: F) -> Option<T> {
        if self.is_some() { self } else { other() }
    }
    pub fn zip<U>(self, other: Option<U>) -> Option<(T, U)> {
        Some((self?, other?))
    }
    pub fn into_iter(self) -> Walk<T> {
        Walk { each: |_, visit| if let Some(value) = self { visit(value) } }
    }
    pub fn iter(&self) -> Walk<&T> {
        self.as_ref().into_iter()
    }
    pub fn take(&mut self) -> Option<T> {
        core::mem::replace(self, None)
    }
    pub fn replace(&mut self, value: T) -> Option<T> {
        core::mem::replace(self, Some(value))
    }
}

impl<T> Option<&T> {
    pub fn copied(self) -> Option<T> {
        if let Some(value) = self { Some(*value) } else { None }
    }
    pub fn cloned(self) -> Option<T> {
        if let Some(value) = self { Some(support::clone(value)) } else { None }
    }
}

impl<T> Option<Option<T>> {
    pub fn flatten(self) -> Option<T> {
        self?
    }
}

impl<T> &Option<T> {
    pub fn into_iter(self) -> Walk<&T> {
        self.as_ref().into_iter()
    }
}

impl<T> &mut Option<T> {
    pub fn into_iter(self) -> Walk<&mut T> {
        self.as_mut().into_iter()
    }
}

impl<T, E> Result<T, E> {
    pub fn ok(self) -> Option<T> {
        if let Ok(value) = self { Some(value) } else { None }
    }
    pub fn is_ok(&self) -> bool {
        matches!(self, Ok(_))
    }
    pub fn is_err(&self) -> bool {
        matches!(self, Err(_))
    }
    pub fn is_ok_and<F: FnOnce(T) -> bool>(self, test: F) -> bool {
        self.ok().is_some_and(test)
    }
    pub fn unwrap(self) -> T {
        self.ok().unwrap()
    }
    /// The checker drops the message.
    pub fn expect(self) -> T {
        self.unwrap()
    }
    pub fn unwrap_or(self, other: T) -> T {
        self.ok().unwrap_or(other)
    }
    pub fn unwrap_or_default(self) -> T {
        self.ok().unwrap_or_default()
    }
    pub fn map_or<U, F: FnOnce(T) -> U>(self, other: U, change: F) -> U {
        self.ok().map_or(other, change)
    }
}
