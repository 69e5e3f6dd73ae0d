use std::ffi::c_void;

use crate::process::OnceCell;
use libc::pthread_key_t;

static OWN_KEY: OnceCell<Option<pthread_key_t>> = OnceCell::new();
/// The key under which Python keeps a thread's state, if it comes before ours.
static PYTHONS_KEY: OnceCell<Option<pthread_key_t>> = OnceCell::new();

pub fn on_thread_exit(value: *mut c_void, callback: unsafe extern "C" fn(*mut c_void)) {
    let key = OWN_KEY.get_or_init(|| {
        let mut key = 0;
        // SAFETY: `key` is writable, and the destructor stays loaded.
        (unsafe { libc::pthread_key_create(&raw mut key, Some(callback)) } == 0).then_some(key)
    });
    if let Some(key) = *key {
        // SAFETY: the key was created above. If this fails, the value is only leaked.
        unsafe { libc::pthread_setspecific(key, value) };
    }
}

pub fn find_pythons_key(state: *mut c_void) {
    // SAFETY: keys are handed out from the lowest up, and one that is not in use gives null.
    let holds_it = |&key: &pthread_key_t| unsafe { libc::pthread_getspecific(key) } == state;
    PYTHONS_KEY.get_or_init(|| (0..(*OWN_KEY.get()?)?).find(holds_it));
}

fn pythons_key() -> Option<pthread_key_t> {
    *PYTHONS_KEY.get()?
}

pub fn can_bind_states() -> bool {
    pythons_key().is_some()
}

pub fn bind_state(state: *mut c_void) {
    if let Some(key) = pythons_key() {
        // SAFETY: the key held a thread's state, and Python deletes it only as it finalises.
        unsafe { libc::pthread_setspecific(key, state) };
    }
}

pub fn on_fork_in_child(hook: extern "C" fn()) {
    // SAFETY: the hook stays loaded.
    unsafe { libc::pthread_atfork(None, None, Some(hook)) };
}

#[cfg(feature = "embedding")]
pub fn write_to_standard_error(text: &str) {
    // SAFETY: the text is readable for its length.
    unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
}

/// In the child of a fork, that is the thread that forked. False where it cannot be told.
#[cfg(any(target_os = "linux", feature = "embedding"))]
pub fn is_main_thread() -> bool {
    #[cfg(target_os = "linux")]
    // SAFETY: neither call takes an argument or can fail.
    return unsafe { libc::syscall(libc::SYS_gettid) == libc::getpid().into() };
    #[cfg(target_os = "macos")]
    // SAFETY: it only describes the calling thread.
    return unsafe { libc::pthread_main_np() == 1 };
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    false
}
