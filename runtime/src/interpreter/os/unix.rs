use std::ffi::c_void;
use std::sync::OnceLock;

use libc::pthread_key_t;

struct ThreadExit {
    key: pthread_key_t,
    /// The key under which Python keeps a thread's state, if it comes before ours.
    pythons_key: Option<pthread_key_t>,
    callback: fn(*mut c_void),
}

static THREAD_EXIT: OnceLock<Option<ThreadExit>> = OnceLock::new();

pub fn on_thread_exit(state: *mut c_void, callback: fn(*mut c_void)) {
    let exit = THREAD_EXIT.get_or_init(|| {
        let mut key = 0;
        // SAFETY: `key` is writable, and the destructor stays loaded. Keys are handed out from the
        // lowest up, and reading one that is not in use gives null.
        unsafe {
            (libc::pthread_key_create(&raw mut key, Some(destructor)) == 0).then(|| ThreadExit {
                key,
                pythons_key: (0..key).find(|&other| libc::pthread_getspecific(other) == state),
                callback,
            })
        }
    });
    if let Some(exit) = exit {
        // SAFETY: the key was created above. If this fails, the state is only leaked.
        unsafe { libc::pthread_setspecific(exit.key, state) };
    }
}

/// The C library empties a thread's keys in order, so Python has just lost track of its state.
/// It gets it back for the length of the callback.
extern "C" fn destructor(state: *mut c_void) {
    let Some(Some(exit)) = THREAD_EXIT.get() else {
        return;
    };
    bind_state(state);
    (exit.callback)(state);
    bind_state(std::ptr::null_mut());
}

fn pythons_key() -> Option<pthread_key_t> {
    THREAD_EXIT.get()?.as_ref()?.pythons_key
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

pub fn write_to_standard_error(text: &str) {
    // SAFETY: the text is readable for its length.
    unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
}

/// In the child of a fork, that is the thread that forked. False where it cannot be told.
pub fn is_main_thread() -> bool {
    #[cfg(target_os = "linux")]
    // SAFETY: neither call takes an argument or can fail.
    return unsafe { libc::syscall(libc::SYS_gettid) == libc::getpid().into() };
    #[cfg(not(target_os = "linux"))]
    false
}
