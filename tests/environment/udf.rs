//! The `udf` example, with a plugin that has a header.

mod once {
    use std::process::Command;

    use crate::setup::*;
    use crate::support;
    use crate::user::{Installer, User};

    const HEADER: &str = "# /// script\r\n# dependencies = [\"alpha\"]\r\n# ///\r\n";
    const PLUGIN: &str = "import alpha\r\ndef row(x): return alpha.VERSION * x\r\n";

    fn udf(user: &User, plugin: &str) -> Command {
        write(&user.at("plugin.py"), plugin);
        write(&user.at("data.csv"), "x\n4\n");
        let mut command = user.command(&support::example("udf"));
        command.args(["plugin.py", "data.csv"]);
        command
    }

    #[test]
    fn only_a_plugin_with_a_header_gets_an_environment() {
        let Some(user) = User::with(Installer::Uv) else {
            return;
        };
        let without = outcome(&mut udf(&user, PLUGIN), 2);
        assert_contains(&without.stderr, &["No module named 'alpha'"]);
        assert_eq!(user.environments(), 0);

        let with = outcome(&mut udf(&user, &format!("{HEADER}{PLUGIN}")), 0);
        assert_eq!(with.stdout, "x,row\n4,8.0");
        assert!(!with.stderr.contains("alpha"), "progress in a pipe: {with}");

        let absent = outcome(&mut udf(&user, &HEADER.replace("alpha", "absent")), 2);
        assert_contains(
            &absent.stderr,
            &["udf: cannot install absent", "was not found"],
        );
    }

    #[test]
    #[cfg(unix)] // Python's `pty` is not on Windows.
    fn progress_reaches_a_terminal() {
        let Some(user) = User::with(Installer::Uv) else {
            return;
        };
        let udf = udf(&user, &format!("{HEADER}{PLUGIN}"));
        let code = "import os, subprocess, sys
reader, terminal = os.openpty()
with subprocess.Popen(sys.argv[1:], stderr=terminal), open(reader, 'rb', 0) as lines:
    os.close(terminal)
    try:
        for line in lines: print(ascii(line))
    except OSError:
        pass";
        let mut command = user.command(&support::python().executable);
        command
            .args(["-c", code])
            .arg(udf.get_program())
            .args(udf.get_args());
        assert_contains(
            &printed(&mut command),
            &["Making an environment", "+ alpha==2", "4,8.0"],
        );
    }
}
