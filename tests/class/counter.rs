//! The class that most tests use.

use python_capi::{Handle, Object, Python, Ref, RefMut, Result};

#[derive(Debug)]
pub struct Counter {
    pub total: i64,
    listener: Option<Handle>,
}

/// Counts things.
///
///     Indented.
#[python_capi::class(traverse(listener), subclass, module = "sample")]
impl Counter {
    const LIMIT: i64 = 100;
    #[python(name = "ZERO")]
    const NOTHING: Self = Self {
        total: 0,
        listener: None,
    };

    #[python(new)]
    pub fn new(#[python(default = 0)] start: i64) -> Self {
        Self {
            total: start,
            listener: None,
        }
    }

    /// Adds, and gives the new total.
    pub fn add(&mut self, by: i64) -> Result<i64> {
        self.total += by;
        Ok(self.total)
    }

    fn merge(&mut self, other: Ref<'_, Counter>) {
        self.total += other.total;
    }

    fn drain(&mut self, other: &mut Self) -> &mut Self {
        self.total += std::mem::take(&mut other.total);
        self
    }

    fn larger<'a>(&'a self, other: &'a Self) -> Result<&'a Self> {
        Ok(if other.total > self.total {
            other
        } else {
            self
        })
    }

    fn swap(mut first: RefMut<'_, Self>, mut second: RefMut<'_, Self>) {
        std::mem::swap(&mut first.total, &mut second.total);
    }

    fn listen(&mut self, listener: Handle) {
        self.listener = Some(listener);
    }

    fn notify<'py>(
        &self,
        py: Python<'py>,
        #[python(this)] this: Object<'py>,
    ) -> Result<Option<Object<'py>>> {
        self.listener
            .as_ref()
            .map(|listener| listener.bind(py).call((this,)))
            .transpose()
    }

    fn visit(&self, callback: Object<'_>) -> Result<()> {
        callback.call(()).map(drop)
    }

    /// Adds one in two steps, between which other threads and `callback` run.
    fn change(&mut self, py: Python<'_>, callback: Object<'_>) -> Result<()> {
        let before = self.total;
        py.detach(std::thread::yield_now);
        callback.call(())?;
        self.total = before + 1;
        Ok(())
    }

    fn copy(&self) -> Self {
        Self::new(self.total)
    }

    #[python(classmethod)]
    fn parse<'py>(class: &Object<'py>, text: &str) -> Result<Object<'py>> {
        class.call((text.len(),))
    }

    #[python(name = "lambda_")]
    fn explode(&mut self) {
        panic!("on purpose");
    }

    #[cfg(any())]
    fn absent(&self, missing: Missing) {}

    /// The sum so far.
    #[python(get)]
    fn total(&self) -> i64 {
        self.total
    }

    #[python(set)]
    fn set_total(&mut self, total: i64) {
        self.total = total;
    }

    #[python(get)]
    fn get_is_empty(&self) -> bool {
        self.total == 0
    }
}
