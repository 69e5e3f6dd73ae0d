//! The `udf` example, run as its users would.

use std::fmt::Write;
use std::process::Command;

use crate::support::{self, Output};

const DOUBLE: &str = "def row(x): return 2 * x";

fn udf(plugin: &str, data: impl AsRef<[u8]>, options: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("plugin.py"), plugin).unwrap();
    std::fs::write(folder.path().join("beside.py"), "FACTOR = 3").unwrap();
    std::fs::write(folder.path().join("data.csv"), data).unwrap();
    let mut command = Command::new(support::example("udf"));
    support::run(
        command
            .current_dir(&folder)
            .args(["plugin.py", "data.csv"])
            .args(options),
    )
}

#[track_caller]
fn assert_says(output: &Output, parts: &[&str]) {
    for part in parts {
        assert!(output.stderr.contains(part), "no {part:?} in {output}");
    }
}

#[test]
fn runs_the_samples() {
    let output = support::run(&mut Command::new(support::example("udf"))).success();
    assert_says(
        &output,
        &[
            "sample.csv, line 5 failed:\nTraceback (most recent call last):",
            "ValueError: cannot sell -1 of an item",
            "6 rows, 1 failed, through Python on 4 thread(s)",
            "counted discounts: 1",
        ],
    );
    if support::python().has("numpy") {
        let expected = "item,price,quantity,row,batch\n\
            lamp,24.5,2,49.0,2.0\n\
            \"desk, oak\",310,1,310.0,3.0\n\
            pencil,0.35,120,35.7,123.0\n\
            returned chair,89.9,-1,,122.0\n\
            shelf,,3,,125.0\n\
            café table,1250.75,4,5003.0,129.0\n";
        assert_eq!(output.stdout, expected);
    }
}

#[test]
fn many_rows_keep_their_order_on_several_threads() {
    let plugin = "
import beside, host, sys, threading
seen, together = threading.local(), threading.Barrier(4, timeout=60)
def row(x, unused=0):
    if not hasattr(seen, 'mark'):
        seen.mark = together.wait()
        host.count('threads')
        print('chatter')
    if x % 100 == 99:
        sys.exit('bad row')
    return beside.FACTOR * x
";
    let (mut data, mut expected) = ("x\n".to_owned(), "x,row\n".to_owned());
    for x in 0..10_000 {
        let result = if x % 100 == 99 {
            String::new()
        } else {
            format!("{}.0", 3 * x)
        };
        writeln!(data, "{x}").unwrap();
        writeln!(expected, "{x},{result}").unwrap();
    }
    let output = udf(plugin, data, &[]).success();
    assert!(output.stdout == expected, "{output}");
    assert_says(
        &output,
        &[
            "line 101 failed",
            "and 90 more failures",
            "counted threads: 4",
            "chatter",
        ],
    );
    assert_eq!(output.stderr.matches("SystemExit: bad row").count(), 10);
}

#[test]
fn batch_gets_the_hosts_memory_and_is_checked() {
    if !support::python().has("numpy") {
        return support::skip("it needs numpy");
    }
    let plugin = "
import numpy
def batch(a, b):
    assert a.ctypes.data == b.ctypes.data and not a.flags.writeable and not a.flags.owndata
    return numpy.ma.masked_equal(a.astype(int), 2)[::-1]
";
    let output = udf(plugin, "x\n1\n2\n3\n", &["--columns", "x,x"]).success();
    assert_eq!(output.stdout, "x,batch\n1,3.0\n2,\n3,1.0\n");

    let output = udf(
        &format!("{DOUBLE}\ndef batch(x): return x[1:]"),
        "x\n1\n2\n",
        &[],
    );
    assert_eq!(
        (output.status.code(), &*output.stdout),
        (Some(1), "x,row\n1,2.0\n2,4.0\n")
    );
    assert_says(
        &output,
        &["batch failed", "shape [2], got one of shape [1]"],
    );
}

