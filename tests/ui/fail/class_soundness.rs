use std::sync::Arc;

use python_capi::{Handle, Python, Ref, class};

struct NotSync(std::cell::Cell<u8>);

#[class]
impl NotSync {}

struct SharedOwner {
    listener: Arc<Handle>,
}

#[class(traverse(listener))]
impl SharedOwner {}

struct Twice {
    listener: Handle,
}

#[class(traverse(listener, listener, missing))]
impl Twice {}

fn leaves_the_attachment(py: Python<'_>, borrow: Ref<'_, Twice>) {
    py.detach(move || drop(borrow));
}

fn main() {}
