use std::cell::Cell;
use std::ffi::c_void;
use std::io::Write;
use std::sync::OnceLock;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn FlsAlloc(callback: Option<extern "system" fn(*mut c_void)>) -> u32;
    fn FlsSetValue(index: u32, value: *mut c_void) -> i32;
    safe fn IsThreadAFiber() -> i32;
}

#[cfg_attr(not(target_arch = "x86"), link(name = "ntdll", kind = "raw-dylib"))]
#[cfg_attr(
    target_arch = "x86",
    link(name = "ntdll", kind = "raw-dylib", import_name_type = "undecorated")
)]
unsafe extern "system" {
    safe fn RtlDllShutdownInProgress() -> u8;
}

const FLS_OUT_OF_INDEXES: u32 = u32::MAX;

type Callback = fn(*mut c_void);

thread_local! {
    static OWN: Cell<Option<(*mut c_void, Callback)>> = const { Cell::new(None) };
}

pub fn on_thread_exit(state: *mut c_void, callback: Callback) {
    extern "system" fn destructor(state: *mut c_void) {
        // This is also called when a fiber is deleted, while the state's thread lives on.
        if !process_is_ending()
            && IsThreadAFiber() == 0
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

/// Windows has no `fork`.
pub fn on_fork_in_child(_hook: extern "C" fn()) {}

/// Whether the other threads have been ended, with whatever locks they held, and none can start.
pub fn process_is_ending() -> bool {
    RtlDllShutdownInProgress() != 0
}

pub fn write_to_standard_error(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}
