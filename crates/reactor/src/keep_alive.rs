//! Ref and unref.

use std::cell::Cell;
use std::marker::PhantomData;

thread_local! {
    static HELD: Cell<usize> = const { Cell::new(0) };
}

pub(crate) fn any_held() -> bool {
    HELD.get() > 0
}

/// Keeps this thread's loop running while it is both active and referenced.
///
/// A handle turns it active while it waits for something; its user may unref it.
pub struct KeepAlive {
    active: Cell<bool>,
    referenced: Cell<bool>,
    thread_bound: PhantomData<*const ()>,
}

impl KeepAlive {
    /// Referenced but not yet active.
    pub const fn idle() -> Self {
        Self { active: Cell::new(false), referenced: Cell::new(true), thread_bound: PhantomData }
    }

    /// Referenced and active.
    pub fn held() -> Self {
        let hold = Self::idle();
        hold.set_active(true);
        hold
    }

    pub fn set_active(&self, active: bool) {
        self.change(&self.active, active);
    }

    pub fn set_referenced(&self, referenced: bool) {
        self.change(&self.referenced, referenced);
    }

    pub fn is_referenced(&self) -> bool {
        self.referenced.get()
    }

    pub fn is_held(&self) -> bool {
        self.active.get() && self.referenced.get()
    }

    fn change(&self, flag: &Cell<bool>, value: bool) {
        let before = usize::from(self.is_held());
        flag.set(value);
        HELD.set(HELD.get() + usize::from(self.is_held()) - before);
    }
}

impl Drop for KeepAlive {
    fn drop(&mut self) {
        self.set_active(false);
    }
}
