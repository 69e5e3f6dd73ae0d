//! The C compiler, as something that answers questions. Nothing that it builds is run.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use python_capi_manifest::is_header_name;
use tempfile::TempDir;

use super::numpy;
use super::tokens::is_word_character;
use crate::Result;
use crate::target::Target;

/// Precedes the answers in the object file.
const MARK: &str = "python-capi answers:";
/// The file name under which the compiler reports a question that it cannot compile.
const QUESTIONS: &str = "python-capi-question";
const INSTALL: &str = if cfg!(windows) {
    "install GCC (MinGW-w64) or Clang and put it on PATH, or name one in `CC`; MSVC's `cl` cannot be used"
} else {
    "install GCC or Clang (`apt install gcc`, `dnf install gcc`, `xcode-select --install`), or name one in `CC`"
};

/// A constant expression, and declarations that it needs. Each is one line of C.
pub struct Question {
    pub declarations: String,
    pub expression: String,
}

impl From<String> for Question {
    fn from(expression: String) -> Self {
        Self {
            declarations: String::new(),
            expression,
        }
    }
}

/// Whether a text has been through the preprocessor. If so, no macro can touch the questions.
#[derive(Clone, Copy)]
pub enum Stage {
    Raw,
    Preprocessed,
}

/// A compiler that sees one interpreter's headers.
pub struct Compiler {
    program: OsString,
    flags: Vec<OsString>,
    include: PathBuf,
    /// Further folders of headers: the user's, and numpy's.
    folders: Vec<PathBuf>,
    minor: u8,
    scratch: TempDir,
    /// What to advise when headers do not compile.
    remedy: OnceCell<String>,
}

impl Compiler {
    pub fn new(target: &Target, folders: &[PathBuf]) -> Result<Self> {
        let include = target.headers()?.to_owned();
        if let Some(folder) = folders.iter().find(|folder| !folder.is_dir()) {
            return Err(format!(
                "`--include` needs a folder, which {} is not",
                folder.display()
            ));
        }
        let (program, flags) = from_environment()?;
        let scratch = tempfile::tempdir().map_err(|error| error.to_string())?;
        let mut compiler = Self {
            program,
            flags,
            include,
            folders: folders
                .iter()
                .chain(&target.numpy_headers)
                .cloned()
                .collect(),
            minor: target.minor,
            scratch,
            remedy: OnceCell::new(),
        };
        let only_clang = "#ifndef __clang__\n#error\n#endif\n";
        if compiler.compile(only_clang, Stage::Raw, &["-E"])?.is_ok() {
            compiler.flags.push("-ferror-limit=0".into());
        }
        if cfg!(all(windows, target_pointer_width = "64")) {
            // Some versions of pyconfig.h work this out only under MSVC.
            compiler.flags.push("-DMS_WIN64=".into());
        }
        // On Windows one pyconfig.h serves both flavours.
        let flavour = target.free_threaded.then_some("-DPy_GIL_DISABLED=1");
        compiler.flags.extend(flavour.map(OsString::from));
        Ok(compiler)
    }

    /// The folder of `Python.h`.
    pub fn include(&self) -> &Path {
        &self.include
    }

