//! Asks an executable about itself, when its files do not tell.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, thread};

use super::files::path_folders;
use super::installation::{self, Installation};
use super::loaded::Wrapper;
use super::os;
use super::rejection::Rejection;
use super::time_limit::{self, time_limit};
use super::version::{Build, Version};

const OUTPUT_LIMIT: usize = 1 << 20;

/// Prints its fields between two marks, since a wrapper may print too. Paths travel as their bytes.
///
/// A Nix environment's `python3` is a wrapper that describes the environment in two variables,
/// for a `sitecustomize` that does not run here.
const SCRIPT: &str = "import os, sys, sysconfig; get = sysconfig.get_config_var; \
    flags = 't' * bool(get('Py_GIL_DISABLED')) + 'd' * hasattr(sys, 'gettotalrefcount'); \
    fields = ['', 'python-capi', sys.implementation.name, '%d.%d.%d' % sys.version_info[:3], flags, \
    os.environ.get('NIX_PYTHONEXECUTABLE') or sys.executable, sys.base_prefix, get('LIBDIR') or '', \
    os.environ.get('NIX_PYTHONPATH', ''), \
    *('='.join(item) for item in os.environ.items() if item[0].startswith('PYTHON')), 'end', '']; \
    sys.stdout.buffer.write(bytes(1).join(map(os.fsencode, fields))); sys.stdout.flush()";
const END: &[u8] = b"\0end\0";

pub(super) fn ask(program: &Path) -> Result<(Installation, Version), Rejection> {
    let mut command = Command::new(program);
    // These flags keep the working folder, `.pth` files and `PYTHON*` variables from taking effect.
    command.args(["-I", "-S", "-c", SCRIPT]);
    // Only what a wrapper sets counts: the host may have these for another Python.
    command
        .env_remove("NIX_PYTHONEXECUTABLE")
        .env_remove("NIX_PYTHONPATH");
    // A shim searches PATH too, and must not look in the working folder, which an empty PATH means.
    match env::join_paths(path_folders()) {
        Ok(path) if !path.is_empty() => command.env("PATH", path),
        _ => command.env_remove("PATH"),
    };
    let (status, output) = run(command)?;
    let parts = output.split(|&byte| byte == 0);
    let fields = Vec::from_iter(parts.skip_while(|part| part != b"python-capi").skip(1));
    let end = fields.iter().position(|part| part == b"end").unwrap_or(0);
    let [
        implementation,
        version,
        flags,
        executable,
        prefix,
        folder,
        nix_path,
        ref variables @ ..,
    ] = fields[..end]
    else {
        return Err(no_answer(status, &output));
    };
    match implementation {
        b"cpython" => {}
        b"pypy" => return Err(Rejection::not_cpython("PyPy")),
        other => return Err(Rejection::not_cpython(&String::from_utf8_lossy(other))),
    }
    let executable = os::path_from(executable);
    let version = Version::parse(&String::from_utf8_lossy(version))
        .filter(|_| executable.is_absolute())
        .ok_or_else(|| Rejection::unusable("it does not know its version or its own executable"))?;
    let build = Build::with_flags(version.series(), flags);
    let libraries = installation::libraries(build, &os::path_from(prefix), &os::path_from(folder));
    Ok((
        Installation {
            build,
            executable,
            libraries,
            wrapper: Wrapper {
                path: program.to_owned(),
                variables: changes(variables),
                site_folders: env::split_paths(&os::path_from(nix_path))
                    .filter(|it| it.is_absolute())
                    .collect(),
            },
        },
        version,
    ))
}

/// How the `NAME=value` pairs that Python was given differ from the host's variables.
fn changes(given: &[&[u8]]) -> BTreeMap<String, OsString> {
    let own =
        env::vars_os().map(|(name, _)| (name.to_string_lossy().into_owned(), OsString::new()));
    let given = given.iter().filter_map(|pair| {
        let (name, value) = pair.split_at(pair.iter().position(|&byte| byte == b'=')?);
        Some((
            String::from_utf8_lossy(name).into_owned(),
            os::path_from(&value[1..]).into(),
        ))
    });
    let mut all = BTreeMap::new();
    all.extend(own.chain(given));
    all.retain(|name, value| {
        is_read_by_python(name) && *value != env::var_os(name).unwrap_or_default()
    });
    all
}

