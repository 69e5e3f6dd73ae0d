//! Calls every safe wrapper in a loop, while a Python thread changes one of its arguments or the
//! interpreter's state.

use std::time::{Duration, Instant};
use std::{env, fs};

use python_capi::{ErrorKind, Object, Python, Result};

use crate::arguments::{Values, load_module};
use crate::listing::{SAFE, Wrapper};
use crate::references::MUTANTS;
use crate::support;
use crate::sweep::{Case, Sweep, undo};

/// How long each wrapper is raced, and three times as long as any one race, unless `PYTHON_CAPI_RACE_MS` says.
const MILLISECONDS: u64 = 30;
/// The same with a GIL, where only the few wrappers that run Python code can meet another thread.
const MILLISECONDS_WITH_A_GIL: u64 = 3;
/// The minor versions that are raced with a GIL.
const RACED_WITH_A_GIL: [u8; 2] = [7, 15];
/// How often the other thread must have run during a race, however busy the machine is.
const FEWEST_ROUNDS: u32 = 2;
/// How many combinations are tried in search of a successful call.
const PATIENCE: usize = 100;
/// Tells a child the positions of the wrapper and of the race that it starts with.
const START: &str = "PYTHON_CAPI_RACE_START";
const STATE: &str = "the interpreter's state";

/// A call, and the label of what changes under it.
struct Race {
    case: Case,
    changed: String,
}

/// A successful call with one parameter fixed, or else any call that reaches C.
fn find_case(sweep: &mut Sweep<'_, '_>, choices: &[Vec<usize>]) -> std::result::Result<Case, Case> {
    let all: usize = choices.iter().map(Vec::len).product();
    let mut random = fastrand::Rng::with_seed(7);
    for turn in 0..all.min(PATIENCE) {
        let mut rest = if all <= PATIENCE || turn == 0 {
            turn
        } else {
            random.usize(..all)
        };
        let case = Vec::from_iter(choices.iter().map(|choices| {
            let choice = choices[rest % choices.len()];
            rest /= choices.len();
            choice
        }));
        if sweep.attempt(&case).is_ok() {
            return Ok(case);
        }
    }
    Err(choices.iter().map(|choices| choices[0]).collect())
}

/// One race for each shared object that each parameter can take, and some against the state.
fn plan(values: &Values<'_>, wrapper: &Wrapper) -> Vec<Race> {
    let mut sweep = Sweep::new(values, wrapper);
    let first = sweep.attempt(&vec![0; sweep.parameters.len()]);
    if first.is_err_and(|error| error.kind() == ErrorKind::MissingSymbol) {
        return Vec::new();
    }
    let Some(mut admitted) = sweep.admitted() else {
        return Vec::new();
    };
    let parameters = sweep.parameters.clone();
    let mut shared = Vec::new();
    for (parameter, ((name, labels), choices)) in parameters.iter().zip(&mut admitted).enumerate() {
        let (own, partners): (Vec<_>, Vec<_>) = choices
            .iter()
            .partition(|choice| labels[**choice].starts_with("shared "));
        shared.extend(own.into_iter().map(|choice| (parameter, choice)));
        if !partners.is_empty() {
            *choices = partners;
        }
        // An empty slice reads nothing.
        if *name == "stop" {
            choices.sort_by_key(|choice| labels[*choice] != "300");
        }
    }

    let (mut succeeding, mut failing) = (Vec::new(), Vec::new());
    for (parameter, choice) in shared {
        let mut choices = admitted.clone();
        choices[parameter] = vec![choice];
        let changed = parameters[parameter].1[choice].clone();
        match find_case(&mut sweep, &choices) {
            Ok(case) => succeeding.push(Race { case, changed }),
            Err(case) => failing.push(Race { case, changed }),
        }
    }
    // Some functions exist to raise.
    let mut races = if succeeding.is_empty() {
        failing
    } else {
        succeeding
    };
    let (Ok(case) | Err(case)) = find_case(&mut sweep, &admitted);
    races.push(Race {
        case,
        changed: STATE.to_owned(),
    });
    races
}

