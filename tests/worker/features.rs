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
            let pool = builder.build().unwrap();
            assert_eq!(eval(&pool, "sys.prefix"), eval(&pools[0], "sys.prefix"));
        });
    }
}
