//! The extension module `tally._native`.

use std::cmp::Reverse;
use std::collections::HashMap;

use python_capi::{Exception, Object, Result};

python_capi::extension!(_native, init);

fn init(module: &Object<'_>) -> Result<()> {
    module.add::<Tally>()?;
    module.add::<LimitedTally>()?;
    module.add::<TooManyWords>()?;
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
#[python_capi::class(subclass)]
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

    // Pickling gives these to the constructor, so an instance can go to another process.
    fn __getnewargs__(&self) -> (&Counts,) {
        (&self.counts,)
    }
}

struct LimitedTally {
    limit: usize,
}

/// A tally that refuses a text with too many words.
#[python_capi::class(extends = Tally, frozen, get(limit))]
impl LimitedTally {
    #[python(new)]
    fn new(limit: usize, #[python(default = None)] counts: Option<Counts>) -> (Self, Tally) {
        (Self { limit }, Tally::new(counts))
    }

    /// Counts the words of a text, or raises `TooManyWords`.
    fn add(&self, #[python(this)] tally: &mut Tally, text: &str) -> Result<()> {
        let (count, limit) = (words(text).len(), self.limit);
        if count > limit {
            return Err(TooManyWords { count, limit }.into());
        }
        tally.add(text);
        Ok(())
    }

    fn __getnewargs__<'a>(&self, #[python(this)] tally: &'a Tally) -> (usize, &'a Counts) {
        (self.limit, &tally.counts)
    }
}

struct TooManyWords {
    count: usize,
    limit: usize,
}

/// A text was longer than a tally allows.
#[python_capi::class(extends = Exception::ValueError, frozen, get(count, limit))]
impl TooManyWords {
    #[python(new)]
    fn new(count: usize, limit: usize) -> Self {
        Self { count, limit }
    }

    fn __str__(&self) -> String {
        format!("the text has {} words, and the limit is {}", self.count, self.limit)
    }

    fn __getnewargs__(&self) -> (usize, usize) {
        (self.count, self.limit)
    }
}
