//! Which executables are opened, and what they then find.

mod once {
    use std::ffi::{CStr, c_int};
    use std::path::{Path, PathBuf};
    use std::{env, fs, process, thread};

    use python_capi::__private::{Exports, from_address};
    use python_capi::{ErrorKind, Finder, Library, Python};
    use tempfile::{TempDir, tempdir};

    use crate::support::{self, attached, in_fresh_process, python_named};

    const FIXED: &str = "-fno-pie -no-pie";

    /// A build of `fake.c`.
    struct Fake(TempDir);

    impl Fake {
        /// `build` is a version with its flags, such as `3.14t`.
        fn new(build: &str, options: &str) -> Self {
            Self::in_folder(tempdir().unwrap(), build, options)
        }

        fn in_folder(folder: TempDir, build: &str, options: &str) -> Self {
            let (fake, mut cc) = (Self(folder), support::cc());
            fs::create_dir(fake.0.path().join("bin")).unwrap();
            let (series, flags) = build.split_at(4);
            cc.arg(support::root().join("tests/static_python/fake.c"));
            cc.arg(format!("-DVERSION=\"{series}.1\""));
            cc.arg(format!("-DFLAGS=\"{flags}\""));
            cc.arg(format!("-DHOST={}", process::id()));
            cc.arg(format!("-DMARK={:?}", fake.mark()));
            cc.args(["-rdynamic", "-o"]).arg(fake.executable());
            cc.args(options.split_whitespace());
            support::run(cc.current_dir(fake.0.path())).success();
            fake
        }

        fn executable(&self) -> PathBuf {
            self.0.path().join("bin/python")
        }

        /// It exists once any of the fake's code has run in this process.
        fn mark(&self) -> PathBuf {
            self.0.path().join("ran")
        }

        #[track_caller]
        fn assert_refused(&self, reason: &str) {
            let message = refusal(&self.executable());
            assert!(message.contains(reason), "no {reason:?} in {message}");
            assert!(!self.mark().exists(), "it ran, although {message}");
        }

        fn open(&self) -> Library {
            let library = Finder::new().python(self.executable()).find().unwrap();
            assert!(self.mark().exists());
            library
        }
    }

