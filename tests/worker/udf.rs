//! The `udf` example with `--workers`.

use std::process::Command;

use crate::setup::*;
use crate::support::Output;

fn udf(plugin: &str, data: &str, options: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("plugin.py"), plugin).unwrap();
    std::fs::write(folder.path().join("data.csv"), data).unwrap();
    let mut command = Command::new(support::example("udf"));
    command.current_dir(&folder).args(["plugin.py", "data.csv"]);
    let mut output = support::run(command.args(options));
    let name = folder.path().file_name().unwrap().to_str().unwrap();
    output.stderr = output.stderr.replace(name, "folder");
    output
}

/// Runs it with and without workers. Only the end of the line that gives the time may differ.
#[track_caller]
fn assert_same(udf: impl Fn(&[&str]) -> Output) -> Output {
    let outputs = [udf(&[]), udf(&["--workers", "2", "--timeout", "600"])];
    let [alone, pooled] = outputs.each_ref().map(|output| {
        let lines = output
            .stderr
            .lines()
            .map(|line| match line.starts_with("row: ") {
                true => line.split(" on ").next().unwrap(),
                false => line,
            });
        (output.status, &output.stdout, Vec::from_iter(lines))
    });
    assert!(alone == pooled, "{}\n{}", outputs[0], outputs[1]);
    let [_, pooled] = outputs;
    pooled
}

#[test]
fn the_samples_give_the_same_output() {
    let output =
        assert_same(|options| support::run(Command::new(support::example("udf")).args(options)));
    let parts = ["on 2 worker(s)", "cannot sell -1", "counted discounts: 1"];
    assert_contains(&output.success().stderr, &parts);
}

#[test]
#[cfg(feature = "arrow")]
fn arrow_batches_are_the_same() {
    let plugin = "
def arrow(batch):
    import pyarrow
    return pyarrow.record_batch(batch)['x']
";
    if !support::python().has("pyarrow") {
        return support::skip("it needs pyarrow");
    }
    let with = |options: &[&str]| {
        udf(
            plugin,
            "x,y\n1,a\n,b\n",
            &[options, &["--columns", "x"]].concat(),
        )
    };
    assert_eq!(
        assert_same(with).success().stdout,
        "x,y,arrow\n1,a,1.0\n,b,\n"
    );
}

mod once {
    use super::*;

    #[test]
    fn failures_and_counts_are_the_same() {
        let plugin = "
import host
host.count('loads')
def row(x):
    host.count('rows')
    return 1 / (x % 20)
def batch(x):
    return x[1:]
";
        let data = String::from_iter((0..500).map(|x| format!("{x}\n")));
        let output = assert_same(|options| udf(plugin, &format!("x\n{data}"), options));
        assert_contains(
            &output.stderr,
            &["15 more failures", "loads: 1\n", "rows: 500\n"],
        );
    }

    #[test]
    fn a_crash_and_a_hang_each_cost_one_row() {
        let plugin = "
import faulthandler, time
def row(x):
    if x == 2:
        faulthandler._sigsegv()
    while x == 4:
        try: time.sleep(600)
        except: pass
    return 10 * x
";
        let options = ["--workers", "2", "--timeout", "8"];
        let output = udf(plugin, "x\n1\n2\n3\n4\n5\n", &options).success();
        assert_eq!(output.stdout, "x,row\n1,10.0\n2,\n3,30.0\n4,\n5,50.0\n");
        let parts = [
            "data.csv, line 3 failed:\nthe worker ended with ",
            "plugin.py\", line 5 in row",
            "data.csv, line 5 failed:\nthe worker was killed during the job \"row\", at its time limit of 8s",
            "5 rows, 2 failed",
        ];
        assert_contains(&output.stderr, &parts);
    }

    #[test]
    fn rows_that_were_done_are_kept_when_no_worker_can_start() {
        let plugin = "
import os
assert not os.path.exists('broken')
def row(x):
    if x == 2:
        open('broken', 'w').close(), os._exit(1)
    return 10 * x
";
        let options = ["--workers", "1", "--timeout", "600"];
        let output = udf(plugin, "x\n1\n2\n3\n", &options).success();
        assert_eq!(output.stdout, "x,row\n1,10.0\n2,\n3,\n");
        assert_contains(
            &output.stderr,
            &["line 4 failed:\na worker could not start"],
        );
    }

    #[test]
    fn names_the_fault_in_what_it_cannot_use() {
        for (options, message) in [
            (&["--workers", "2"][..], "SyntaxError"),
            (&["--workers", "0"], "from 1 to 256"),
            (&["--workers", "1", "--threads", "1"], "not both"),
            (&["--workers", "1", "--timeout", "-1"], "needs seconds"),
            (&["--timeout", "1"], "needs --workers"),
        ] {
            let output = udf("def row(x) return x", "x\n", options);
            assert_eq!(output.status.code(), Some(2), "{output}");
            assert_contains(&output.stderr, &[message]);
        }
    }
}
