//! The stated limits, from both sides, and the cost below them.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::{fs, io};

use python_capi_manifest::Source;

use crate::{messages, parse};

const MANIFEST_LIMIT: usize = 1 << 20;

fn with_signature(signature: &str) -> String {
    format!("[functions.f]\nsignature = '{signature}'")
}

#[test]
fn a_manifest_may_have_1_mib() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut text = "#".repeat(MANIFEST_LIMIT);
    fs::write(&file, &text).unwrap();
    parse(Source::read(file.path()).unwrap().text()).unwrap();

    text.push('#');
    assert_eq!(
        messages(&text),
        ["the manifest is larger than the limit of 1 MiB"]
    );
    fs::write(&file, &text).unwrap();
    let error = Source::read(file.path()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the manifest is larger than the limit of 1 MiB; split it"
    );
}

#[test]
#[cfg(unix)]
fn an_endless_file_is_refused() {
    let error = Source::read("/dev/zero".as_ref()).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::FileTooLarge);
}

#[test]
fn a_file_in_another_encoding_is_refused_with_the_remedy() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let utf16 = "\u{feff}[functions.PyLong_FromLong]"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    fs::write(&file, Vec::from_iter(utf16)).unwrap();
    let error = Source::read(file.path()).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::InvalidData);
    assert!(
        error.to_string().ends_with("save the file as UTF-8"),
        "{error}"
    );
}

#[test]
fn a_signature_may_have_4_kib() {
    let of_length = |length| with_signature(&format!("{:length$}", "fn()"));
    parse(&of_length(4096)).unwrap();
    assert_eq!(
        messages(&of_length(4097)),
        ["this is longer than the limit of 4 KiB"]
    );
}

#[test]
fn a_type_may_be_nested_32_deep() {
    for (open, close) in [("*mut ", ""), ("fn(", ")"), ("Option<fn() -> ", ">")] {
        let nested = |n| with_signature(&format!("fn({}u8{})", open.repeat(n), close.repeat(n)));
        parse(&nested(32)).unwrap();
        assert_eq!(
            messages(&nested(33)),
            ["this type is nested deeper than the limit of 32"]
        );
    }
}

#[test]
fn deeply_nested_toml_is_an_error_and_no_stack_overflow() {
    let n = 100_000;
    for text in [
        format!("a = {}{}", "[".repeat(n), "]".repeat(n)),
        format!("a = {}1{}", "{a = ".repeat(n), "}".repeat(n)),
        format!("{}a = 1", "a.".repeat(n)),
        format!("[{}a]", "a.".repeat(n)),
    ] {
        let first = &messages(&text)[0];
        assert!(first.starts_with("invalid TOML"), "{first}");
    }
}

/// Counts each thread's allocated bytes: a measure of work that, unlike time, is repeatable.
struct Counting;

thread_local!(static ALLOCATED: Cell<usize> = const { Cell::new(0) });

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        // SAFETY: the caller gives a layout whose size is not zero.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller gives a block that `alloc` took from `System` with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn numbered(n: usize, template: &str) -> String {
    (0..n)
        .map(|i| template.replace('#', &i.to_string()))
        .collect()
}

#[test]
fn four_times_the_text_takes_about_four_times_the_memory() {
    let shapes: [fn(usize) -> String; 6] = [
        |n| {
            numbered(
                n,
                "[functions.f#]\nsignature = 'fn(a: c_int)'\nsafe = true\n",
            )
        },
        |n| {
            numbered(
                n,
                "[functions.f#]\nsignature = 'fn(a: f32)'\nsymbol = 'PyLong_FromLong'\n",
            )
        },
        |n| numbered(n, "[functions.PyLong_FromLong#]\n"),
        |n| numbered(n, "[functions.f#]\nsignature = 'int f(void)'\n"),
        |n| {
            format!(
                "[functions.f]\nsignature = 'fn(a: c_int)'\n{}",
                numbered(n, "args.a# = {}\n")
            )
        },
        |n| {
            let user = "[functions.f#]\nsignature = 'fn(a: *mut PyObject)'\nargs.a.is = 'T'\n";
            let doc = "word ".repeat(50 * n);
            format!(
                "[data.T]\ntype = 'PyTypeObject'\ndoc = '{doc}'\n{}",
                numbered(n, user)
            )
        },
    ];
    for shape in shapes {
        let [small, large] = [500, 2000].map(|n| {
            let (text, before) = (shape(n), ALLOCATED.get());
            drop(parse(&text));
            ALLOCATED.get() - before
        });
        assert!(
            large < 5 * small,
            "{small} bytes, then {large}, for:\n{}",
            shape(1)
        );
    }
}

#[test]
fn a_file_full_of_faults_is_refused_cheaply() {
    let filled = |start: &str, unit: &str| {
        let count = (MANIFEST_LIMIT - start.len()) / (unit.len() + 6 * unit.matches('#').count());
        start.to_owned()
            + &if unit.contains('#') {
                numbered(count, unit)
            } else {
                unit.repeat(count)
            }
    };
    let comment = format!("# {}\n", "x".repeat(MANIFEST_LIMIT / 2));
    for text in [
        filled("", "=\n"),
        filled("", "="),
        filled("", "[\n"),
        filled("", "a = 1\n"),
        filled("", "a# = 1\n"),
        filled("", "[functions.f#]\n"),
        filled("a = [", "1,"),
        filled(&comment, "=\n"),
    ] {
        let before = ALLOCATED.get();
        assert!(parse(&text).is_err());
        let allocated = ALLOCATED.get() - before;
        // The parser reserves room for a token a byte, and leaves it untouched in a comment.
        assert!(
            allocated < 200 << 20,
            "{allocated} bytes for {:?}",
            &text[..20]
        );
    }
}

#[test]
fn a_long_manifest_may_name_data_that_comes_at_its_end() {
    let users = numbered(
        3000,
        "[functions.f#]\nsignature = 'fn(a: *mut PyTypeObject)'\nargs.a.is = 'T'\nsafe = true\n",
    );
    let manifest = parse(&format!("{users}[data.T]\ntype = 'PyTypeObject'")).unwrap();
    assert_eq!(manifest.entries.len(), 3001);
}
