//! A job has the whole API.

use crate::setup::*;

struct Counter(i64);

#[python_capi::class]
impl Counter {
    #[python(new)]
    fn new() -> Self {
        Self(0)
    }

    fn add(&mut self, by: i64) -> i64 {
        self.0 += by;
        self.0
    }

    async fn later(&self) -> i64 {
        self.0
    }
}

#[test]
fn a_set_up_job_offers_a_host_module_to_every_worker() {
    static OFFER: Job<i64, ()> = Job::new("offer", |py, factor| {
        let host = py.new_module("host")?;
        host.add::<Counter>()?;
        (py.function("scale").param("n")).add_to(&host, move |_, (n,): (i64,)| Ok(n * factor))?;
        py.run("import asyncio, host; counter = host.Counter()")
    });
    let builder = builder_with(&[&OFFER]).setup(&OFFER, 3).max_jobs(2);
    let pool = builder.build().unwrap();
    let add = "counter.add(host.scale(2)), asyncio.run(counter.later())";
    assert_eq!(
        [(); 3].map(|()| eval(&pool, add)),
        ["(6, 6)", "(12, 12)", "(6, 6)"]
    );
}

#[test]
fn the_options_of_a_python_builder_apply() {
    let builder = builder();
    let folder = Folder::new();
    std::fs::write(folder.0.path().join("plugin.py"), "NAME = 'mine'").unwrap();
    let python = Python::builder().isolated(true).argv(["app", "-x"]);
    let builder = builder.python_builder(python.sys_path(folder.0.path()));
    let code = "__import__('plugin').NAME, sys.argv, sys.flags.isolated";
    assert_eq!(
        eval(&builder.build().unwrap(), code),
        "('mine', ['app', '-x'], 1)"
    );
}

mod once {
    use super::*;

    #[test]
    fn workers_run_in_a_prepared_environment() {
        let (builder, cache) = (builder(), Folder::new());
        if support::EMULATOR.is_some() {
            return support::skip("making an environment is slow under an emulator");
        }
        let environment = python_capi::Environment::new().cache_folder(cache.0.path());
        let pool = builder.python(environment.prepare().unwrap()).build();
        let prefix = eval(&pool.unwrap(), "sys.prefix");
        assert!(
            std::path::Path::new(&prefix).starts_with(cache.0.path()),
            "{prefix}"
        );
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_host_that_joined_a_python_gives_its_workers_that_one() {
        use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
        let builder = builder();
        let Some(python) = support::python_named("3.12") else {
            return;
        };
        // A Python that is started this way finds its environment through `PATH`.
        let child = support::fresh().env("PATH", python.executable.parent().unwrap());
        let child = child.env("PYTHON_CAPI_PYTHON", "absent").run(|| {
            // SAFETY: this is a libpython, the function has this type, and Python has not started.
            unsafe {
                let library = Library::open(Some(&python.library), RTLD_NOW | RTLD_GLOBAL).unwrap();
                library
                    .get::<unsafe extern "C" fn()>(b"Py_Initialize")
                    .unwrap()();
                std::mem::forget(library);
            }
            let own = Python::attach(|py| py.import("sys")?.getattr("prefix")?.extract::<String>());
            assert_eq!(eval(&builder.build().unwrap(), "sys.prefix"), own.unwrap());
        });
        child.map(support::Output::success);
    }

    #[test]
    fn pools_run_different_pythons_and_by_default_the_hosts() {
        let builder = builder();
        support::in_fresh_process(|| {
            let pythons = support::pythons();
            let ends = [&pythons[0], &pythons[pythons.len() - 1]];
            let pools = ends.map(|it| builder.clone().python(&it.executable).build().unwrap());
            for (pool, python) in pools.iter().zip(ends) {
                assert_eq!(eval(pool, "sys.version_info[1]"), python.minor.to_string());
            }
            Python::builder()
                .python(&ends[0].executable)
                .start()
                .unwrap();
            let with_options = (builder.clone()).python_builder(Python::builder().argv(["app"]));
            for builder in [builder, with_options] {
                let pool = builder.build().unwrap();
                assert_eq!(eval(&pool, "sys.prefix"), eval(&pools[0], "sys.prefix"));
            }
        });
    }
}
