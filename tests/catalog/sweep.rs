//! Calls every safe wrapper with values of right and wrong kinds.

use std::collections::BTreeSet;
use std::time::Duration;
use std::{env, fs};

use python_capi::{CApi, ErrorKind, Python, Result};

use crate::arguments::Values;
use crate::listing::{Parameter, SAFE, Wrapper};
use crate::{references, support};

/// One choice for each parameter.
pub type Case = Vec<usize>;

/// How many combinations a wrapper gets, if it has more, unless `PYTHON_CAPI_SWEEP_CALLS` says.
const COMBINATIONS: usize = 400;
/// How many it gets while none has succeeded.
const PATIENCE: usize = 5000;

/// Runs one case, checks what must hold after any call, and gives the `repr` of the result.
pub fn call(values: &Values<'_>, wrapper: &Wrapper, case: &[usize]) -> Result<String> {
    let mut outcome = Ok(String::new());
    (wrapper.call)(values, case, &mut |result| {
        outcome = result.map(|value| format!("{value:?}"));
        false
    });
    // The raw symbol, since the wrapper is under test too.
    let occurred = CApi::symbols().PyErr_Occurred().get().unwrap();
    // SAFETY: `values` proves that the thread is attached.
    let pending = unsafe { occurred() };
    assert!(
        pending.is_null(),
        "{} left an exception pending",
        wrapper.name
    );
    if outcome.is_ok() {
        undo(values, wrapper);
    }
    values.made.take();
    outcome
}

/// A successful call of these changes the interpreter for good, which would spoil the calls after it.
pub fn undo(values: &Values<'_>, wrapper: &Wrapper) {
    let (py, made) = (values.py(), values.made.borrow());
    match (wrapper.name, made.last()) {
        ("PyCodec_Register", Some((_, search))) => _ = CApi::PyCodec_Unregister(py, search),
        ("PyContext_Enter", Some((_, context))) => CApi::PyContext_Exit(py, context).unwrap(),
        ("Py_ReprEnter", Some((_, object))) => CApi::Py_ReprLeave(py, object).unwrap(),
        ("PyGC_Disable", _) => _ = CApi::PyGC_Enable(py).unwrap(),
        ("PyImport_SetLazyImportsMode", _) => CApi::PyImport_SetLazyImportsMode(py, 0).unwrap(),
        ("PyImport_SetLazyImportsFilter", _) => {
            CApi::PyImport_SetLazyImportsFilter(py, None).unwrap()
        }
        _ => {}
    }
}

/// A huge power takes for ever, as in Python, and old versions count lines past the end of a file.
fn is_too_slow(function: &str, parameter: &str, label: &str) -> bool {
    parameter == "exponent" && label.starts_with("huge")
        || function.starts_with("PyErr_ProgramText") && label == i32::MAX.to_string()
}

/// The calls of one wrapper.
pub struct Sweep<'a, 'py> {
    values: &'a Values<'py>,
    wrapper: &'a Wrapper,
    pub parameters: Vec<Parameter>,
    trace: bool,
    succeeded: BTreeSet<Case>,
    failed: BTreeSet<Case>,
}

impl<'a, 'py> Sweep<'a, 'py> {
    pub fn new(values: &'a Values<'py>, wrapper: &'a Wrapper) -> Self {
        let mut parameters = (wrapper.parameters)(values);
        for (name, labels) in &mut parameters {
            labels
                .iter_mut()
                .filter(|label| is_too_slow(wrapper.name, name, label))
                .for_each(String::clear);
        }
        let trace = env::var_os("PYTHON_CAPI_SWEEP_ONLY").is_some();
        Self {
            values,
            wrapper,
            parameters,
            trace,
            succeeded: BTreeSet::new(),
            failed: BTreeSet::new(),
        }
    }

    fn choices(&self, parameter: usize) -> Vec<usize> {
        let labels = &self.parameters[parameter].1;
        (0..labels.len())
            .filter(|choice| !labels[*choice].is_empty())
            .collect()
    }

    pub fn attempt(&mut self, case: &[usize]) -> Result<String> {
        if self.trace {
            println!("{}", self.show(case));
        }
        let outcome = call(self.values, self.wrapper, case);
        if outcome.is_ok() {
            &mut self.succeeded
        } else {
            &mut self.failed
        }
        .insert(case.to_vec());
        outcome
    }

    /// Gives each parameter every value, and returns the ones that the wrapper lets through to C.
    /// Guards run in order, so each is reached once the earlier parameters have been satisfied.
    /// `None` if no value fits some parameter.
    pub fn admitted(&mut self) -> Option<Vec<Vec<usize>>> {
        let mut case = vec![0; self.parameters.len()];
        let mut admitted = Vec::new();
        for parameter in 0..case.len() {
            let refusal = format!("`{}` must be", self.parameters[parameter].0);
            let mut choices = self.choices(parameter);
            choices.retain(|choice| {
                case[parameter] = *choice;
                !self
                    .attempt(&case)
                    .is_err_and(|error| error.to_string().contains(&refusal))
            });
            case[parameter] = *choices.first()?;
            admitted.push(choices);
        }
        Some(admitted)
    }

    /// The cases that have been tried.
    pub fn cases(&self) -> Vec<Case> {
        self.succeeded.union(&self.failed).cloned().collect()
    }

    /// The call, with the labels of its arguments.
    pub fn show(&self, case: &[usize]) -> String {
        let choices = self.parameters.iter().zip(case);
        let labels = Vec::from_iter(choices.map(|((_, labels), choice)| labels[*choice].as_str()));
        format!("{}({})", self.wrapper.name, labels.join(", "))
    }

