//! `async fn` in `#[function]` and `#[class]`.

use python_capi::{Error, Handle, Python, Result};

use crate::awaitables::from_a_thread;
use crate::{Script, support};

#[python_capi::function]
async fn describe(
    text: &str,
    #[python(default = None)] bytes: Option<&[u8]>,
    #[python(default = 2)] times: usize,
) -> Result<String> {
    from_a_thread(0).await?;
    match times {
        0 => Err(Error::value_error("no times")),
        _ => Ok(format!("{} {bytes:?}", text.repeat(times))),
    }
}

#[python_capi::function]
async fn call_back(function: Handle) -> Result<Handle> {
    Python::attach(|py| function.bind(py).call((3,))?.into_future())?.await
}

struct Account {
    name: String,
    balance: i32,
}

#[python_capi::class]
impl Account {
    #[python(new)]
    fn new(balance: i32) -> Self {
        let name = "savings".to_owned();
        Self { name, balance }
    }

    async fn open() -> Self {
        Self::new(1)
    }

    #[python(classmethod)]
    async fn kind(class: Handle) -> Handle {
        class
    }

    #[python(get)]
    fn balance(&self) -> i32 {
        self.balance
    }

    async fn name(&self) -> Result<&str> {
        from_a_thread(0).await?;
        Ok(&self.name)
    }

    async fn deposit(&mut self, amount: i32) -> Result<()> {
        self.balance += from_a_thread(amount).await?;
        Ok(())
    }

    async fn drain(&mut self, other: &mut Account) {
        self.balance += std::mem::take(&mut other.balance);
    }

    async fn is_richer(&self, #[python(default = None)] other: Option<&Self>) -> bool {
        self.balance > other.map_or(0, |other| other.balance)
    }

    async fn hang(&mut self) {
        std::future::pending().await
    }

    async fn __call__(&self) -> i32 {
        self.balance
    }

    async fn __aenter__(&mut self) -> &mut Self {
        self
    }

    async fn __aexit__(&mut self, _class: Handle, _error: Handle, _traceback: Handle) -> bool {
        self.balance = -1;
        false
    }

    async fn __anext__(&mut self) -> Result<Option<i32>> {
        self.balance -= from_a_thread(1).await?;
        Ok((self.balance >= 0).then_some(self.balance))
    }
}

fn check(body: &str) {
    let script = Script::new("");
    script.with(|scope| {
        let module = scope
            .py
            .import("types")?
            .call_method("ModuleType", ("bank",))?;
        module.add::<describe>()?;
        module.add::<call_back>()?;
        module.add::<Account>()?;
        scope.set("stub", python_capi::stub(&module)?)?;
        scope.set("bank", module)
    });
    let body = body.replace('\n', "\n    ");
    script.run(&format!("async def main():{body}\nasyncio.run(main())"));
}

#[test]
fn a_function_converts_at_the_call_and_runs_when_awaited() {
    check(
        "
coroutine = bank.describe('a' * 2, bytes(2), times=2)
assert coroutine.__qualname__ == 'describe'
assert await coroutine == 'aaaa Some([0, 0])'
assert await bank.describe('b') == 'bb None'
assert await bank.call_back(echo) == 3
with raises(TypeError, 'text'): bank.describe(1)
coroutine = bank.describe('c', times=0)
with raises(ValueError, 'no times'): await coroutine",
    );
}

#[test]
fn methods_of_every_kind_can_be_awaited() {
    check(
        "
account, other = await bank.Account.open(), bank.Account(2)
assert await bank.Account.kind() is bank.Account
assert await bank.Account(0).name() == 'savings'
await account.drain(other)
assert (await account(), other.balance) == (3, 0)
assert [await other.is_richer(*given) for given in ([], [None], [bank.Account(-1)])] == [False, False, True]
assert [n async for n in account] == [2, 1, 0]
async with other as same: assert same is other
assert other.balance == -1",
    );
}

#[test]
fn an_instance_is_borrowed_from_the_coroutines_start_to_its_end() {
    check(
        "
account = bank.Account(0)
first, second = account.deposit(1), account.deposit(2)
assert account.balance == 0 and first.__qualname__ == 'Account.deposit'
await first; await second
assert await asyncio.gather(account.name(), account.name()) == ['savings'] * 2
with raises(RuntimeError, 'already mutably borrowed'): await account.drain(account)
task = asyncio.create_task(account.hang())
await asyncio.sleep(0)
with raises(RuntimeError, 'already mutably borrowed'): account.balance
with raises(RuntimeError, 'already mutably borrowed'): await account.name()
task.cancel()
await asyncio.wait([task])
assert account.balance == 3",
    );
}

#[test]
fn stubs_say_async_def() {
    check(
        "
import ast
kinds = {it.name: it for it in ast.walk(ast.parse(stub.replace(', /', ''))) if hasattr(it, 'returns')}
plain = {name for name, it in kinds.items() if type(it) is ast.FunctionDef}
assert plain == {'__new__', 'balance', '__aiter__'}, stub
assert [kinds[name].returns.id for name in ('describe', '__anext__')] == ['str', 'int'], stub",
    );
}

#[test]
fn methods_of_every_kind_are_coroutine_functions() {
    check(
        "
import inspect, pickle
Account, account = bank.Account, bank.Account(0)
for function in Account.open, Account.kind, Account.deposit, account.deposit, account.__call__:
    assert inspect.iscoroutinefunction(function), function
assert not inspect.iscoroutinefunction(account.__aiter__)
assert list(inspect.signature(account.deposit).parameters) == ['amount']
assert list(inspect.signature(Account.deposit).parameters) == ['self', 'amount']
assert not inspect.signature(Account.kind).parameters
assert account.deposit.__qualname__ == 'Account.deposit' and account.deposit == account.deposit
class Holder: describe = bank.describe
assert await Holder().describe('a') == 'aa None'
with raises(TypeError): Account.deposit(1, 1)",
    );
}

#[test]
fn anext_takes_a_default() {
    if support::python().minor < 10 {
        return support::skip("`anext` came with 3.10");
    }
    check(
        "
account = bank.Account(2)
assert [await anext(account, None) for _ in range(3)] == [1, 0, None]
assert await asyncio.ensure_future(anext(bank.Account(1), None)) == 0",
    );
}

#[test]
fn threads_take_turns_in_a_method_that_does_not_suspend() {
    check(
        "
import concurrent.futures
accounts = bank.Account(5), bank.Account(7)
async def work(first, second):
    for _ in range(500):
        await first.drain(second)
        await first.is_richer(second)
with concurrent.futures.ThreadPoolExecutor(4) as pool:
    list(pool.map(asyncio.run, [work(*accounts[::step]) for step in (1, -1, 1, -1)]))
assert sum(account.balance for account in accounts) == 12",
    );
}
