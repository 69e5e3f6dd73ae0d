//! A class whose instances threads share, tie into cycles and drop.

use std::sync::Arc;

use python_capi::{Handle, Object, Python, Result};

pub struct Account {
    /// Each deposit adds to both, so they differ only inside an exclusive borrow.
    sides: [u32; 2],
    link: Option<Handle>,
    census: Arc<[u8]>,
}

impl Account {
    pub fn new(census: Arc<[u8]>) -> Self {
        Self {
            sides: [0; 2],
            link: None,
            census,
        }
    }
}

#[python_capi::class(traverse(link))]
impl Account {
    fn deposit(&mut self, py: Python<'_>, callback: Object<'_>) -> Result<()> {
        let amount: u32 = callback.call((1,))?.extract()?;
        self.sides[0] += amount;
        py.detach(std::thread::yield_now);
        self.sides[1] += amount;
        Ok(())
    }

    fn link(&mut self, link: Handle) {
        self.link = Some(link);
    }

    #[python(get)]
    fn is_balanced(&self) -> bool {
        self.sides[0] == self.sides[1]
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        assert!(self.is_balanced() && self.census.len() == 3);
    }
}
