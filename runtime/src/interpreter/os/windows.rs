use std::cell::Cell;
use std::ffi::c_void;
use std::mem::transmute;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use windows_sys::Win32::System::Threading::{
    FLS_OUT_OF_INDEXES, FlsAlloc, FlsSetValue, IsThreadAFiber,
};

use super::imports;
use crate::library::os::{export_of, pinned_module_holding};
use crate::process::OnceCell;

// `windows-sys` lacks this one.
#[cfg_attr(not(target_arch = "x86"), link(name = "ntdll", kind = "raw-dylib"))]
#[cfg_attr(
    target_arch = "x86",
    link(name = "ntdll", kind = "raw-dylib", import_name_type = "undecorated")
)]
unsafe extern "system" {
    safe fn RtlDllShutdownInProgress() -> u8;
}

type Callback = unsafe extern "C" fn(*mut c_void);

thread_local! {
    static OWN: Cell<Option<(*mut c_void, Callback)>> = const { Cell::new(None) };
}

pub fn on_thread_exit(value: *mut c_void, callback: Callback) {
    extern "system" fn destructor(value: *const c_void) {
        // This is also called when a fiber is deleted, while its thread lives on.
        if !process_is_ending()
            // SAFETY: it only describes the calling thread.
            && unsafe { IsThreadAFiber() } == 0
            && OWN.get().is_some_and(|(own, _)| own == value.cast_mut())
        {
            call_back();
        }
    }
    OWN.set(Some((value, callback)));
    static INDEX: OnceCell<u32> = OnceCell::new();
    // SAFETY: the destructor stays loaded.
    let index = *INDEX.get_or_init(|| unsafe { FlsAlloc(Some(destructor)) });
    static HAS_LOOKED_FOR_WINE: AtomicBool = AtomicBool::new(false);
    if !HAS_LOOKED_FOR_WINE.swap(true, SeqCst) {
        call_back_earlier_under_wine();
    }
    if index != FLS_OUT_OF_INDEXES {
        // SAFETY: the index was allocated above. If this fails, the value is only leaked.
        unsafe { FlsSetValue(index, value) };
    }
}

/// Call it only as the thread ends.
fn call_back() {
    if let Some((value, callback)) = OWN.take() {
        // SAFETY: the thread is ending, and this is the value that came with the callback.
        unsafe { callback(value) };
    }
}

/// Wine runs those destructors under one lock, for which a new thread waits with the loader's lock
/// held. One that waits for Python would so wait for good on an attached thread that needs the
/// loader. So there the call that ends a thread, after its function returns, is caught.
fn call_back_earlier_under_wine() {
    type ExitThread = unsafe extern "system" fn(u32) -> !;
    static EXIT_THREAD: AtomicUsize = AtomicUsize::new(0);
    extern "system" fn caught(status: u32) -> ! {
        call_back();
        // SAFETY: `redirect` stored the function before it let any call come here.
        unsafe { transmute::<usize, ExitThread>(EXIT_THREAD.load(SeqCst))(status) }
    }
    if export_of("ntdll.dll", c"wine_get_version").is_some()
        && let Some(caller) = export_of("kernel32.dll", c"BaseThreadInitThunk")
        && let Some(kernel) = pinned_module_holding(caller.as_ptr().cast())
    {
        let replacement = caught as ExitThread as *const c_void;
        // SAFETY: the module and this code stay loaded, and the type is the function's.
        unsafe { imports::redirect(kernel, c"RtlExitUserThread", replacement, &EXIT_THREAD) };
    }
}

pub fn find_pythons_key(_state: *mut c_void) {}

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

#[cfg(feature = "embedding")]
pub fn write_to_standard_error(text: &str) {
    use std::io::Write;
    _ = std::io::stderr().write_all(text.as_bytes());
}
