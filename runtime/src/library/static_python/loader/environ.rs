//! Keeps an executable's own `environ` from going stale.
//!
//! `setenv` changes only the C library's variable, and may free the array that it pointed to. So the
//! executable's points to a snapshot. CPython reads it in three places, and each gets the live values:
//!
//! | Reader | How |
//! |---|---|
//! | Start-up, for `os.environ` | The snapshot is taken again just before |
//! | `os.posix_spawn`, for a child that inherits | The two functions below stand in for the C library's |
//! | `os.reload_environ` | `interpreter/start` replaces the function that it calls |

use std::env;
use std::ffi::{CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

use libc::{pid_t, posix_spawn_file_actions_t, posix_spawnattr_t};

use crate::process::OnceCell;

type Strings = *const *mut c_char;

unsafe extern "C" {
    static mut environ: Strings;
}

/// The executable's variable, if it has one.
static COPY: OnceCell<&AtomicPtr<*mut c_char>> = OnceCell::new();

/// Takes charge of the executable's variable.
///
/// # Safety
/// `copy` is aligned and stays writable, and no other thread uses it yet.
pub unsafe fn adopt(copy: *mut *mut *mut c_char) {
    // SAFETY: it is aligned and stays writable, and Python only reads it, after `refresh` has returned.
    COPY.set(unsafe { AtomicPtr::from_ptr(copy) });
    refresh();
}

/// Takes a new snapshot, which is never freed. Call it only before Python starts.
pub fn refresh() {
    let Some(copy) = COPY.get() else { return };
    let entries = env::vars_os().filter_map(|(name, value)| {
        CString::new([name.as_bytes(), b"=", value.as_bytes()].concat()).ok()
    });
    let snapshot = Vec::from_iter(entries.map(CString::into_raw).chain([null_mut()]));
    copy.store(snapshot.leak().as_mut_ptr(), Ordering::Release);
}

/// The type of `posix_spawn` and `posix_spawnp`.
pub type Spawn = unsafe extern "C" fn(
    *mut pid_t,
    *const c_char,
    *const posix_spawn_file_actions_t,
    *const posix_spawnattr_t,
    Strings,
    Strings,
) -> c_int;

/// What stands in for the C library's function `name`.
pub fn replacement(name: &[u8]) -> Option<Spawn> {
    match name {
        b"posix_spawn" => Some(spawn::<false>),
        b"posix_spawnp" => Some(spawn::<true>),
        _ => None,
    }
}

unsafe extern "C" fn spawn<const SEARCHES_PATH: bool>(
    child: *mut pid_t,
    program: *const c_char,
    actions: *const posix_spawn_file_actions_t,
    attributes: *const posix_spawnattr_t,
    arguments: Strings,
    variables: Strings,
) -> c_int {
    let snapshot = COPY.get().map(|copy| copy.load(Ordering::Acquire));
    let inherits = snapshot == Some(variables.cast_mut());
    let original: Spawn = match SEARCHES_PATH {
        true => libc::posix_spawnp,
        false => libc::posix_spawn,
    };
    // SAFETY: the arguments are Python's for this very function, which would itself have read `environ`.
    unsafe {
        let variables = if inherits { environ } else { variables };
        original(child, program, actions, attributes, arguments, variables)
    }
}
