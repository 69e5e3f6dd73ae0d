//! glibc can crash in a child that starts a thread, if the parent was starting one as it forked.

use std::sync::mpsc;
use std::thread;

use python_capi::Python;

use crate::{eval, run, support};

/// From now on the kernel kills this process if it starts a thread.
fn forbid_threads() {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W};
    let step = |code: u32, jt, k| libc::sock_filter {
        code: code as u16,
        jt,
        jf: 0,
        k,
    };
    let mut steps = [
        // Loads the number of the system call, and jumps to the last step if it is a `clone`.
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JEQ, 2, libc::SYS_clone as u32),
        step(BPF_JMP | BPF_JEQ, 1, libc::SYS_clone3 as u32),
        step(BPF_RET, 0, libc::SECCOMP_RET_ALLOW),
        step(BPF_RET, 0, libc::SECCOMP_RET_KILL_PROCESS),
    ];
    let program = libc::sock_fprog {
        len: steps.len() as u16,
        filter: steps.as_mut_ptr(),
    };
    // SAFETY: the kernel copies the program during the call.
    unsafe {
        assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
        let mode = libc::SECCOMP_MODE_FILTER;
        assert_eq!(libc::prctl(libc::PR_SET_SECCOMP, mode, &program), 0);
    }
}

/// Forks beside a thread that has used Python, and runs `body` in the child.
fn in_a_child(body: impl FnOnce()) {
    if support::EMULATOR.is_some() {
        return support::skip("qemu has no filter for system calls");
    }
    support::in_fresh_process(|| {
        run("import atexit, os, warnings\nwarnings.simplefilter('ignore')");
        let (attached, has_attached) = mpsc::channel();
        thread::spawn(move || {
            attached.send(eval::<i32>("1")).unwrap();
            loop {
                thread::park();
            }
        });
        has_attached.recv().unwrap();
        match eval("os.fork()") {
            0 => {
                forbid_threads();
                body();
                unreachable!("the child did not end");
            }
            child => support::wait_for_fork(child).unwrap(),
        }
    });
}

#[test]
fn starts_no_other_to_exit() {
    in_a_child(|| {
        run("atexit.register(os._exit, 0)");
        support::exit_from_fork(1)
    });
}

#[test]
fn starts_no_other_to_show_an_error() {
    in_a_child(|| {
        let error = Python::attach(|py| py.run("raise KeyError(7)")).unwrap_err();
        let text = format!("{error} {error:?}");
        let is_shown = text.starts_with("KeyError: 7") && text.contains("Traceback");
        run(&format!("os._exit({})", i32::from(!is_shown)));
    });
}

/// The caller may hold a lock that some unrelated destructor needs.
#[test]
fn frees_no_dropped_handle_while_it_shows_an_error() {
    in_a_child(|| {
        run("class Fails:\n    def __del__(self): os._exit(1)");
        let (handle, error) =
            Python::attach(|py| Ok((py.eval("Fails()")?.unbind(), py.run("1 / 0").unwrap_err())))
                .unwrap();
        drop(handle);
        let is_shown = format!("{error:?}").contains("Traceback");
        // SAFETY: it only ends the process.
        unsafe { libc::_exit(i32::from(!is_shown)) }
    });
}
