//! The extension module `tally._native`.

use std::cmp::Reverse;
use std::collections::HashMap;

use python_capi::{Exception, Object, Python, Result};

python_capi::extension!(_native, init);

fn init(module: &Object<'_>) -> Result<()> {
    module.add::<Tally>()?;
    module.add::<words>()?;
    // The build calls this to write `_native.pyi`: see `stub` in pyproject.toml.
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

type Counts = HashMap<String, u64>;

struct Tally {
    counts: Counts,
}

/// Counts how often each word occurs.
#[python_capi::class]
impl Tally {
    #[python(new)]
    fn new(#[python(default = None)] counts: Option<Counts>) -> Self {
        Self {
            counts: counts.unwrap_or_default(),
        }
    }

    /// Counts the words of a text.
    fn add(&mut self, text: &str) {
        for word in words(text) {
            *self.counts.entry(word).or_default() += 1;
        }
    }

    /// The word that occurs most often. Of several, the first in the alphabet.
    fn most_common(&self) -> Result<String> {
        let words = self.counts.iter();
        match words.min_by_key(|&(word, count)| (Reverse(count), word)) {
            Some((word, _)) => Ok(word.clone()),
            None => Err(Exception::ValueError.error("no word has been counted")),
        }
    }

    fn __getitem__(&self, word: &str) -> u64 {
        self.counts.get(word).copied().unwrap_or(0)
    }

    fn __len__(&self) -> usize {
        self.counts.len()
    }

    // Pickling calls this, so an instance can go to another process.
    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Object<'py>, (Counts,))> {
        Ok((py.class::<Self>()?, (self.counts.clone(),)))
    }
}
