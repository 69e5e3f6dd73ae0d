use python_capi::{Object, Python};

struct Client;

#[python_capi::class]
impl Client {
    #[python(new)]
    async fn new() -> Self {
        Self
    }

    async fn __len__(&self) -> usize {
        0
    }

    async fn send(&self, _py: Python<'_>, _message: &Object<'_>) {}
}

fn main() {}
