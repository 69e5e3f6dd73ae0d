//! `run_async`.

use crate::setup::*;

#[test]
fn the_hosts_python_awaits_a_job_and_cancels_it() {
    let pool = builder().build().unwrap();
    let (worker, folder) = (pid(&pool), Folder::new());
    let code = "
import asyncio, os
async def main(in_worker, began):
    assert await in_worker('6 * 7') == '42'
    task = asyncio.ensure_future(in_worker('hang(%r)' % began))
    while not os.path.exists(began):
        await asyncio.sleep(0.002)
    task.cancel()
    await asyncio.wait([task])
";
    let shared = pool.clone();
    Python::attach(|py| {
        let in_worker =
            (py.function("in_worker").param("code")).build(move |py, (code,): (String,)| {
                Ok(py.awaitable(shared.run_async(&EVAL, code))?.unbind())
            })?;
        let began = folder.0.path().join("began");
        let module = py.load_source("awaiting", code)?;
        let main = module.call_method("main", (in_worker, began.to_str()))?;
        py.import("asyncio")?.call_method("run", (main,)).map(drop)
    })
    .unwrap();
    assert_ne!(pid(&pool), worker);
}

mod once {
    use super::*;

    #[tokio::test]
    async fn many_futures_share_few_workers() {
        let pool = builder().size(2).build().unwrap();
        let spawn = |n| tokio::spawn(pool.run_async(&EVAL, format!("{n} + 1")));
        for (n, task) in Vec::from_iter((0..500).map(spawn)).into_iter().enumerate() {
            assert_eq!(task.await.unwrap().unwrap(), (n + 1).to_string());
        }
        fails(
            pool.run_async(&RUN, "os._exit(1)".to_owned()).await,
            ErrorKind::Crashed,
            &[],
        );
    }

    #[test]
    fn dropping_a_future_kills_a_running_job_and_withdraws_a_queued_one() {
        let pool = builder().build().unwrap();
        let (worker, folder) = (pid(&pool), Folder::new());
        let running = pool.run_async(&RUN, format!("hang({})", folder.literal("began")));
        let queued = pool.run_async(&RUN, format!("touch({})", folder.literal("queued")));
        wait_until(|| folder.has("began"));
        drop((queued, running));
        assert_ne!(pid(&pool), worker);
        assert!(!is_running(worker) && !folder.has("queued"));
    }
}
