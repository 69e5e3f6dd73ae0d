//! The manual, one page a topic. [`getting_started`] is the first.

// Each page's Rust blocks run as doctests.
macro_rules! pages {
    ($($name:ident $path:literal $({ $($children:tt)* })?)*) => {$(
        #[doc = python_capi_macros::manual_page!($path)]
        pub mod $name {
            // So that cargo notices when the page changes.
            const _: &str = include_str!(concat!("../../", $path));
            $(pages! { $($children)* })?
        }
    )*};
}

pages! {
    adding_a_symbol "docs/adding-a-symbol.md"
    arrow "docs/arrow.md"
    r#async "docs/async.md"
    buffers "docs/buffers.md"
    callbacks "docs/callbacks.md"
    catalog "docs/catalog.md"
    checking "docs/checking.md"
    choosing_python "docs/choosing-python.md"
    classes "docs/classes.md"
    coming_from_pyo3 "docs/coming-from-pyo3.md"
    contributing "docs/contributing.md" {
        architecture "docs/contributing/architecture.md"
        benchmarks "docs/contributing/benchmarks.md"
        catalog "docs/contributing/catalog.md"
        testing "docs/contributing/testing.md"
    }
    derives "docs/derives.md"
    enums "docs/enums.md"
    extensions "docs/extensions.md"
    frames "docs/frames.md"
    getting_started "docs/getting-started.md"
    inheritance "docs/inheritance.md"
    logging "docs/logging.md"
    manifest "docs/manifest.md"
    native_functions "docs/native-functions.md"
    objects "docs/objects.md"
    packages "docs/packages.md"
    patching "docs/patching.md"
    performance "docs/performance.md"
    platforms "docs/platforms.md"
    safety "docs/safety.md"
    shipping "docs/shipping.md"
    special_methods "docs/special-methods.md"
    static_python "docs/static-python.md"
    stubs "docs/stubs.md"
    threads "docs/threads.md"
    values "docs/values.md"
    workers "docs/workers.md"
}

// Its code needs PyO3, so `pyo3/tests/scenarios` runs it.
#[cfg(not(doctest))]
pages! { pyo3_programs "docs/pyo3-programs.md" }

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}
