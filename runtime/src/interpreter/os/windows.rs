use std::cell::Cell;
use std::ffi::c_void;
use std::io::Write;
use std::sync::OnceLock;

use windows_sys::Win32::System::Threading::{
    FLS_OUT_OF_INDEXES, FlsAlloc, FlsSetValue, IsThreadAFiber,
};

// `windows-sys` lacks this one.
#[cfg_attr(not(target_arch = "x86"), link(name = "ntdll", kind = "raw-dylib"))]
#[cfg_attr(
    target_arch = "x86",
    link(name = "ntdll", kind = "raw-dylib", import_name_type = "undecorated")
)]
unsafe extern "system" {
    safe fn RtlDllShutdownInProgress() -> u8;
}

type Callback = fn(*mut c_void);

thread_local! {
    static OWN: Cell<Option<(*mut c_void, Callback)>> = const { Cell::new(None) };
}

pub fn on_thread_exit(state: *mut c_void, callback: Callback) {
    extern "system" fn destructor(state: *const c_void) {
        let state = state.cast_mut();
        // This is also called when a fiber is deleted, while the state's thread lives on.
        if !process_is_ending()
            // SAFETY: it only describes the calling thread.
            && unsafe { IsThreadAFiber() } == 0
            && let Some((_, callback)) = OWN.get().filter(|&(own, _)| own == state)
        {
            callback(state);
        }
    }
    OWN.set(Some((state, callback)));
    static INDEX: OnceLock<u32> = OnceLock::new();
    // SAFETY: the destructor stays loaded.
    let index = *INDEX.get_or_init(|| unsafe { FlsAlloc(Some(destructor)) });
    if index != FLS_OUT_OF_INDEXES {
        // SAFETY: the index was allocated above. If this fails, the state is only leaked.
        unsafe { FlsSetValue(index, state) };
    }
}

pub fn can_bind_states() -> bool {
    false
}

pub fn bind_state(_state: *mut c_void) {}

/// Windows has no `fork`.
pub fn on_fork_in_child(_hook: extern "C" fn()) {}

/// Whether the other threads have been ended, with whatever locks they held, and none can start.
pub fn process_is_ending() -> bool {
    RtlDllShutdownInProgress() != 0
}

pub fn write_to_standard_error(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}