    pub fn run(&mut self) {
        let limit =
            env::var("PYTHON_CAPI_SWEEP_CALLS").map_or(COMBINATIONS, |text| text.parse().unwrap());
        let admitted = self.admitted().expect("no value fits a parameter");
        let mut random = fastrand::Rng::with_seed(7);
        let all: usize = admitted.iter().map(Vec::len).product();
        for turn in 0..if all <= limit {
            all
        } else {
            limit.max(PATIENCE)
        } {
            if turn >= limit && !self.succeeded.is_empty() {
                break;
            }
            let mut rest = if all <= limit {
                turn
            } else {
                random.usize(..all)
            };
            let pick = |choices: &Vec<usize>| {
                let choice = choices[rest % choices.len()];
                rest /= choices.len();
                choice
            };
            _ = self.attempt(&Vec::from_iter(admitted.iter().map(pick)));
        }
        if all <= limit {
            return;
        }
        // Operators mostly want operands of one kind, which chance seldom gives.
        for shared in 0..self.values.labels.len() {
            let pick = |choices: &Vec<usize>| {
                if choices.contains(&shared) {
                    shared
                } else {
                    choices[0]
                }
            };
            _ = self.attempt(&Vec::from_iter(admitted.iter().map(pick)));
        }
        // A wrong value gets furthest into C when all the others are right.
        let Some(good) = random.choice(&self.succeeded).cloned() else {
            return;
        };
        for (parameter, choices) in admitted.iter().enumerate() {
            let mut case = good.clone();
            for choice in choices {
                case[parameter] = *choice;
                _ = self.attempt(&case);
            }
        }
    }
}

/// Sweeps the chosen wrappers, and returns the share of them that had a successful call.
fn sweep(py: Python<'_>, chosen: impl Fn(&str) -> bool) -> Result<f64> {
    let values = Values::load(py)?;
    let only = env::var("PYTHON_CAPI_SWEEP_ONLY").ok();
    let mut wrappers = Vec::from_iter(SAFE.iter().filter(|wrapper| chosen(wrapper.name)));
    wrappers.retain(|wrapper| only.as_ref().is_none_or(|only| only == wrapper.name));
    // Before 3.10 this one cannot be undone.
    wrappers.sort_by_key(|wrapper| wrapper.name == "PyCodec_Register");

    let (mut functions, mut calls, mut never, mut drifts) = (0, 0, Vec::new(), Vec::new());
    let function_names = crate::function_names();
    for wrapper in wrappers {
        // If the process dies, the last line names the wrapper.
        println!("{}", wrapper.name);
        let mut sweep = Sweep::new(&values, wrapper);
        let first = sweep.attempt(&vec![0; sweep.parameters.len()]);
        if first.is_err_and(|error| error.kind() == ErrorKind::MissingSymbol) {
            continue;
        }
        sweep.run();
        calls += sweep.succeeded.len() + sweep.failed.len();
        functions += usize::from(function_names.contains(wrapper.name));
        never.extend(sweep.succeeded.is_empty().then_some(wrapper.name));
        let outcomes = [("successful", &sweep.succeeded), ("failing", &sweep.failed)];
        for (kind, cases) in outcomes
            .into_iter()
            .filter(|_| references::can_judge(wrapper.name))
        {
            let drift = references::drift(&values, wrapper, &references::sample(cases))?;
            drifts.extend(
                (drift != 0).then(|| format!("{kind} calls of {}: {drift:+}", wrapper.name)),
            );
        }
    }
    let succeeded = functions - never.len();
    println!(
        "sweep: {calls} distinct calls; {succeeded} of {functions} functions succeeded, \
         and these never: {never:?}"
    );
    assert!(drifts.is_empty(), "the total moved: {drifts:#?}");
    Ok(succeeded as f64 / functions as f64)
}

/// Runs `body` where a crash ends only a child, and freed memory is overwritten.
pub fn in_child(body: impl FnOnce(Python<'_>) -> Result<()>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("verbose"), "one line\n").unwrap();
    let deep = env::var_os("PYTHON_CAPI_SWEEP_CALLS").is_some();
    let fresh = support::fresh()
        .time_limit(Duration::from_secs(if deep { 3600 } else { 240 }))
        .env("PYTHONMALLOC", "debug")
        .current_dir(folder.path());
    let Some(child) = fresh.run(|| Python::attach(body).unwrap()) else {
        return;
    };
    let ending = |text: &str, lines| {
        Vec::from_iter(text.lines().rev().take(lines))
            .into_iter()
            .rev()
            .collect::<Vec<_>>()
            .join("\n")
    };
    let (stdout, stderr) = (ending(&child.stdout, 9), ending(&child.stderr, 25));
    assert!(
        child.status.success(),
        "{}\n{stdout}\n{stderr}\nPYTHON_CAPI_SWEEP_ONLY=NAME sweeps one wrapper and prints each call",
        child.status
    );
    println!(
        "{}",
        child
            .stdout
            .lines()
            .find(|line| line.starts_with("sweep:"))
            .unwrap()
    );
}

#[test]
fn every_safe_wrapper_survives_every_value_and_keeps_count() {
    in_child(|py| {
        assert!(
            sweep(py, |_| true)? >= 0.9,
            "too few wrappers had a successful call"
        );
        Ok(())
    });
}

#[test]
fn so_do_those_that_read_the_running_frame_or_the_handled_exception() {
    extern "C" fn called_from_python() {
        Python::attach(|py| {
            assert!(CApi::PyEval_GetFrame(py)?.is_some());
            sweep(py, |name| {
                name.starts_with("PyEval_Get") || name.starts_with("PyErr_")
            })
        })
        .unwrap();
    }
    in_child(|py| {
        let address = called_from_python as extern "C" fn() as usize;
        Values::load(py)?
            .module
            .call_method("in_a_handler", (address,))
            .map(drop)
    });
}