    #[track_caller]
    fn refusal(executable: &Path) -> String {
        let error = Finder::new().python(executable).find().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotFound);
        assert!(error.to_string().contains("\nremedy: "), "{error}");
        error.to_string()
    }

    fn function(library: &Library, name: &CStr) -> extern "C" fn() -> c_int {
        // SAFETY: each of the fake's functions that the tests call has this type.
        unsafe { from_address(library.address(name)) }.unwrap()
    }

    fn set(name: &str, value: &str) {
        // SAFETY: each test has a process of its own, whose other threads do not run now.
        unsafe { env::set_var(name, value) };
    }

    #[test]
    fn what_only_a_main_program_can_do_is_refused_before_it_runs() {
        in_fresh_process(|| {
            for (build, options, reason) in [
                ("3.14t", "", "free-threaded build"),
                ("3.12d", "", "debug build"),
                ("3.16", "", "does not know its version"),
                ("3.13", "-DLOCALS=40", "has thread-local variables"),
                ("3.12", "-DINITIALISED=8", "has thread-local variables"),
                ("3.13", "-DINITIALISED=9", "has thread-local variables"),
                ("3.13", "-DEXPORTED_LOCAL", "exports a thread-local"),
                ("3.12", "-DOTHER_COPY", "copy of the variable optind"),
                ("3.12", "-DPREINIT", "must run before"),
                ("3.12", "-DRESOLVER", "relocation of type 37"),
                ("3.12", "-DMALLOC", "replaces the C library's malloc"),
                ("3.12", "-fvisibility=hidden", "does not export the C API"),
                ("3.12", "-static", "does not export the C API"),
            ] {
                Fake::new(build, options).assert_refused(reason);
            }
            // None of that has used up the process's one choice.
            Fake::new("3.13", "-DINITIALISED=8").open();
        });
    }

    #[test]
    fn one_for_musl_gets_its_own_remedy() {
        in_fresh_process(|| {
            let fake = Fake::new("3.12", "-Wl,--dynamic-linker=/lib/ld-musl-none.so.1");
            let executable = fake.executable().with_file_name("python3.12");
            fs::rename(fake.executable(), &executable).unwrap();
            fs::create_dir_all(fake.0.path().join("lib/python3.12/os.py")).unwrap();
            let expected = "it is built for musl, and this program for glibc";
            assert!(refusal(&executable).contains(expected));
        });
    }

    #[test]
    fn listing_opens_none_and_nor_does_the_choice_of_another_micro_version() {
        let child = support::fresh().env_clear().env("PATH", "/usr/bin:/bin");
        let child = child.env("PYTHON_CAPI_TIMEOUT", "3600").run(|| {
            let (refused, fake) = (Fake::new("3.12", "-DPREINIT"), Fake::new("3.12", ""));
            let folders = [&refused, &fake].map(|it| it.0.path().join("bin"));
            set("PATH", env::join_paths(folders).unwrap().to_str().unwrap());
            let listed = Finder::new().candidates();
            assert!(listed[0].problem().unwrap().contains("must run before"));
            assert!(listed[0].remedy().unwrap().contains("libpython3.12"));
            assert!(listed[1].is_chosen());
            let real = fake.executable().canonicalize().unwrap();
            assert_eq!(listed[1].library(), Some(&*real));
            assert!(Finder::new().python("3.12.250").find().is_err());
            assert!(!refused.mark().exists() && !fake.mark().exists());
            fake.open();
        });
        child.map(support::Output::success);
    }

    #[test]
    fn a_truncated_one_is_refused() {
        let Some(python) = python_named("debian") else {
            return;
        };
        in_fresh_process(|| {
            let (folder, bytes) = (tempdir().unwrap(), fs::read(&python.base).unwrap());
            let name = python.base.file_name().unwrap();
            let executable = folder.path().join("bin").join(name);
            fs::create_dir(folder.path().join("bin")).unwrap();
            fs::create_dir_all(folder.path().join("lib").join(name).join("os.py")).unwrap();
            for length in [0, 20, 100, 5000, bytes.len() / 2, bytes.len() - 1] {
                fs::write(&executable, &bytes[..length]).unwrap();
                let message = refusal(&executable);
                assert!(message.contains("no sound ELF file"), "{message}");
            }
        });
    }

    #[test]
    fn one_whose_address_is_taken_is_refused_until_it_is_free() {
        in_fresh_process(|| {
            let (fake, wanted) = (Fake::new("3.12", FIXED), 0x40_0000 as *mut libc::c_void);
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            // SAFETY: without `MAP_FIXED`, this takes no memory that is in use.
            let taken = unsafe { libc::mmap(wanted, 4096, libc::PROT_NONE, flags, -1, 0) };
            assert_eq!(taken, wanted);
            fake.assert_refused("works only at one address");
            // SAFETY: nothing uses the page.
            unsafe { libc::munmap(taken, 4096) };
            fake.open();
        });
    }

    fn check_what_it_relies_on(options: &str) {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join("a.c"), "int beside(void) { return 7; }").unwrap();
        let mut cc = support::cc();
        cc.args([
            "-shared",
            "a.c",
            "-olibbeside.so",
            "-Wl,-soname,libbeside.so",
        ]);
        support::run(cc.current_dir(&folder)).success();
        let beside = "-DBESIDE -L. -lbeside -Wl,-rpath,/none:$ORIGIN/..";
        let fake = Fake::in_folder(folder, "3.13", &format!("-DLOCALS=28 {beside} {options}"));
        let library = fake.open();

        assert_eq!(function(&library, c"ask_beside")(), 7);
        assert_eq!(function(&library, c"output_descriptor")(), 1);
        assert_eq!(function(&library, c"child_sees_late")(), 0);
        set("LATE", "1");
        assert_eq!(function(&library, c"child_sees_late")(), 1);

        thread_local!(static OURS: std::cell::Cell<[u8; 200]> = const { std::cell::Cell::new([0; 200]) });
        let count = function(&library, c"count");
        let count_alone = || {
            OURS.set([0xff; 200]);
            (1..1000).for_each(|round| assert_eq!(count(), 28 * round));
            assert_eq!(OURS.get(), [0xff; 200]);
        };
        count_alone();
        // Later threads get the stacks, and so the thread-locals, of those that have ended.
        for _ in 0..3 {
            thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(count_alone)));
        }
    }

    #[test]
    fn one_with_a_fixed_address_gets_its_libraries_variables_and_thread_locals() {
        in_fresh_process(|| check_what_it_relies_on(FIXED));
    }

    #[test]
    fn so_does_one_that_is_position_independent_and_protects_its_pointers() {
        in_fresh_process(|| check_what_it_relies_on("-fpie -pie -Wl,-z,relro,-z,now"));
    }

    #[test]
    fn mimalloc_is_refused_whenever_it_is_asked_for() {
        let Some(python) = python_named("3.15") else {
            return;
        };
        in_fresh_process(|| {
            set("PYTHONMALLOC", "mimalloc");
            assert!(refusal(&python.executable).contains("unset PYTHONMALLOC"));
            set("PYTHONMALLOC", "malloc");
            Finder::new().python(&python.executable).find().unwrap();
            set("PYTHONMALLOC", "mimalloc_debug");
            let error = Python::attach(|_| Ok(())).unwrap_err();
            assert!(error.to_string().contains("unset PYTHONMALLOC"), "{error}");
            set("PYTHONMALLOC", "malloc");
            assert_eq!(
                thread::spawn(|| attached::eval::<u8>("6 * 7"))
                    .join()
                    .unwrap(),
                42
            );
        });
    }

    /// Its constructors leave a destructor for the thread, and a handler for the process's exit.
    #[test]
    fn the_thread_that_opened_it_ends_and_another_exits() {
        let Some(python) = python_named("3.15") else {
            return;
        };
        in_fresh_process(|| {
            let finder = Finder::new().python(&python.executable);
            thread::spawn(move || finder.find().unwrap())
                .join()
                .unwrap();
            attached::run("import ssl, sqlite3, ctypes");
            _ = thread::spawn(|| process::exit(0)).join();
        });
    }
}
