//! Pools of worker processes. The workers are this binary, which runs the same test up to `serve`.

#[path = "../support/mod.rs"]
mod support;

#[cfg(feature = "arrow")]
mod batches;
mod channel;
mod endings;
mod faults;
mod features;
mod futures;
#[cfg(unix)]
mod inherited;
mod jobs;
#[cfg(target_os = "linux")]
mod kills;
mod scheduling;
mod setup;
mod starting;
mod udf;
mod values;

python_capi::allow_static_python!();