/// Gives the number of calls made.
fn run(
    values: &Values<'_>,
    racer: &Object<'_>,
    wrapper: &Wrapper,
    race: &Race,
    length: Duration,
) -> Result<u64> {
    let (end, mut calls) = (Instant::now() + length, 0);
    let progress = racer.getattr("progress")?;
    values.made.take();
    (wrapper.call)(values, &race.case, &mut |outcome| {
        if let Ok(value) = outcome {
            value.touch();
            undo(values, wrapper);
        }
        if calls == 0 {
            let made = values.made.borrow();
            let target = made
                .iter()
                .find(|(choice, _)| values.labels[*choice] == race.changed);
            let target = target.map(|(_, object)| object);
            racer
                .call_method("follow", (race.changed.as_str(), target))
                .unwrap();
        }
        calls += 1;
        if calls % 16 != 0 {
            return true;
        }
        // Running Python code also lets the other thread stop the world.
        let rounds: u32 = progress.call(()).unwrap().extract().unwrap();
        rounds < FEWEST_ROUNDS || Instant::now() < end
    });
    racer.call_method("rest", ())?;
    Ok(calls)
}

fn position(text: &str) -> (usize, usize) {
    let (wrapper, race) = text.split_once(' ').unwrap();
    (wrapper.parse().unwrap(), race.parse().unwrap())
}

/// Races `wrappers` from [`START`]. Before each race it prints where to go on if that one crashes.
fn race_all(py: Python<'_>, wrappers: &[&Wrapper], length: Duration) -> Result<()> {
    load_module(py, "values")?;
    let values = Values::load_from(py, "races")?;
    let twins = load_module(py, "twins")?;
    let racer = values.module.call_method("Racer", ())?;
    let (mut races, mut calls) = (0, 0);
    let start = position(&env::var(START).unwrap());
    for (index, wrapper) in wrappers.iter().enumerate().skip(start.0) {
        println!("race {} 0: {} on one thread", index + 1, wrapper.name);
        let mut planned = plan(&values, wrapper);
        let is_cpythons = |race: &Race| {
            let known = twins.call_method("is_cpythons", (wrapper.name, race.changed.as_str()));
            known.unwrap().extract::<bool>().unwrap()
        };
        planned.retain(|race| !is_cpythons(race));
        for (number, race) in planned.iter().enumerate() {
            if (index, number) < start {
                continue;
            }
            let parameters = (wrapper.parameters)(&values).into_iter().zip(&race.case);
            let arguments =
                Vec::from_iter(parameters.map(|((_, labels), choice)| labels[*choice].clone()));
            println!(
                "race {index} {}: {}({}) while {} changes",
                number + 1,
                wrapper.name,
                arguments.join(", "),
                race.changed
            );
            calls += run(
                &values,
                &racer,
                wrapper,
                race,
                length / planned.len().max(3) as u32,
            )?;
            races += 1;
        }
    }
    println!("races: {races} races, {calls} calls");
    Ok(())
}

/// The races that ended their process. A new child goes on from the next. `None` in a child.
fn crashes(wrappers: &[&Wrapper], length: Duration) -> Option<Vec<String>> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("verbose"), "one line\n").unwrap();
    // A build with a GIL refuses 0.
    let gil = if support::python().free_threaded {
        "0"
    } else {
        "1"
    };
    let (mut start, mut crashes) = ("0 0".to_owned(), Vec::new());
    loop {
        let child = support::fresh()
            .time_limit(Duration::from_secs(240) + length * 2 * wrappers.len() as u32)
            .env("PYTHONMALLOC", "debug")
            .env("PYTHON_GIL", gil)
            .env(START, &start)
            .current_dir(folder.path())
            .run(|| {
                Python::attach(|py| race_all(py, wrappers, length)).unwrap();
            })?;
        if child.status.success() {
            println!(
                "{}",
                child
                    .stdout
                    .lines()
                    .find(|line| line.starts_with("races:"))
                    .unwrap()
            );
            break;
        }
        let last = child
            .stdout
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix("race ")?.split_once(": "));
        let (next, race) = last
            .filter(|_| !child.stderr.contains("panicked"))
            .unwrap_or_else(|| panic!("{}", child.stderr));
        println!(
            "{race}: {}\n{}",
            child.status,
            Vec::from_iter(child.stderr.lines().take(8)).join("\n")
        );
        crashes.push(race.to_owned());
        start = next.to_owned();
    }
    Some(crashes)
}