/// Whether a Python that runs a script may read the variable `name`.
fn is_read_by_python(name: &str) -> bool {
    name.strip_prefix("PYTHON").is_some_and(|rest| {
        !["", "STARTUP"].contains(&rest)
            && !rest.starts_with("_CAPI_")
            && rest
                .chars()
                .all(|it| matches!(it, 'A'..='Z' | '0'..='9' | '_'))
    })
}

fn no_answer(status: Option<ExitStatus>, output: &[u8]) -> Rejection {
    if line_starting(output, b"Unknown option: -I").is_some() {
        return Rejection::unusable("it is Python 2, which is too old");
    }
    let status = status.map_or("it ended".to_owned(), |status| status.to_string());
    let first = line_starting(output, b"");
    Rejection::unusable(format!(
        "it did not answer as a Python does ({status}): {}",
        first.as_deref().unwrap_or("no output")
    ))
}

/// The first line of `output` that is not blank and begins with `start`, made fit for a message.
pub(crate) fn line_starting(output: &[u8], start: &[u8]) -> Option<String> {
    let mut lines = output.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let line = lines.find(|line| !line.is_empty() && line.starts_with(start))?;
    let mut line = line[..line.len().min(200)].to_vec();
    line.retain(|byte| !byte.is_ascii_control());
    Some(String::from_utf8_lossy(&line).into_owned())
}

/// Runs `command` with no input and a time limit, and gives its status and both of its outputs.
///
/// The status is unknown in a host that ignores `SIGCHLD`.
pub(crate) fn run(command: Command) -> Result<(Option<ExitStatus>, Vec<u8>), Rejection> {
    let cannot_run = |error| Rejection::unusable(format!("it cannot be run: {error}"));
    let remedy = format!(
        "set {} to the seconds that it needs, or choose another Python",
        time_limit::VARIABLE
    );
    let limit = time_limit().map_err(|reason| Rejection::new(reason, &remedy))?;
    let began = Instant::now();
    let (reader, writer) = io::pipe().map_err(cannot_run)?;
    let (sender, receiver) = mpsc::channel();
    let read = move || _ = sender.send(read_answer(reader));
    thread::Builder::new().spawn(read).map_err(cannot_run)?;
    let mut child = spawn(command, writer).map_err(cannot_run)?;
    let output = receiver.recv_timeout(limit);
    let status = loop {
        match child.try_wait() {
            Ok(None) if began.elapsed() < limit => thread::sleep(Duration::from_millis(1)),
            Ok(None) => break kill(child).ok(),
            ended => break ended.ok().flatten(),
        }
    };
    let late = |_| Rejection::new(format!("it did not answer within {limit:?}"), remedy);
    Ok((status, output.map_err(late)?))
}

/// Consumes `command`, which would otherwise keep the pipe open after the child has ended.
fn spawn(mut command: Command, output: io::PipeWriter) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    // A console program gets a window of its own when a graphical one starts it.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut command,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );
    command.stdin(Stdio::null()).stdout(output.try_clone()?);
    command.stderr(output).spawn()
}

/// Ends `child` and its descendants. On Windows, Python's launchers end their own child.
fn kill(mut child: Child) -> io::Result<ExitStatus> {
    // SAFETY: the child has not been reaped, so its id still names the group that it leads.
    #[cfg(unix)]
    unsafe {
        libc::killpg(child.id() as libc::pid_t, libc::SIGKILL)
    };
    child.kill()?;
    child.wait()
}

/// Reads up to the answer's closing mark, since a wrapper may leave a process that keeps the pipe open.
fn read_answer(mut reader: io::PipeReader) -> Vec<u8> {
    let (mut answer, mut chunk) = (Vec::new(), [0; 4096]);
    while answer.len() < OUTPUT_LIMIT {
        let start = answer.len().saturating_sub(END.len());
        match reader.read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => break,
            Ok(count) => answer.extend_from_slice(&chunk[..count]),
        }
        if answer[start..].windows(END.len()).any(|part| part == END) {
            break;
        }
    }
    answer
}