    /// C that defines `switch`, then includes `Python.h` and `headers`.
    pub fn includes<'a>(&self, switch: &str, headers: impl IntoIterator<Item = &'a str>) -> String {
        let minor = self.minor;
        let mut text = format!(
            "#define {switch} 1\n#include <Python.h>\n#include <stddef.h>\n\
             #if PY_MINOR_VERSION != {minor}\n#error these headers are not those of Python 3.{minor}\n#endif\n"
        );
        for header in headers {
            if numpy::owns(header) {
                _ = writeln!(
                    text,
                    "#ifndef {0}\n#define {0} {1}\n#endif",
                    numpy::TARGET,
                    numpy::INSTALLED
                );
            }
            _ = writeln!(text, "#include <{header}>");
        }
        text
    }

    /// Whether it is in Python's folder, in numpy's or in one that the user gave.
    pub fn has_header(&self, header: &str) -> bool {
        let mut folders = [&self.include].into_iter().chain(&self.folders);
        is_header_name(header) && folders.any(|folder| folder.join(header).is_file())
    }

    /// As [`has_header`](Self::has_header), but the compiler's own folders count too.
    pub fn can_include(&self, header: &str) -> bool {
        let test = format!("#if !__has_include(<{header}>)\n#error\n#endif\n");
        self.has_header(header) || (is_header_name(header) && self.accepts(&test))
    }

    fn accepts(&self, source: &str) -> bool {
        matches!(self.compile(source, Stage::Raw, &["-c"]), Ok(Ok(_)))
    }

    /// The macros that `source` defines, each with what follows its name.
    pub fn macros(&self, source: &str) -> Result<BTreeMap<String, String>> {
        let output = self.compile(source, Stage::Raw, &["-E", "-dM"])?;
        let text = output.map_err(|errors| self.failure(&errors))?;
        let definition = |line: &str| {
            let line = line.strip_prefix("#define ")?;
            let (name, body) =
                line.split_at(line.find(|c| !is_word_character(c)).unwrap_or(line.len()));
            Some((name.to_owned(), body.to_owned()))
        };
        Ok(String::from_utf8_lossy(&text)
            .lines()
            .filter_map(definition)
            .collect())
    }

    pub fn preprocess(&self, source: &str) -> Result<String> {
        let output = self.compile(source, Stage::Raw, &["-E"])?;
        let text = output.map_err(|errors| self.failure(&errors))?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    /// The value of each question after `context`, or `None` for one that does not compile.
    pub fn ask(
        &self,
        context: &str,
        stage: Stage,
        questions: &[Question],
    ) -> Result<Vec<Option<u32>>> {
        let mut refused = HashSet::new();
        let object = loop {
            let errors =
                match self.compile(&program(context, questions, &refused), stage, &["-c"])? {
                    Ok(object) => break object,
                    Err(errors) => errors,
                };
            let known = refused.len();
            let places = errors.split(QUESTIONS).skip(1);
            refused
                .extend(places.filter_map(|place| place.split(':').nth(1)?.parse::<usize>().ok()));
            if refused.len() == known {
                return Err(self.failure(&errors));
            }
        };
        let start = object
            .windows(MARK.len())
            .position(|bytes| bytes == MARK.as_bytes());
        let answers =
            start.and_then(|start| object[start + MARK.len()..].get(..4 * questions.len()));
        let answers = answers.ok_or_else(|| self.failure("its object file holds no answers"))?;
        let numbered = answers.as_chunks().0.iter().zip(1..);
        Ok(numbered
            .map(|(bytes, line)| (!refused.contains(&line)).then(|| u32::from_ne_bytes(*bytes)))
            .collect())
    }

    /// The compiler's product, or else what it said.
    fn compile(
        &self,
        text: &str,
        stage: Stage,
        mode: &[&str],
    ) -> Result<std::result::Result<Vec<u8>, String>> {
        let input = self.scratch.path().join(match stage {
            Stage::Raw => "check.c",
            Stage::Preprocessed => "check.i",
        });
        let product = self.scratch.path().join("product");
        fs::write(&input, text)
            .map_err(|error| format!("cannot write {}: {error}", input.display()))?;
        let mut command = self.command();
        for folder in ["", "internal", "internal/mimalloc"] {
            command.arg("-I").arg(self.include.join(folder));
        }
        for folder in &self.folders {
            command.arg("-I").arg(folder);
        }
        command
            .args(mode)
            .args(["-w", "-fno-lto", "-o"])
            .args([&product, &input]);
        let output = self.run(&mut command)?;
        Ok(match fs::read(&product) {
            Ok(bytes) if output.status.success() => Ok(bytes),
            _ => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
        })
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.flags).stdin(Stdio::null());
        command
    }

    fn run(&self, command: &mut Command) -> Result<Output> {
        let program = self.program.display();
        command
            .output()
            .map_err(|error| format!("cannot run the C compiler `{program}`: {error}\n{INSTALL}"))
    }

    fn failure(&self, said: &str) -> String {
        let lines = said.lines().take(12).map(|line| format!("  {line}\n"));
        format!(
            "`{}` cannot compile the headers\n{}{}",
            self.program.display(),
            String::from_iter(lines),
            self.remedy.get_or_init(|| self.find_remedy()),
        )
    }

    /// Compiles more and more, to learn which part is at fault.
    fn find_remedy(&self) -> String {
        if !self.accepts("int python_capi;\n") {
            format!("it compiles no C at all; {INSTALL}")
        } else if !self.accepts("#include <stdio.h>\n#include <stdlib.h>\n") {
            let install = match env::consts::OS {
                "windows" => "MinGW-w64's, or the Windows SDK's for Clang",
                "macos" => "`xcode-select --install`",
                _ => "`apt install libc6-dev`, `dnf install glibc-devel`",
            };
            format!("it needs the C library's headers too ({install})")
        } else if !self.accepts(&self.includes("PYTHON_CAPI", [])) {
            format!(
                "the Python.h in {} fails by itself; reinstall this Python's headers, or name another GCC or Clang in `CC`",
                self.include.display()
            )
        } else {
            "if a header needs another before it, give both in that order: `header = [\"first.h\", \"second.h\"]`, \
             or `--header` twice for a constant or a member; if a file was not found, give its folder with `--include`"
                .to_owned()
        }
    }
}