/// Whether this Python is free-threaded, or one of the minor versions `with_a_gil`.
fn can_race(with_a_gil: &[u8]) -> bool {
    let python = support::python();
    let reason = match () {
        () if !python.free_threaded && !with_a_gil.contains(&python.minor) => {
            "it needs a free-threaded build"
        }
        () if support::EMULATOR.is_some() => "it is too slow under an emulator to meet a race",
        () => return true,
    };
    support::skip(reason);
    false
}

#[test]
fn no_safe_wrapper_crashes_while_another_thread_changes_what_it_reads() {
    let asked = env::var("PYTHON_CAPI_RACE_MS");
    if asked.is_err() && !can_race(&RACED_WITH_A_GIL) {
        return;
    }
    let usual = match support::python().free_threaded {
        true => MILLISECONDS,
        false => MILLISECONDS_WITH_A_GIL,
    };
    let length = asked.map_or(usual, |text| text.parse().unwrap());
    let only = env::var("PYTHON_CAPI_SWEEP_ONLY").unwrap_or_default();
    let functions = crate::function_names();
    let mut wrappers = Vec::from_iter(
        SAFE.iter()
            .filter(|wrapper| functions.contains(wrapper.name)),
    );
    wrappers.retain(|wrapper| only.is_empty() || only.split(',').any(|name| name == wrapper.name));
    if let Some(crashes) = crashes(&wrappers, Duration::from_millis(length)) {
        assert!(crashes.is_empty(), "these crashed: {crashes:#?}");
    }
}

/// The object API reads lists and functions in place, with no wrapper.
#[test]
fn nothing_that_is_read_in_place_crashes_while_another_thread_changes_it() {
    type Read = fn(&Object<'_>) -> Result<()>;
    let races: [(&str, Read); 3] = [
        ("shared list of numbers", |list| {
            let numbers: Vec<i64> = list.extract()?;
            assert!(
                numbers.is_sorted() && numbers.iter().all(|&it| it > 0),
                "{numbers:?}"
            );
            Ok(())
        }),
        ("shared list of str", |list| {
            list.extract::<Vec<String>>().map(drop)
        }),
        ("shared function", |function| {
            function.call_with((), [("text", "copied")]).map(drop)
        }),
    ];
    let race = |py: Python<'_>| {
        load_module(py, "values")?;
        let module = load_module(py, "races")?;
        let racer = module.call_method("Racer", ())?;
        let twins = load_module(py, "twins")?;
        for (label, read) in races {
            if twins.call_method("is_cpythons", ("", label))?.is_truthy()? {
                continue;
            }
            let target = module.getattr("VALUES")?.get_item(label)?.call(())?;
            racer.call_method("follow", (label, &target))?;
            while racer.call_method("progress", ())?.lt(1000)? {
                (0..16).try_for_each(|_| read(&target))?;
            }
        }
        racer.call_method("rest", ()).map(drop)
    };
    let child = || support::fresh().env("PYTHONMALLOC", "debug");
    if can_race(&RACED_WITH_A_GIL)
        && let Some(output) = child().run(|| Python::attach(race).unwrap())
    {
        output.success();
    }
}

#[test]
fn keywords_that_are_not_copied_do_crash() {
    if !can_race(&[]) {
        return;
    }
    let mutant = MUTANTS
        .iter()
        .find(|wrapper| wrapper.name == "PyObject_Call")
        .unwrap();
    // The first try nearly always does it.
    for _ in 0..100 {
        let Some(crashes) = crashes(&[mutant], Duration::from_millis(10 * MILLISECONDS)) else {
            return;
        };
        if crashes
            .iter()
            .any(|race| race.ends_with("while shared dict changes"))
        {
            return;
        }
    }
    panic!("the race sweep no longer finds this crash");
}
