//! Uses an extension that was built with PyO3, as it comes from PyPI, in a Python that this crate loaded.
//!
//! ```sh
//! python3 -m venv target/nh3 && target/nh3/bin/pip install nh3
//! PYTHON_CAPI_PYTHON=target/nh3 cargo run --example pyo3_wheel
//! ```
//!
//! nh3 is an HTML sanitiser in one abi3 file. It detaches while it cleans, and attaches again to
//! ask a callback about each attribute. Here the callback is Rust, so the two libraries take turns
//! on one stack.

use std::process::ExitCode;

use python_capi::{Error, Handle, Python, Result};

python_capi::allow_static_python!();

const PAGES: [&str; 2] = [
    "<img src='http://example.org/cat.png' onerror='steal()'>",
    "<b>bold<script>steal()</script></b><img src='ftp://example.org/dog.png' alt='A dog'>",
];

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let filter = Python::attach(|py| {
        // Rust calls PyO3.
        let nh3 = py.import("nh3")?;
        println!("plain: {}", nh3.call_method("clean", (PAGES[0],))?);
        if let Err(error) = nh3.call_method("clean", (42,)) {
            println!("refused: {error}");
        }

        // PyO3 calls Rust.
        let filter = py.function("only_https").build(
            |_py, (_tag, attribute, value): (String, String, String)| {
                Ok(match value.split_once("://") {
                    Some(("http" | "https", rest)) => Some(format!("https://{rest}")),
                    _ => (attribute != "src").then_some(value),
                })
            },
        )?;
        Ok(filter.unbind())
    })?;
    println!("filtered: {}", clean(PAGES[0], &filter)?);

    // Both happen on threads that neither Python nor PyO3 has seen.
    let filter = &filter;
    std::thread::scope(|scope| {
        for worker in PAGES.map(|page| scope.spawn(move || clean(page, filter))) {
            let page = worker
                .join()
                .map_err(|_| Error::other("a worker panicked"))?;
            println!("on a thread: {}", page?);
        }
        Ok(())
    })
}

fn clean(page: &str, filter: &Handle) -> Result<String> {
    Python::attach(|py| {
        let options = [("attribute_filter", filter.bind(py))];
        let nh3 = py.import("nh3")?;
        nh3.call_method_with("clean", (page,), options)?.extract()
    })
}
