//! One process: threads take steps and end, memory is checked, and Python is left beside more threads.

use std::sync::{Arc, Barrier, mpsc};
use std::time::Duration;
use std::{process, thread};

use fastrand::Rng;
use python_capi::{CApi, ErrorKind, Python, Result};

use crate::steps::{self, World};
use crate::support;

/// The exit status of a process in which all went well.
pub const STATUS: i32 = 7;
const STEPS_OF_A_THREAD: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Exit,
    ExitWhileAttached,
    ExitOnAWorker,
    /// `Python::finalize`, beside threads that idle outside `attach`.
    Finalize,
    /// `Py_FinalizeEx`, as a host calls it, wherever the threads are.
    HostFinalizes,
}

#[derive(Debug)]
pub struct Plan {
    seed: u64,
    pub development_mode: bool,
    uses_asyncio: bool,
    ending: Ending,
    threads: usize,
    threads_at_the_end: usize,
    /// Whether, at an exit, those run a Python loop and give up the GIL only when they are made to.
    spins: bool,
    switch_interval: f64,
    time_to_the_end: Duration,
    callback_time: Duration,
}

impl Plan {
    pub fn new(seed: u64) -> Self {
        use Ending::*;
        let endings = [
            Exit,
            ExitWhileAttached,
            ExitOnAWorker,
            Finalize,
            HostFinalizes,
        ];
        let mut rng = Rng::with_seed(seed);
        Self {
            seed,
            development_mode: seed % 2 == 1,
            uses_asyncio: !seed.is_multiple_of(3),
            ending: endings[(seed % 5) as usize],
            threads: rng.usize(2..=6),
            threads_at_the_end: rng.choice([0, 2, 4, 8, 32]).unwrap(),
            spins: seed % 7 == 5,
            switch_interval: rng.choice([1e-5, 1e-4, 1e-3, 5e-3]).unwrap(),
            time_to_the_end: Duration::from_micros(rng.u64(..30_000)),
            callback_time: Duration::from_millis(if seed % 97 == 96 { 1500 } else { 0 }),
        }
    }

    /// Whether finalisation may stop a thread whose frame holds `__main__`. Python then frees none
    /// of its globals.
    pub fn may_strand_globals(&self) -> bool {
        self.ending == Ending::HostFinalizes && self.threads_at_the_end > 0
    }

    pub fn run(&self, may_fork: bool) {
        // A failure on any thread must fail the process.
        std::panic::set_hook(Box::new(|panic| {
            eprintln!("{panic}");
            process::abort();
        }));
        let mut rng = Rng::with_seed(self.seed);
        let world = Arc::new(World::new().unwrap());
        world.call::<()>("set_switch_interval", (self.switch_interval,));
        // These two steps use a `threading.local` of the standard library's. Without the GIL, a fork
        // while a thread waits for one hangs the child, in plain Python too.
        let free_threaded = support::python().free_threaded;
        if !may_fork || (free_threaded && rng.bool()) {
            world.leave_out("forks");
        } else if free_threaded {
            world.leave_out("python_threads");
            world.leave_out("event_loops");
        }
        // On an early 3.14t, `asyncio.run` fails beside tasks that other threads free, in plain Python too.
        let version = Python::attach(|py| Ok(py.library().version())).unwrap();
        if free_threaded && version.minor() == 14 && version.micro() < 7 {
            world.leave_out("event_loops");
        }
        if self.uses_asyncio {
            thread::scope(|scope| scope.spawn(|| world.start_asyncio()).join().unwrap());
        } else {
            world.leave_out("tasks");
            world.leave_out("event_loops");
        }

        let workers = Vec::from_iter((0..self.threads).map(|_| {
            let (world, mut rng) = (Arc::clone(&world), rng.fork());
            thread::spawn(move || {
                for _ in 0..STEPS_OF_A_THREAD {
                    steps::take_one(&world, &mut rng).unwrap();
                }
            })
        }));
        for worker in workers {
            worker.join().unwrap();
        }
        assert!(world.call::<bool>("is_on_main_thread", ()));
        world.check_memory(self.uses_asyncio);
        world.check_one_long_attach();
        println!("{}", world.counts());

        self.register_callbacks(&world).unwrap();
        self.start_last_threads(&world, &mut rng);
        thread::sleep(self.time_to_the_end);
        self.end();
    }

    fn register_callbacks(&self, world: &World) -> Result<()> {
        let time = self.callback_time;
        Python::attach(|py| {
            let callback = py.function("callback").build(move |py, ()| {
                thread::sleep(time);
                py.run("print(\"Rust's callback\")")
            })?;
            world.function(py, "prepare_exit")?.call((callback,))?;
            Ok(())
        })
    }

    fn start_last_threads(&self, world: &Arc<World>, rng: &mut Rng) {
        // A child would outlive this process.
        world.leave_out("forks");
        if self.ending == Ending::HostFinalizes {
            // CPython itself crashes if it is finalised while one of its own threads is starting.
            world.leave_out("python_threads");
        }
        let idles = self.ending == Ending::Finalize;
        let spins = self.spins && !idles && self.ending != Ending::HostFinalizes;
        let ready = Arc::new(Barrier::new(self.threads_at_the_end + 1));
        for _ in 0..self.threads_at_the_end {
            let (world, ready, mut rng) = (Arc::clone(world), Arc::clone(&ready), rng.fork());
            thread::spawn(move || {
                if idles {
                    steps::take_one(&world, &mut rng).unwrap();
                    ready.wait();
                    // Some end while Python finalises.
                    return thread::sleep(Duration::from_micros(rng.u64(..60_000)));
                }
                ready.wait();
                let mut outcomes = std::iter::repeat_with(|| match spins {
                    true => Python::attach(|py| world.function(py, "spin")?.call(()).map(drop)),
                    false => steps::take_one(&world, &mut rng),
                });
                let error = outcomes.find_map(Result::err).unwrap();
                // From 3.12, Python refuses to start threads as it shuts down. Our own refusal loses
                // its kind if it passes through Python.
                let text = error.to_string();
                let is_refusal =
                    text.contains("at interpreter shutdown") || text.contains("is shutting down");
                assert!(
                    error.kind() == ErrorKind::Finalized || is_refusal,
                    "{error}"
                );
            });
        }
        ready.wait();
    }

    fn end(&self) {
        let exit_attached = || Python::attach::<()>(|_| process::exit(STATUS)).unwrap();
        match self.ending {
            Ending::Exit => {}
            Ending::ExitWhileAttached => exit_attached(),
            Ending::ExitOnAWorker => {
                let (_open, never) = mpsc::channel::<()>();
                thread::spawn(|| process::exit(STATUS));
                _ = never.recv();
            }
            // SAFETY: this thread started Python, and every other is outside `attach` for good.
            Ending::Finalize => unsafe { Python::finalize() }.unwrap(),
            // SAFETY: this thread started Python, and uses no object afterwards.
            Ending::HostFinalizes => unsafe {
                CApi::PyGILState_Ensure().unwrap();
                assert_eq!(CApi::Py_FinalizeEx().unwrap(), 0);
            },
        }
        process::exit(STATUS);
    }
}
