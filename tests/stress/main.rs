//! Many things at once, in a seeded order, in one short process after another.
//!
//! `schedule` is what each process does, and `steps` what its threads pick from. This file starts the
//! processes and checks how they end. A seed fixes what each thread does, but not how they interleave.

#[path = "../support/mod.rs"]
mod support;

mod classes;
mod schedule;
mod steps;

use std::collections::BTreeMap;
use std::env;
use std::time::{Duration, Instant, SystemTime};

use schedule::{Plan, STATUS};
use support::Fresh;

python_capi::allow_static_python!();

/// Runs this one seed again and again.
const SEED: &str = "PYTHON_CAPI_STRESS_SEED";
/// Runs new seeds for this long.
const SOAK_SECONDS: &str = "PYTHON_CAPI_STRESS_SECONDS";
/// What a process does in place of the plan's own choice, when it must be the only one.
const NO_FORKS: &str = "PYTHON_CAPI_STRESS_NO_FORKS";
/// The file that a process leaves open.
const LOG: &str = "PYTHON_CAPI_STRESS_LOG";
const WAITING: &str = "python-capi: waiting for Python's threads to end";
/// Enough for each way to end, with and without development mode.
const FIXED_SEEDS: u64 = 10;

fn number(variable: &str) -> Option<u64> {
    Some(env::var(variable).ok()?.parse().expect(variable))
}

/// How often each step was taken.
type Counts = BTreeMap<String, u64>;

/// Runs one seed in `process`. Gives `None` inside that process, or else its counts or its fault.
fn run_seed(process: Fresh, seed: u64) -> Option<Result<Counts, String>> {
    let plan = Plan::new(seed);
    let process = match plan.development_mode {
        true => process.env("PYTHONDEVMODE", "1"),
        false => process.env_remove("PYTHONDEVMODE"),
    };
    let process = process.env(SEED, seed.to_string());
    let log = env::temp_dir().join(format!("python-capi-stress-{}-{seed}", std::process::id()));
    let process = process.env_remove("PYTHONUNBUFFERED").env(LOG, &log);
    let may_fork = cfg!(unix) && support::EMULATOR.is_none() && env::var_os(NO_FORKS).is_none();
    let fault = |what| format!("{SEED}={seed} failed: {plan:?}\n{what}");
    let output = match process.try_run(|| plan.run(may_fork))? {
        Ok(output) => output,
        Err(hang) => return Some(Err(fault(hang))),
    };

    let mut lines = output.stdout.lines();
    let counts = lines.next().unwrap_or("").split_whitespace();
    let counts = counts.filter_map(|pair| {
        let (step, count) = pair.split_once('=')?;
        Some((step.to_owned(), count.parse().ok()?))
    });
    let is_right = output.status.code() == Some(STATUS)
        && lines.eq(["buffered", "Python's callback", "Rust's callback"])
        // On a busy machine, a thread of the last steps can take that long.
        && output.stderr.lines().all(|line| line.starts_with(WAITING))
        && std::fs::read(&log).is_ok_and(|text| {
            text == b"written, freed" || (text == b"written, " && plan.may_strand_globals())
        });
    _ = std::fs::remove_file(&log);
    Some(match is_right {
        true => Ok(counts.collect()),
        false => Err(fault(output.to_string())),
    })
}

#[test]
fn nothing_crashes_hangs_or_is_lost() {
    let soak = number(SOAK_SECONDS).map(Duration::from_secs);
    let first = soak.map_or(0, |_| {
        SystemTime::UNIX_EPOCH.elapsed().unwrap().as_micros() as u64
    });
    let fixed_seeds = support::EMULATOR.map_or(FIXED_SEEDS, |_| FIXED_SEEDS / 2);
    let (start, mut total, mut faults) = (Instant::now(), Counts::new(), Vec::new());
    for index in 0.. {
        if soak.map_or(index == fixed_seeds, |soak| start.elapsed() > soak) {
            break;
        }
        match run_seed(support::fresh(), number(SEED).unwrap_or(first + index)) {
            None => return,
            Some(Ok(counts)) => {
                for (step, count) in counts.into_iter().chain([("processes".to_owned(), 1)]) {
                    *total.entry(step).or_default() += count;
                }
            }
            Some(Err(fault)) => faults.push(fault),
        }
    }
    println!("stress: {total:?}");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[cfg(target_os = "linux")]
mod once {
    use std::process::Command;

    use super::*;

    #[test]
    fn memcheck_finds_no_bad_access() {
        if support::EMULATOR.is_some() {
            return support::skip("valgrind does not run under an emulator");
        }
        let (Some(python), Some(valgrind)) =
            (support::python_named("3.12"), support::tool("valgrind"))
        else {
            return;
        };
        // One that exits beside its threads, and one that finalises.
        for seed in number(SEED).map_or(vec![0, 3], |seed| vec![seed]) {
            // Debian's is a script that looks beside itself.
            let mut memcheck = Command::new(valgrind.canonicalize().unwrap());
            // CPython reads the unset digit of a zero, and multiplies it by 0.
            memcheck.args(["--quiet", "--undef-value-errors=no", "--fair-sched=yes"]);
            let process = support::fresh()
                .under(memcheck)
                .env("PYTHON_CAPI_PYTHON", &python.executable)
                .env("PYTHONMALLOC", "malloc")
                .env(NO_FORKS, "1")
                .time_limit(Duration::from_secs(400));
            match run_seed(process, seed) {
                None => return,
                Some(outcome) => _ = outcome.unwrap_or_else(|fault| panic!("{fault}")),
            }
        }
    }
}
