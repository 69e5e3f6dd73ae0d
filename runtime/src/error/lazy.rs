//! An exception whose arguments are Rust values, until Python first needs it.

use std::sync::{Mutex, TryLockError};
use std::time::{Duration, Instant};

use super::raised::{summary, unavailable};
use super::{Error, Repr, Result};
use crate::capi::{CApi, plain};
use crate::object::{Object, Python};
use crate::process::OnceCell;

/// The wait for a thread that is making the exception is limited: in a fork's child, it is gone.
const WAIT_LIMIT: Duration = Duration::from_secs(10);
const POLL_SECONDS: f64 = 0.001;

type Make = Box<dyn for<'py> FnOnce(Python<'py>) -> Result<Object<'py>> + Send>;

pub(super) struct Lazy {
    pub class_name: &'static str,
    /// What `str()` will give, if that is known without Python.
    pub message: Option<String>,
    /// It consumes the arguments, so it runs once, under this lock.
    make: Mutex<Option<Make>>,
    /// The exception, or else the failure to make it.
    made: OnceCell<Error>,
}

impl Error {
    pub(crate) fn lazy(class_name: &'static str, message: Option<String>, make: Make) -> Self {
        Self::of(Repr::Lazy(Lazy {
            class_name,
            message,
            make: Mutex::new(Some(make)),
            made: OnceCell::new(),
        }))
    }
}

impl Lazy {
    pub fn made(&self, py: Python<'_>) -> Result<&Error> {
        let mut waiting_since = None;
        loop {
            if let Some(made) = self.made.get() {
                return Ok(made);
            }
            let fault = match self.make.try_lock() {
                Ok(mut make) => {
                    if let Some(make) = make.take() {
                        (self.made).set(make(py).map_or_else(|error| error, Error::from_value));
                    }
                    continue;
                }
                Err(TryLockError::Poisoned(_)) => "panicked",
                Err(TryLockError::WouldBlock)
                    if waiting_since.get_or_insert_with(Instant::now).elapsed() < WAIT_LIMIT =>
                {
                    // The thread that has the lock may need the GIL, which `sleep` gives up.
                    let sleep = plain::module_member(py, "time", "sleep")?;
                    plain::call(&sleep, &[&CApi::PyFloat_FromDouble(py, POLL_SECONDS)?])?;
                    continue;
                }
                Err(TryLockError::WouldBlock) => "does not end",
            };
            let name = self.class_name;
            return Err(Error::other(format!(
                "the conversion of the argument of a {name} {fault}"
            )));
        }
    }

    /// The summary, which may take attaching. `error` is the one that holds this.
    pub fn summary(&self, error: &Error) -> String {
        match (&self.message, self.made.get()) {
            (Some(message), _) => summary(self.class_name, message),
            (_, Some(made)) => made.to_string(),
            _ => error
                .read(|error, py| match error.repr() {
                    Repr::Lazy(lazy) => (lazy.made(py))
                        .map_or_else(|why| unavailable(lazy.class_name, &why), Error::to_string),
                    _ => String::new(),
                })
                .unwrap_or_else(|why| unavailable(self.class_name, &why)),
        }
    }
}
