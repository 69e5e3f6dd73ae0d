//! The extension module `tally._native`.

use std::collections::HashMap;

use python_capi::{Object, Result};

python_capi::extension!(_native, init);

fn init(module: &Object<'_>) -> Result<()> {
    module.add::<Tally>()?;
    module.add::<words>()?;
    // `hatch_build.py` calls this to write `_native.pyi`.
    let stub = module.py().function("_stub");
    stub.add_to(module, |_py, (module,): (Object<'_>,)| {
        python_capi::stub(&module)
    })
}

/// Splits a text into its words, in lower case.
#[python_capi::function]
fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

struct Tally {
    counts: HashMap<String, u64>,
}

/// Counts how often each word occurs.
#[python_capi::class]
impl Tally {
    #[python(new)]
    fn new() -> Self {
        Self {
            counts: HashMap::new(),
        }
    }

    /// Counts the words of a text.
    fn add(&mut self, text: &str) {
        for word in words(text) {
            *self.counts.entry(word).or_default() += 1;
        }
    }

    fn __getitem__(&self, word: &str) -> u64 {
        self.counts.get(word).copied().unwrap_or(0)
    }

    fn __len__(&self) -> usize {
        self.counts.len()
    }
}
