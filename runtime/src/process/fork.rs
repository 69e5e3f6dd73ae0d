//! The one way to notice a fork. A process id would not do, since ids are reused.

use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst};

static GENERATION: AtomicUsize = AtomicUsize::new(0);

/// It is larger in the child of each fork after its first call, and zero until then.
pub(crate) fn generation() -> usize {
    #[cfg(unix)]
    {
        extern "C" fn count() {
            GENERATION.fetch_add(1, SeqCst);
        }
        static IS_COUNTING: super::OnceCell<()> = super::OnceCell::new();
        // SAFETY: the handler is removed if this code is unloaded. Counting twice does no harm.
        IS_COUNTING.get_or_init(|| _ = unsafe { libc::pthread_atfork(None, None, Some(count)) });
    }
    GENERATION.load(SeqCst)
}

/// A value that each process makes for itself. The child of a fork leaks its parent's, whose locks
/// may be held and whose threads are gone.
pub(crate) struct PerProcess<T> {
    /// Null, or a leaked box of a generation and its value.
    current: AtomicPtr<(usize, T)>,
    _shared: PhantomData<T>,
}

impl<T: Default> PerProcess<T> {
    pub const fn new() -> Self {
        Self {
            current: AtomicPtr::new(null_mut()),
            _shared: PhantomData,
        }
    }

    /// This takes no lock.
    pub fn get(&self) -> &T {
        let generation = generation();
        loop {
            let seen = self.current.load(SeqCst);
            // SAFETY: the pointer is null or a leaked box.
            if let Some((_, value)) = unsafe { seen.as_ref() }.filter(|it| it.0 == generation) {
                return value;
            }
            let new = Box::leak(Box::new((generation, T::default())));
            _ = self.current.compare_exchange(seen, new, SeqCst, SeqCst);
        }
    }
}
