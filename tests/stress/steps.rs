//! The steps that threads take, and what they share.

use std::any::Any;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use python_capi::types::{Dict, List};
use python_capi::{
    Args, Buffer, Error, Exception, FromPython, Handle, Instance, Interrupt, Object, Python, Result,
};

use crate::classes::{Account, Joint, Overdrawn, Partner, Till};
use crate::support::block_on;

type Step = fn(&World, &mut Rng) -> Result<()>;

/// Each with its name and its weight.
const STEPS: &[(&str, usize, Step)] = &[
    ("calls", 8, call_back_and_forth),
    ("short_threads", 8, on_a_short_thread),
    ("errors", 3, pass_on_an_error),
    ("buffers", 3, pass_on_a_buffer),
    ("closures", 3, pass_on_a_closure),
    ("cycles", 3, make_a_cycle),
    ("instances", 4, share_an_instance),
    ("hierarchies", 3, share_and_raise_a_hierarchy),
    ("conversions", 4, convert_what_others_change),
    ("tasks", 4, await_python),
    ("event_loops", 1, await_rust),
    ("collections", 1, collect),
    ("python_threads", 2, on_a_python_thread),
    ("interrupts", 1, interrupt),
    ("forks", 1, fork),
];

pub struct World {
    globals: Handle,
    /// Every piece of memory and every closure that Python is given holds a clone of this.
    census: Arc<[u8]>,
    /// What one thread made, for another to drop.
    left: Mutex<Option<Box<dyn Any + Send>>>,
    steps: [StepState; STEPS.len()],
}

#[derive(Default)]
struct StepState {
    count: AtomicUsize,
    is_left_out: AtomicBool,
}

impl World {
    pub fn new() -> Result<Self> {
        let globals = Python::attach(|py| {
            let globals = py.dict([("__name__", "setup")])?;
            py.run_in(include_str!("setup.py"), &globals, None)?;
            Ok(globals.unbind())
        })?;
        Ok(Self {
            globals,
            census: Arc::from([1, 2, 3]),
            left: Mutex::default(),
            steps: Default::default(),
        })
    }

    pub fn function<'py>(&self, py: Python<'py>, name: &str) -> Result<Object<'py>> {
        self.globals.bind(py).get_item(name)
    }

    pub fn call<T>(&self, name: &str, args: impl for<'py> Args<'py>) -> T
    where
        T: for<'py> FromPython<'py>,
    {
        Python::attach(|py| self.function(py, name)?.call(args)?.extract()).unwrap()
    }

    /// From now on no thread picks `step`.
    pub fn leave_out(&self, step: &str) {
        let index = STEPS.iter().position(|&(name, ..)| name == step).unwrap();
        self.steps[index].is_left_out.store(true, Relaxed);
    }

    pub fn counts(&self) -> String {
        let pairs = STEPS.iter().zip(&self.steps);
        String::from_iter(pairs.map(|((name, ..), state)| format!("{name}={:?} ", state.count)))
    }

    fn memory<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        py.lend(Arc::clone(&self.census))
    }

    /// A function that doubles a number, while detached and in a nested `attach`.
    fn closure<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let census = Arc::clone(&self.census);
        py.function("double").build(move |py, (n,): (u32,)| {
            let factor = py.detach(|| u32::from(census[1]));
            Python::attach(|_| Ok(n * factor))
        })
    }

    fn alive(&self) -> usize {
        Arc::strong_count(&self.census) - 1
    }

    /// Leaves `value` for the next thread, and drops what the last one left.
    fn pass_on(&self, value: impl Any + Send) {
        let last = self.left.lock().unwrap().replace(Box::new(value));
        drop(last);
    }

    /// Makes the first use of asyncio, which must not overlap a fork.
    pub fn start_asyncio(&self) {
        let task = Python::attach(|py| self.function(py, "start_asyncio")?.call(())?.into_future());
        block_on(task.unwrap()).unwrap();
    }

    /// A coroutine that gives `2 * n` once another thread has woken it.
    fn awaitable<'py>(&self, py: Python<'py>, n: u32) -> Result<Object<'py>> {
        let census = Arc::clone(&self.census);
        let (sender, receiver) = tokio::sync::oneshot::channel();
        thread::spawn(move || sender.send(n));
        py.awaitable(
            async move { Ok(receiver.await.map_err(Error::other)? * u32::from(census[1])) },
        )
    }

    /// Call it once every other thread has ended.
    pub fn check_memory(&self, has_tasks: bool) {
        self.pass_on(());
        self.call::<()>("forget_instance", ());
        collect(self, &mut Rng::new()).unwrap();
        // A task that was dropped is cancelled later, on its loop. If it never is, the process hangs.
        while has_tasks && self.alive() > 0 {
            thread::sleep(Duration::from_millis(5));
            collect(self, &mut Rng::new()).unwrap();
        }
        assert_eq!(self.alive(), 0, "objects outlived their threads");
    }

    pub fn check_one_long_attach(&self) {
        let (sender, receiver) = mpsc::sync_channel::<Handle>(8);
        thread::spawn(move || receiver.into_iter().for_each(drop));
        Python::attach(|py| {
            for _ in 0..200 {
                sender.send(self.memory(py)?.unbind()).unwrap();
                self.closure(py)?;
            }
            assert!(self.alive() < 50, "objects pile up in one long attach");
            Ok(())
        })
        .unwrap();
    }
}

