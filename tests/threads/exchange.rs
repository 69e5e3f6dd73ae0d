use std::sync::Mutex;
use std::thread;

use python_capi::{Error, Handle, Python};

use crate::{eval, run, support};

const THREADS: i64 = 8;
const ROUNDS: i64 = 1500;

#[test]
fn eight_threads_attach_call_raise_and_drop() {
    support::in_fresh_process(|| {
        run("
import gc, sys
sys.setswitchinterval(1e-4)
made, freed, shared = [], [], list(range(50))
class Token:
    def __init__(self): made.append(1)
    def __del__(self): freed.append(1)
def work(n, double, fail):
    shared[:] = range(n % 50)
    if fail: raise ValueError(Token())
    return Token(), double(n)
");
        let [work, double, shared] = Python::attach(|py| {
            let double = py
                .function("double")
                .build(|py, (n,): (i64,)| Ok(py.detach(|| n * 2)))?;
            Ok([
                py.eval("work")?.unbind(),
                double.unbind(),
                py.eval("shared")?.unbind(),
            ])
        })
        .unwrap();
        // Each thread drops, while detached, what another one made.
        let exchange: Mutex<Option<Result<Handle, Error>>> = Mutex::new(None);
        let worker = || {
            for n in 0..ROUNDS {
                let outcome = Python::attach(|py| {
                    assert!(shared.bind(py).extract::<Vec<i64>>()?.len() <= 50);
                    let (token, doubled): (Handle, i64) = work
                        .bind(py)
                        .call_with((n, &double), [("fail", n % 3 == 0)])?
                        .extract()?;
                    assert_eq!(doubled, n * 2);
                    Ok(token)
                });
                assert_eq!(
                    outcome
                        .as_ref()
                        .is_err_and(|error| error.to_string().starts_with("ValueError")),
                    n % 3 == 0
                );
                let anothers = exchange.lock().unwrap().replace(outcome);
                drop(anothers);
            }
        };
        thread::scope(|scope| {
            Vec::from_iter((0..THREADS).map(|_| scope.spawn(worker)))
                .into_iter()
                .for_each(|worker| worker.join().unwrap())
        });
        drop(exchange);
        run("gc.collect()");
        assert_eq!(
            eval::<(i64, i64)>("len(made), len(freed)"),
            (THREADS * ROUNDS, THREADS * ROUNDS)
        );
    });
}
