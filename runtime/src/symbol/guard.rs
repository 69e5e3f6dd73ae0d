//! Surviving a finalisation that ends this thread.

/// Lives for the length of a foreign call, which must not panic.
///
/// Before 3.14, a thread that wants the GIL during finalisation is ended with `pthread_exit`.
/// Unwinding through Rust frames would abort the process, or run destructors without the GIL, so
/// the thread stops here for good instead, as later versions make it.
pub struct Guard;

impl Guard {
    /// The call has returned.
    #[inline(always)]
    pub fn dismiss(self) {
        std::mem::forget(self);
    }
}

impl Drop for Guard {
    #[inline(always)]
    fn drop(&mut self) {
        park_for_good()
    }
}

/// Makes a foreign call under a [`Guard`].
#[inline(always)]
pub(crate) fn guarded<T>(call: impl FnOnce() -> T) -> T {
    let guard = Guard;
    let value = call();
    guard.dismiss();
    value
}

/// Stops this thread. The ABI tells the compiler that the call never unwinds,
/// so nothing follows it in a landing pad.
#[cold]
pub(crate) extern "C" fn park_for_good() -> ! {
    loop {
        std::thread::sleep(std::time::Duration::from_secs(3600));
    }
}
