//! The import table of a Windows program or DLL.

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use windows_sys::Win32::System::Memory::{PAGE_READWRITE, VirtualProtect, VirtualQuery};

/// `IMAGE_IMPORT_DESCRIPTOR`: what is imported from one DLL. The fields are offsets in the module.
#[repr(C)]
struct Descriptor {
    names: u32,
    _others: [u32; 3],
    addresses: u32,
}

/// Sends the calls of the function `name` that the module at `base` makes to `replacement`, after
/// storing the function in `original`. Does nothing if it is not imported, or if the table cannot be written.
///
/// # Safety
/// `replacement` has the signature of `name`, and it and the module stay loaded. Call it once for a name.
pub unsafe fn redirect(
    base: NonNull<c_void>,
    name: &CStr,
    replacement: *const c_void,
    original: &AtomicUsize,
) {
    const BY_ORDINAL: usize = 1 << (usize::BITS - 1);
    /// From the `PE` signature to the second data directory, which is that of imports.
    const DIRECTORY: usize = 24 + if usize::BITS == 64 { 112 } else { 96 } + 8;
    // SAFETY: the loader has mapped the headers and walked these tables, which end in zeroes.
    unsafe {
        let at = |offset: usize| base.as_ptr().byte_add(offset);
        let number = |offset| at(offset).cast::<u32>().read_unaligned() as usize;
        let table = number(number(0x3c) + DIRECTORY);
        for index in (0..).take_while(|_| table != 0) {
            let from = at(table).cast::<Descriptor>().add(index).read_unaligned();
            if from.names == 0 {
                return;
            }
            let names = at(from.names as usize).cast::<usize>();
            let entries = (0..).map(|index| names.add(index).read_unaligned());
            for (index, entry) in entries.take_while(|&entry| entry != 0).enumerate() {
                // A name follows a hint of two bytes.
                if entry & BY_ORDINAL == 0 && CStr::from_ptr(at(entry + 2).cast()) == name {
                    let slot = at(from.addresses as usize).cast::<usize>().add(index);
                    original.store(slot.read_unaligned(), SeqCst);
                    overwrite(slot, replacement.expose_provenance());
                }
            }
        }
    }
}

/// # Safety
/// `slot` is an entry of an import table, and `value` may be called in its place.
unsafe fn overwrite(slot: *mut usize, value: usize) {
    /// The four `PAGE_EXECUTE*` bits.
    const EXECUTABLE: u32 = 0xf0;
    let (page, size) = (slot.cast_const().cast(), size_of::<usize>());
    let (mut region, mut old) = (MaybeUninit::uninit(), 0);
    // SAFETY: `region` is filled when the query succeeds. A page that also holds code is left
    // alone, so making it writable takes nothing away; and callers see the old value or the new.
    unsafe {
        if slot.is_aligned()
            && VirtualQuery(page, region.as_mut_ptr(), size_of_val(&region)) != 0
            && region.assume_init().Protect & EXECUTABLE == 0
            && VirtualProtect(page, size, PAGE_READWRITE, &raw mut old) != 0
        {
            AtomicUsize::from_ptr(slot).store(value, SeqCst);
            VirtualProtect(page, size, old, &raw mut old);
        }
    }
}
