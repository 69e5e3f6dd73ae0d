//! The loop that both Rust contestants share. `c/operations.c` has its twin.
//!
//! A program takes `NAME=COUNT` arguments, and prints the nanoseconds that each took in all.

use std::fmt::Debug;
use std::hint::black_box;
use std::time::Instant;

pub const SUBJECTS: &str = include_str!("subjects.py");
pub static TEXT: &str = match str::from_utf8(&ALIGNED_TEXT.0) {
    Ok(text) => text,
    Err(_) => panic!("the text is not UTF-8"),
};

/// CPython decodes aligned text in fewer steps, and the linker puts a literal anywhere.
#[repr(align(16))]
struct Aligned([u8; 33]);
static ALIGNED_TEXT: Aligned = Aligned(*b"The quick brown fox jumps over it");

pub fn numbers() -> Vec<i64> {
    (1000..2000).collect()
}

/// Groups of 100 keys, too many for a cache to know them when they come round again.
pub fn key_groups() -> Vec<Vec<String>> {
    let group = |group| Vec::from_iter((0..100).map(|key| format!("user-{}", 100 * group + key)));
    (0..200).map(group).collect()
}

/// Each operation on the command line, with its count.
pub fn requests() -> impl Iterator<Item = (String, u64)> {
    std::env::args().skip(1).map(|argument| {
        let (name, count) = argument.split_once('=').expect("not NAME=COUNT");
        (name.to_owned(), count.parse().expect("not a count"))
    })
}

/// Callgrind closes its books at each call.
#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn bench_mark() {
    black_box("mark");
}

/// Warms up, then times `batch(count)` and returns its result, for the caller to check.
pub fn measure_batch<T, E: Debug>(count: u64, mut batch: impl FnMut(u64) -> Result<T, E>) -> T {
    batch(count.div_ceil(4)).unwrap();
    let start = Instant::now();
    bench_mark();
    let result = batch(count);
    bench_mark();
    println!("{}", start.elapsed().as_nanos());
    result.unwrap()
}

/// Times `count` runs of `operation`, each with the drop of its result, and returns the last.
pub fn measure<T, E: Debug>(count: u64, mut operation: impl FnMut() -> Result<T, E>) -> T {
    measure_batch(count, |count| repeat(count, &mut operation))
}

#[inline(never)]
pub fn repeat<T, E>(mut count: u64, operation: &mut impl FnMut() -> Result<T, E>) -> Result<T, E> {
    loop {
        let result = black_box(operation()?);
        count -= 1;
        if count == 0 {
            return Ok(result);
        }
    }
}

/// Runs `body` on a thread that Python has never seen.
pub fn on_new_thread<T: Send>(body: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(body).join().unwrap())
}
