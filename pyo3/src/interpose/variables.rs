//! The late copy of libpython's variables into the executable's, and the checks that come before it.

use std::collections::HashSet;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::{ptr, slice};

use python_capi::__private::Exports;

use super::VARIABLE_COUNT;

/// One of the executable's variables.
#[repr(C)]
struct Variable {
    name: *const c_char,
    storage: *mut u8,
    capacity: usize,
}

unsafe extern "C" {
    /// In `symbols.s`.
    static python_capi_pyo3_variables: [Variable; VARIABLE_COUNT];
}

/// Each of a library's own variables, with the storage that takes its place.
pub struct Copies(Vec<(*const [u8], *mut u8)>);

/// Finds the variables in `library`, or gives the reason why it cannot work with ours.
pub fn plan(library: &dyn Exports) -> Result<Copies, String> {
    let mut copies = Vec::new();
    // SAFETY: the array is constant, and has an item for each name that was counted.
    for variable in unsafe { &python_capi_pyo3_variables } {
        // SAFETY: `symbols.s` gives each variable a static C string.
        let name = unsafe { CStr::from_ptr(variable.name) };
        // Each version lacks some. PyO3 uses none of those, for a version that it was built for.
        if let Some(original) = library.address(name) {
            let original = original.as_ptr();
            let size = variable.check(name, original)?;
            copies.push((
                ptr::slice_from_raw_parts(original.cast_const().cast(), size),
                variable.storage,
            ));
        }
    }
    let copies = Copies(copies);
    if copies.point_to_an_original() {
        return Err(
            "its library binds its data to itself, as one linked with -Bsymbolic does, \
             so PyO3 cannot share that data"
                .into(),
        );
    }
    Ok(copies)
}

impl Variable {
    /// Checks that this variable can take the place of `original`, and gives that one's size.
    fn check(&self, name: &CStr, original: *mut c_void) -> Result<usize, String> {
        let shown = name.to_string_lossy();
        // SAFETY: `name` is a C string.
        if unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) } != self.storage.cast() {
            return Err(format!(
                "this program does not export {shown}, so no Python can work with it; \
                 link it without a version script or --exclude-libs"
            ));
        }
        // Only a lookup in the whole process finds our own variable.
        if original == self.storage.cast() {
            return Err(
                "it was linked or preloaded, and python-capi-pyo3 must be the one to load Python"
                    .into(),
            );
        }
        if shown.ends_with("Flag") || shown == "Py_UTF8Mode" {
            // SAFETY: each of these is an `int`, and Python, which has not run, is not writing it.
            if unsafe { self.storage.cast::<c_int>().read() } != 0 {
                return Err(format!(
                    "this program sets {shown}, which Python would ignore; \
                     give the option to `run_with`, or set its PYTHON* variable"
                ));
            }
        }
        match size_of_symbol(original) {
            Some(size) if (1..=self.capacity).contains(&size) => Ok(size),
            _ => Err(format!(
                "its {shown} does not fit the {} bytes that this program has for it",
                self.capacity
            )),
        }
    }
}

impl Copies {
    /// The variables point to one another: every type to `PyType_Type`, for one. The loader has led
    /// those pointers to our storage, unless the library bypasses it.
    fn point_to_an_original(&self) -> bool {
        let originals = self.0.iter().map(|&(original, _)| original);
        let addresses: HashSet<_> = originals
            .clone()
            .map(|it| it.addr().to_ne_bytes())
            .collect();
        originals
            // SAFETY: the library is open, and nothing writes to it yet.
            .flat_map(|original| unsafe { &*original }.as_chunks().0)
            .any(|word| addresses.contains(word))
    }

    /// # Safety
    /// The library is still open and has not run, and no copy was made before.
    pub unsafe fn make(self) {
        for (original, storage) in self.0 {
            // SAFETY: the library is open and has not run, so nothing else uses either. `check`
            // compared their sizes.
            let (original, storage) = unsafe {
                (
                    &*original,
                    slice::from_raw_parts_mut(storage, original.len()),
                )
            };
            // A variable that the program has already set, such as `PyOS_InputHook`, keeps its value.
            if storage.iter().all(|&byte| byte == 0) {
                storage.copy_from_slice(original);
            }
        }
    }
}

/// The size that its library records for the symbol at `address`.
fn size_of_symbol(address: *const c_void) -> Option<usize> {
    const RTLD_DL_SYMENT: c_int = 1;
    let (mut info, mut symbol) = (MaybeUninit::uninit(), ptr::null_mut());
    // SAFETY: with this flag, the function writes null or a pointer into the library's symbol table.
    let symbol = unsafe {
        libc::dladdr1(address, info.as_mut_ptr(), &mut symbol, RTLD_DL_SYMENT);
        symbol.cast::<libc::Elf64_Sym>().as_ref()?
    };
    symbol.st_size.try_into().ok()
}