pub fn take_one(world: &World, rng: &mut Rng) -> Result<()> {
    let steps = STEPS.iter().zip(&world.steps);
    let steps = steps.filter(|(_, state)| !state.is_left_out.load(Relaxed));
    let weighted = Vec::from_iter(steps.flat_map(|step| std::iter::repeat_n(step, step.0.1)));
    let ((_, _, step), state) = rng.choice(weighted).unwrap();
    state.count.fetch_add(1, Relaxed);
    step(world, rng)
}

fn call_back_and_forth(world: &World, rng: &mut Rng) -> Result<()> {
    let n = rng.u32(..1000);
    let result = Python::attach(|py| {
        let shared: Vec<u32> = world.function(py, "shared")?.extract()?;
        assert!(shared.len() < 51);
        let arguments = (n, world.closure(py)?, world.memory(py)?);
        let result = world.function(py, "work")?.call(arguments)?;
        assert_eq!(result.get_item(1)?.extract::<u32>()?, 2 * n);
        Ok(result.unbind())
    })?;
    world.pass_on(result);
    Ok(())
}

fn on_a_short_thread(world: &World, rng: &mut Rng) -> Result<()> {
    thread::scope(|scope| scope.spawn(|| take_one(world, rng)).join().unwrap())
}

fn pass_on_an_error(world: &World, _: &mut Rng) -> Result<()> {
    let error = Python::attach(|py| {
        let outcome = world.function(py, "fail")?.call((world.memory(py)?,));
        Ok(outcome.unwrap_err())
    })?;
    world.pass_on(error);
    Ok(())
}

fn pass_on_a_buffer(world: &World, rng: &mut Rng) -> Result<()> {
    let buffer: Buffer<u8> = Python::attach(|py| world.memory(py)?.extract())?;
    match rng.bool() {
        true => world.pass_on(buffer),
        false => Python::attach(|_| {
            assert_eq!(buffer.to_vec(), [1, 2, 3]);
            world.pass_on(buffer);
            Ok(())
        })?,
    }
    Ok(())
}

fn pass_on_a_closure(world: &World, _: &mut Rng) -> Result<()> {
    world.pass_on(Python::attach(|py| Ok(world.closure(py)?.unbind()))?);
    Ok(())
}

fn make_a_cycle(world: &World, _: &mut Rng) -> Result<()> {
    Python::attach(|py| {
        world.function(py, "cycle")?.call((world.memory(py)?,))?;
        Ok(())
    })
}

fn share_an_instance(world: &World, _: &mut Rng) -> Result<()> {
    world.pass_on(Python::attach(|py| {
        let arguments = (Account::new(Arc::clone(&world.census)), world.closure(py)?);
        Ok(world.function(py, "share")?.call(arguments)?.unbind())
    })?);
    Ok(())
}

/// Adds to a dict and a list that other threads fill and clear, and reads them whole.
fn use_shared_containers(containers: &Object<'_>, number: i64, text: &str) -> Result<()> {
    let (lengths, pairs): (Dict<'_>, List<'_>) = containers.extract()?;
    // One key repeats, so that it is cached, and the other does not.
    for key in [text, &"repeated"[..number as usize % 4 + 5]] {
        lengths.set(key, key.len())?;
        pairs.append((key, key.len()))?;
    }
    let (map, list): (HashMap<String, usize>, Vec<(String, usize)>) = containers.extract()?;
    for (key, length) in map.into_iter().chain(list) {
        assert_eq!(key.len(), length);
    }
    for entry in lengths.items()? {
        match entry {
            Ok((key, length)) => assert!(length.eq(key.as_str()?.len())?),
            Err(error) => assert!(
                error.is(containers.py(), Exception::RuntimeError),
                "{error}"
            ),
        }
    }
    Ok(())
}