/// `CC` is a path, or a command with arguments such as `ccache gcc`.
fn from_environment() -> Result<(OsString, Vec<OsString>)> {
    let value = env::var_os("CC").unwrap_or_default();
    if Path::new(&value).is_file() {
        return Ok((value, Vec::new()));
    }
    let words = value.to_str().and_then(|command| match cfg!(windows) {
        // A backslash there is part of a path, and no escape.
        true => shlex::split(&command.replace('\\', "/")),
        false => shlex::split(command),
    });
    let words = words.ok_or_else(|| {
        format!(
            "`CC` is not a command: {}; check its quotes",
            value.display()
        )
    })?;
    let mut words = words.into_iter().map(OsString::from);
    Ok((words.next().unwrap_or_else(on_path), words.collect()))
}

/// The first of the usual names that is on PATH: compilers for Windows often come without a `cc`.
fn on_path() -> OsString {
    let path = env::var_os("PATH").unwrap_or_default();
    let is_there = |name: &&str| {
        let file = format!("{name}{}", env::consts::EXE_SUFFIX);
        env::split_paths(&path).any(|folder| folder.join(&file).is_file())
    };
    ["cc", "gcc", "clang"]
        .into_iter()
        .find(is_there)
        .unwrap_or("cc")
        .into()
}

/// Question N stands on line N of an imaginary file, so that errors say which to leave out.
fn program(context: &str, questions: &[Question], refused: &HashSet<usize>) -> String {
    let mut text = format!("{context}\n# 1 \"{QUESTIONS}\"\n");
    let mut table = String::new();
    for (question, line) in questions.iter().zip(1..) {
        if refused.contains(&line) {
            table.push_str("0, ");
        } else {
            let Question {
                declarations,
                expression,
            } = question;
            _ = write!(
                text,
                "{declarations} enum {{ python_capi_{line} = ({expression}) }};"
            );
            _ = write!(table, "python_capi_{line}, ");
        }
        text.push('\n');
    }
    const {
        assert!(
            MARK.len().is_multiple_of(4),
            "padding would follow the mark"
        )
    };
    let (mark, count) = (MARK.len(), questions.len() + 1);
    _ = writeln!(
        text,
        "# 1 \"answers\"\nconst struct {{ char mark[{mark}]; unsigned answers[{count}]; }} python_capi = {{ \"{MARK}\", {{ {table}0 }} }};"
    );
    text
}
