//! Makes the Rust blocks of the README and the manual run as doctests.

macro_rules! pages {
    ($($name:ident $path:literal)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme "README.md"
    adding_a_symbol "docs/adding-a-symbol.md"
    buffers "docs/buffers.md"
    catalog "docs/catalog.md"
    choosing_python "docs/choosing-python.md"
    classes "docs/classes.md"
    coming_from_pyo3 "docs/coming-from-pyo3.md"
    extensions "docs/extensions.md"
    frames "docs/frames.md"
    getting_started "docs/getting-started.md"
    manifest "docs/manifest.md"
    native_functions "docs/native-functions.md"
    objects "docs/objects.md"
    patching "docs/patching.md"
    threads "docs/threads.md"
}
