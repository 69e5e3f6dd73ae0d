//! What a worker on Unix does not take over from its host.

mod once {
    use std::io::Read;
    use std::os::fd::AsRawFd;
    use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

    use crate::setup::*;

    #[test]
    fn a_descriptor_that_the_host_closes_is_closed() {
        let builder = builder();
        support::in_fresh_process(|| {
            let (mut reader, writer) = std::io::pipe().unwrap();
            // SAFETY: both are open. The writer is left as C code opens one, to be inherited.
            unsafe {
                libc::fcntl(writer.as_raw_fd(), libc::F_SETFD, 0);
                libc::fcntl(reader.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK);
            }
            let _pool = builder.build().unwrap();
            drop(writer);
            assert_eq!(reader.read(&mut [0]).unwrap(), 0);
        });
    }

    #[test]
    fn a_descriptor_that_the_worker_opened_before_serve_stays_open() {
        static OWN: AtomicI32 = AtomicI32::new(-1);
        static IS_OPEN: Job<(), bool> = Job::new("is_open", |_, ()| {
            // SAFETY: it only asks.
            Ok(unsafe { libc::fcntl(OWN.load(Relaxed), libc::F_GETFD) } == 0)
        });
        if std::env::var_os("PYTHON_CAPI_WORKER").is_some() {
            // SAFETY: the path is a C string. A C library would open its log in this way.
            OWN.store(
                unsafe { libc::open(c"/dev/null".as_ptr(), libc::O_WRONLY) },
                Relaxed,
            );
        }
        let pool = builder_with(&[&IS_OPEN]).build().unwrap();
        assert!(pool.run(&IS_OPEN, ()).unwrap());
    }

    #[test]
    fn a_job_learns_the_status_of_its_children() {
        let builder = builder();
        support::in_fresh_process(|| {
            // SAFETY: this process has no other test.
            unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
            let code = "__import__('subprocess').call('exit 3', shell=True)";
            assert_eq!(eval(&builder.build().unwrap(), code), "3");
        });
    }

    /// A terminal stops a process outside its foreground group that reads it, or with `TOSTOP` writes.
    #[test]
    fn the_hosts_terminal_stops_no_job() {
        let builder = builder().timeout(std::time::Duration::from_secs(30));
        support::in_fresh_process(|| {
            // SAFETY: this process has no other test, and zeros are a valid `termios`.
            let terminal = unsafe {
                let master = libc::posix_openpt(libc::O_RDWR | libc::O_CLOEXEC);
                assert_eq!([libc::grantpt(master), libc::unlockpt(master)], [0, 0]);
                assert_ne!(libc::setsid(), -1);
                let name = libc::ptsname(master);
                let own = libc::open(name, libc::O_RDWR | libc::O_CLOEXEC);
                assert_eq!(libc::ioctl(own, libc::TIOCSCTTY as _, 0), 0);
                let mut modes: libc::termios = std::mem::zeroed();
                libc::tcgetattr(own, &raw mut modes);
                modes.c_lflag |= libc::TOSTOP;
                assert_eq!(libc::tcsetattr(own, libc::TCSANOW, &raw const modes), 0);
                std::ffi::CStr::from_ptr(name).to_owned()
            };
            let pool = builder.build().unwrap();
            let open = format!("os.open({terminal:?}, os.O_WRONLY | os.O_NOCTTY)");
            assert_eq!(eval(&pool, &format!("os.write({open}, b'row')")), "3");
            let read = run(&pool, "open('/dev/tty').read()");
            fails(read, ErrorKind::Exception, &["OSError"]);
        });
    }
}
