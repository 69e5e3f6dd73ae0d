//! A program without `allow_static_python!()`, on a Python that has no shared library.

mod once {
    use python_capi::Python;

    use crate::support::{self, unusable};

    #[test]
    fn it_is_refused_with_a_remedy_for_the_user_and_one_for_the_author() {
        let Some(executable) = unusable("no-library") else {
            return;
        };
        let prefix = executable.ancestors().nth(2).unwrap();
        let child = support::fresh().env_clear().env("CONDA_PREFIX", prefix);
        let child = child.env("PYTHON_CAPI_TIMEOUT", "3600").run(|| {
            let by_version = python_capi::Finder::new().python("3.15").find().map(drop);
            for refused in [Python::attach(|_| Ok(())), by_version] {
                let message = refused.unwrap_err().to_string();
                for part in [
                    "CONDA_PREFIX",
                    "no shared library",
                    "/lib/libpython3.15.so.1.0",
                    "libpython on conda",
                    "--enable-shared",
                    "allow_static_python!()",
                ] {
                    assert!(message.contains(part), "no {part:?} in {message}");
                }
            }
        });
        child.map(support::Output::success);
    }
}
