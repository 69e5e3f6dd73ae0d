//! Finding, starting and leaving Python. Every test has a process of its own.

#![cfg(any(target_os = "linux", windows))]

mod active;
mod environments;
mod hosts;
mod leaving;
#[cfg(unix)]
mod locks;
#[cfg(unix)]
mod nix;
mod order;
mod rejections;
mod saving;
mod setup;
mod site_folder;
mod starting;
#[path = "../support/mod.rs"]
mod support;
mod versions;
#[cfg(windows)]
mod windows;
#[cfg(unix)]
mod wrappers;

python_capi::allow_static_python!();