fn share_and_raise_a_hierarchy(world: &World, _: &mut Rng) -> Result<()> {
    let census = || Arc::clone(&world.census);
    world.pass_on(Python::attach(|py| {
        let (partner, memory) = (Partner::Nobody, census());
        let joint = Instance::new(py, (Joint { partner, memory }, Account::new(census())))?;
        let (account, _census) = (joint.clone_ref(py).into(), census());
        let error = Error::from(Overdrawn { account, _census });
        let till = Till {
            coins: 3,
            _census: census(),
        };
        let arguments = (joint, error.value(py)?, till, world.closure(py)?);
        let raised = world
            .function(py, "share_and_raise")?
            .call(arguments)
            .unwrap_err();
        match raised.is_instance(&py.class::<Overdrawn>()?) {
            true => Ok(raised),
            false => Err(raised),
        }
    })?);
    Ok(())
}

/// Reaches the paths that read and write objects in place, with objects of other threads.
fn convert_what_others_change(world: &World, rng: &mut Rng) -> Result<()> {
    let start = rng.i64(1000..2000);
    let numbers = Vec::from_iter(start..start + rng.i64(0..60));
    let text = String::from_iter((0..rng.usize(..40)).map(|_| rng.char(' '..='\u{81}')));
    world.pass_on(Python::attach(|py| {
        let [list, string]: [Object<'_>; 2] = world
            .function(py, "exchange")?
            .call((&numbers, &text))?
            .extract()?;
        let numbers: Vec<i64> = list.clone().extract()?;
        assert!(
            numbers.windows(2).all(|pair| pair[1] == pair[0] + 1),
            "{numbers:?}"
        );
        assert_eq!(string.as_str()?.chars().count(), string.len()?);
        use_shared_containers(&world.function(py, "containers")?.call(())?, start, &text)?;
        Ok([
            list.get_item(py.eval("slice(None)")?)?.unbind(),
            string.clone().unbind(),
        ])
    })?);
    Ok(())
}

/// The task in turn awaits Rust. Half of them are left for another thread to cancel.
fn await_python(world: &World, rng: &mut Rng) -> Result<()> {
    let n = rng.u32(..1000);
    let task = Python::attach(|py| {
        let arguments = (world.awaitable(py, n)?, world.memory(py)?);
        world
            .function(py, "await_holding")?
            .call(arguments)?
            .into_future()
    })?;
    if rng.bool() {
        world.pass_on(task);
        return Ok(());
    }
    let result = block_on(task)?;
    assert_eq!(
        Python::attach(|py| result.bind(py).extract::<u32>())?,
        2 * n
    );
    Ok(())
}

fn await_rust(world: &World, _: &mut Rng) -> Result<()> {
    Python::attach(|py| {
        let run = py.import("asyncio")?.getattr("run")?;
        assert!(run.call((world.awaitable(py, 4)?,))?.eq(8)?);
        Ok(())
    })
}

fn collect(world: &World, _: &mut Rng) -> Result<()> {
    Python::attach(|py| {
        world.function(py, "collect")?.call(())?;
        Ok(())
    })
}

fn on_a_python_thread(world: &World, _: &mut Rng) -> Result<()> {
    Python::attach(|py| {
        let arguments = (world.closure(py)?, world.memory(py)?);
        let doubled = world.function(py, "on_python_thread")?.call(arguments)?;
        assert_eq!(doubled.extract::<u32>()?, 6);
        Ok(())
    })
}

fn interrupt(world: &World, _: &mut Rng) -> Result<()> {
    let interrupt = Interrupt::new();
    let watchdog = interrupt.clone();
    let (running, ended) = mpsc::channel::<()>();
    let trigger = thread::spawn(move || {
        // A destructor that the collector runs may swallow one.
        let is_running =
            || ended.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout);
        watchdog.trigger()?;
        while is_running() {
            watchdog.trigger()?;
        }
        Ok(())
    });
    Python::attach(|py| {
        let spin = world.function(py, "spin")?;
        let error = interrupt.watch(py, || spin.call(())).unwrap_err();
        match error.to_string().starts_with("KeyboardInterrupt") {
            true => Ok(()),
            false => Err(error),
        }
    })?;
    drop(running);
    trigger.join().unwrap()
}

#[cfg(unix)]
fn fork(world: &World, _: &mut Rng) -> Result<()> {
    match world.call("fork", ()) {
        0 => {
            world.call::<()>("start_child", ());
            let doubled = Python::attach(|py| world.closure(py)?.call((4,))?.extract::<i32>());
            crate::support::exit_from_fork(doubled.unwrap() - 8)
        }
        child => crate::support::wait_for_fork(child).map_err(Error::other),
    }
}

#[cfg(not(unix))]
fn fork(_: &World, _: &mut Rng) -> Result<()> {
    unreachable!("only Unix forks")
}
