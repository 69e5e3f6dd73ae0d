//! What a job prints, reads, forks or writes into the channel.

use crate::setup::*;

#[test]
fn printing_and_reading_leave_the_channel_alone() {
    static PRINT: Job<(), ()> = Job::new("print", |_, ()| {
        println!("from Rust");
        assert_eq!(std::io::stdin().lines().count(), 0);
        Ok(())
    });
    let builder = builder_with(&[&PRINT]);
    let Some(output) = support::fresh().run(|| {
        let pool = builder.build().unwrap();
        assert_eq!(eval(&pool, "sys.stdin.read(), os.read(0, 9)"), "('', b'')");
        pool.run(&PRINT, ()).unwrap();
        run(
            &pool,
            "os.write(1, b'raw bytes'); print('before the crash')",
        )
        .unwrap();
        fails(run(&pool, "os._exit(1)"), ErrorKind::Crashed, &[]);
    }) else {
        return;
    };
    let output = output.success();
    assert_contains(
        &output.stderr,
        &["from Rust", "raw bytes", "before the crash"],
    );
    assert!(!output.stdout.contains("running 1 test"), "{output}");
}

#[test]
#[cfg(unix)]
fn a_fork_of_a_job_ends_as_a_script_would_and_never_answers() {
    let builder = builder().env("PYTHONWARNINGS", "ignore::DeprecationWarning");
    support::in_process_that_forks(|| {
        let pool = builder.build().unwrap();
        let worker = pid(&pool);
        for (ending, status) in [
            ("pass", 0),
            ("sys.exit(4)", 4 << 8),
            ("1 / 0", 1 << 8),
            ("segfault()", 11),
        ] {
            let code = format!(
                "child = os.fork()\nif not child: {ending}\nelse: status = os.waitpid(child, 0)[1]"
            );
            run(&pool, &code).unwrap();
            assert_eq!(eval(&pool, "status & ~0x80"), status.to_string());
        }
        let code = "import multiprocessing
with multiprocessing.get_context('fork').Pool(1) as pool: total = sum(pool.map(abs, [-1, -2]))";
        run(&pool, code).unwrap();
        assert_eq!((eval(&pool, "total"), pid(&pool)), ("3".to_owned(), worker));

        run(&pool, "child = os.fork() or time.sleep(600)").unwrap();
        let child = eval(&pool, "child").parse().unwrap();
        let error = fails(run(&pool, "os._exit(1)"), ErrorKind::Crashed, &[]);
        assert_eq!(
            details(&error).traceback(),
            None,
            "the line of the fork's crash"
        );
        wait_until(|| !is_running(child));
    });
}

mod once {
    use super::*;

    /// Finds the channel, and defines `answer`, which forges the answer to a worker's first job.
    #[cfg(unix)]
    const FORGERY: &str = "
import stat, struct
def is_socket(fd):
    try: return stat.S_ISSOCK(os.fstat(fd).st_mode)
    except OSError: return False
channel = max(filter(is_socket, range(256)))
def answer(body, size=None, code=0xfffffffd):
    size = len(body) if size is None else size
    os.write(channel, struct.pack('<IIQ', 0xfe70c1a9 + 3, code, size) + body)
";

    #[cfg(unix)]
    fn pool_with_forgery(extra: &[&dyn AnyJob]) -> Pool {
        let builder = builder_with(extra).setup(&RUN, format!("{PRELUDE}{FORGERY}"));
        builder.build().unwrap()
    }

    #[test]
    #[cfg(unix)]
    fn a_malformed_message_is_an_error_and_costs_the_worker() {
        let pool = pool_with_forgery(&[]);
        for (code, message) in [
            ("os.write(channel, b'x')", "bytes that are no message"),
            (
                "answer(b'', size=2**63)",
                "9223372036854775808 bytes, which is over the limit",
            ),
            ("answer(b'', code=5)", "a message that is no answer"),
            (
                "answer(b'\\xc1', code=0xfffffffc)",
                "an error that cannot be read",
            ),
            ("answer(b'half', size=8); os._exit(3)", "exit status: 3"),
            (
                "kept = os.dup(channel); __import__('socket').socket(fileno=kept).shutdown(1)",
                "closed its channel",
            ),
        ] {
            fails(
                run(&pool, &format!("{code}; time.sleep(600)")),
                ErrorKind::Crashed,
                &[message],
            );
        }
        assert_eq!(eval(&pool, "1 + 1"), "2");
    }

    #[test]
    #[cfg(unix)]
    fn a_forged_answer_is_checked_and_shifts_no_later_one() {
        #[derive(serde::Serialize, serde::Deserialize)]
        enum Chain {
            End,
            Link(Box<Chain>),
        }
        static CHAIN: Job<String, Chain> =
            Job::new("chain", |py, code| py.run(&code).map(|()| Chain::End));
        let pool = pool_with_forgery(&[&CHAIN]);
        for (body, message) in [
            (
                r"b'\x81\xa4Link' * 30000 + b'\xa3End'",
                "nests more than 128 deep",
            ),
            (
                r"b'\xdd\xff\xff\xff\xff'",
                "the result of the job \"chain\"",
            ),
        ] {
            let forged = pool.run(&CHAIN, format!("answer({body})"));
            fails(forged, ErrorKind::Unsupported, &[message]);
            fails(pool.run(&PID, ()), ErrorKind::Crashed, &["no message"]);
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_child_that_holds_the_channel_does_not_hide_a_crash() {
        let pool = pool_with_forgery(&[]);
        run(&pool, "os.set_inheritable(channel, True)").unwrap();
        let child = start_child(&pool);
        fails(
            run(&pool, "os._exit(5)"),
            ErrorKind::Crashed,
            &["exit status: 5"],
        );
        wait_until(|| !is_running(child));
    }

    #[test]
    fn an_oversized_value_is_refused_and_costs_no_worker() {
        let pool = builder().message_limit(1000).build().unwrap();
        let worker = pid(&pool);
        let remedy = "the limit is 1000; raise `PoolBuilder::message_limit`";
        fails(
            run(&pool, &"#".repeat(998)),
            ErrorKind::Unsupported,
            &["argument", "1001", remedy],
        );
        let result = pool.run(&EVAL, "'x' * 998".to_owned());
        fails(result, ErrorKind::Unsupported, &["result", remedy]);
        assert_eq!(eval(&pool, "'x' * 997").len(), 997);
        fails(
            run(&pool, "raise OSError('x' * 2000)"),
            ErrorKind::Exception,
            &[],
        );
        assert_eq!(pid(&pool), worker);
    }
}
