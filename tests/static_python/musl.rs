//! A program for musl, on the Debian that builds it.

mod once {
    use std::path::Path;

    use python_capi::Finder;

    #[test]
    fn a_python_for_glibc_gets_its_own_remedy() {
        crate::support::in_fresh_process(|| {
            let executable = Path::new("/usr/bin/python3").canonicalize().unwrap();
            // Any library for glibc will do, and libpython may not be installed.
            let standard = Path::new("/usr/lib").join(executable.file_name().unwrap());
            let mut modules = standard.join("lib-dynload").read_dir().unwrap();
            let library = modules.find_map(|it| {
                Some(it.unwrap().path()).filter(|it| it.to_string_lossy().contains("/_ssl."))
            });
            for choice in [executable, library.unwrap()] {
                let message = Finder::new().python(choice).find().unwrap_err().to_string();
                let expected = "it is built for glibc, and this program for musl\n\
                    remedy: use this program's build for glibc, or choose a Python for musl";
                assert!(message.contains(expected), "{message}");
            }
        });
    }
}
