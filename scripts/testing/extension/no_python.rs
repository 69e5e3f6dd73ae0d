//! Prints what `attach` says in a process that has no Python.

fn main() {
    let error = python_capi::Python::attach(|_| Ok(())).unwrap_err();
    println!("{:?}: {error}", error.kind());
}