#[test]
#[cfg(feature = "arrow")]
fn arrow_batches_have_the_same_addresses_on_both_sides() {
    if !support::python().has("polars") {
        return support::skip("it needs polars and pyarrow");
    }
    let plugin = "
import polars, pyarrow
def arrow(batch):
    address = lambda column: hex(column.buffers()[1].address)
    frame = polars.DataFrame(batch)
    result = frame['x'] * frame['y']
    print('pyarrow: sent x at', address(pyarrow.record_batch(batch)['x']))
    print('polars: sent y at', address(frame['y'].to_arrow()))
    print('polars: got the result at', address(result.to_arrow()))
    return result
";
    let output = udf(
        plugin,
        "x,y\n2,3\n,4\n",
        &["--columns", "x,y", "--addresses"],
    )
    .success();
    assert_eq!(output.stdout, "x,y,arrow\n2,3,6.0\n,4,\n");
    let (rusts, pythons): (Vec<_>, Vec<_>) = (output.stderr.lines())
        .filter_map(|line| line.split_once(": "))
        .partition(|(side, _)| *side == "arrow");
    assert_eq!(rusts.len(), 3, "{output}");
    assert!(
        rusts
            .iter()
            .map(|it| it.1)
            .eq(pythons.iter().map(|it| it.1)),
        "{output}"
    );

    let plugin = "import pyarrow\ndef arrow(batch): return pyarrow.record_batch(batch)['x'][1:]";
    let output = udf(plugin, "x\n1\n2\n", &["--columns", "x"]);
    assert_says(
        &output,
        &["arrow failed", "1 number(s) for a batch of 2 row(s)"],
    );
}

#[test]
fn a_ctypes_function_runs_natively() {
    let plugin =
        "import ctypes\nrow = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(lambda x: -x)";
    let output = udf(plugin, "x\n1\n", &["--columns", "x"]).success();
    assert_eq!(output.stdout, "x,row\n1,-1.0\n");
    assert_says(&output, &["natively"]);
}

#[test]
fn a_numba_function_runs_natively_and_its_failures_are_seen() {
    if !support::python().has("numba") {
        return support::skip("it needs numba");
    }
    let plugin = "import numba\n@numba.njit\ndef row(a, b): return a / b";
    let output = udf(plugin, "a,b\n1,2\n1,0\n0,1\n", &[]).success();
    assert_eq!(output.stdout, "a,b,row\n1,2,0.5\n1,0,\n0,1,0.0\n");
    assert_says(
        &output,
        &["line 3 failed", "ZeroDivisionError", "1 failed, natively"],
    );
}

mod once {
    use super::{DOUBLE, assert_says, udf};

    #[test]
    fn reads_files_as_people_save_them() {
        for (data, expected) in [
            ("\u{feff}x,n\r\n1.5,a\r\n", "x,n,row\n1.5,a,3.0\n"),
            (
                "Report\n\nn; X \na,b; 1e3\n;\n",
                "n; X ;row\na,b; 1e3;2000.0\n",
            ),
            (
                "x\tn\r1\t\"a\nb\"\r2\t5\" pipe",
                "x\tn\trow\n1\t\"a\nb\"\t2.0\n2\t\"5\"\" pipe\"\t4.0\n",
            ),
            ("x\n", "x,row\n"),
        ] {
            assert_eq!(udf(DOUBLE, data, &[]).success().stdout, expected);
        }
    }

    #[test]
    fn names_the_fault_in_what_it_cannot_use() {
        for (plugin, data, message) in [
            (
                DOUBLE,
                "x;n\r\n\r\n1,5;a\r\n",
                "data.csv, line 3: x is \"1,5\"; write a number like",
            ),
            (
                DOUBLE,
                "x,n\n1,5,a\n",
                "line 2: the header has 2 cells, and this row has 3",
            ),
            (
                DOUBLE,
                "x,n\n1,\"a\n2,b\n",
                "line 2: a quote is never closed",
            ),
            (DOUBLE, "a,b\n1,2\n", "no column \"x\" among [\"a\", \"b\"]"),
            (DOUBLE, "x,X\n1,2\n", "several columns are called \"x\""),
            (DOUBLE, "x\0\n\0", "save it as CSV in UTF-8"),
            (DOUBLE, "", "data.csv is empty"),
            ("def row(x) return x", "x\n", "SyntaxError"),
            ("raise SystemExit", "x\n", "cannot load plugin.py"),
            ("def f(x): pass", "x\n", "neither `row` nor `batch`"),
            ("row = 5", "x\n", "cannot tell which columns `row` takes"),
            (
                "def row(a, b, c, d, e): pass",
                "a,b,c,d,e\n",
                "it takes 5 columns",
            ),
        ] {
            let output = udf(plugin, data, &[]);
            assert_eq!(
                (output.status.code(), &*output.stdout),
                (Some(2), ""),
                "{output}"
            );
            assert_says(&output, &[message]);
        }
        assert_says(&udf(DOUBLE, "x\n", &["--threads", "0"]), &["from 1 to 256"]);
    }
}
