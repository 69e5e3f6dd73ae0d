//! Reads a library's header for what loaders explain badly, or do not survive.

use std::env::consts::ARCH;
use std::fs;
use std::path::Path;

use super::files::{head, size};
use super::rejection::Rejection;

/// Rust's name for a processor, and its numbers in ELF and PE files.
const MACHINES: [(&str, u64, u64); 4] = [
    ("x86", 3, 0x14c),
    ("x86_64", 62, 0x8664),
    ("arm", 40, 0x1c4),
    ("aarch64", 183, 0xaa64),
];

/// Rejects a static, foreign or truncated library. Any other fault is left to the loader, as are
/// all Mach-O files, whose loader explains itself well.
pub(super) fn check(library: &Path) -> Result<(), Rejection> {
    let (header, shown) = (head(library).unwrap_or_default(), library.display());
    if header.starts_with(b"!<arch>") {
        return Err(Rejection::unusable(format!(
            "{shown} is a static library, which cannot be loaded"
        )));
    }
    if let Some(machine) = machine(&header).filter(|&machine| machine != ARCH) {
        return Err(Rejection::new(
            format!("{shown} is built for {machine}, and this program for {ARCH}"),
            format!("install Python for {ARCH}, or choose another with PYTHON_CAPI_PYTHON"),
        ));
    }
    // The loader maps a half-copied ELF file without complaint, then dies of `SIGBUS`.
    if section_table(&header) > size(library) {
        return Err(Rejection::damaged(format!(
            "{shown} cannot be loaded: the file is truncated"
        )));
    }
    Ok(())
}

/// Rejects a Python whose `executable`, if it has one, shows that this program can never load it.
pub(super) fn check_program(executable: Option<&Path>) -> Result<(), Rejection> {
    if cfg!(all(target_os = "linux", target_feature = "crt-static")) {
        return Err(Rejection::new(
            "this program is linked statically, and so cannot load any Python",
            "the program's author must build it with RUSTFLAGS=-Ctarget-feature=-crt-static",
        ));
    }
    let header = executable.and_then(head).unwrap_or_default();
    // The path of its loader follows the program headers.
    let start = &header[..header.len().min(2048)];
    other_c_library(start).map_or(Ok(()), Err)
}

/// Why the loader refused `library`, given its own message.
pub(super) fn explain_failure(library: &Path, cause: &str) -> Rejection {
    let damaged = || Rejection::damaged(format!("{} cannot be loaded: {cause}", library.display()));
    other_c_library(&fs::read(library).unwrap_or_default()).unwrap_or_else(damaged)
}

/// The rejection of an ELF file that names the loader or library of glibc in a musl program, or the reverse.
fn other_c_library(file: &[u8]) -> Option<Rejection> {
    elf_form(file).filter(|_| cfg!(target_os = "linux"))?;
    let (own, other, names) = match cfg!(target_env = "musl") {
        true => ("musl", "glibc", ["/ld-linux", "\0libc.so.6\0"]),
        false => ("glibc", "musl", ["/ld-musl-", "\0libc.musl-"]),
    };
    let is_named = |name: &&str| file.windows(name.len()).any(|part| part == name.as_bytes());
    names.iter().any(is_named).then(|| {
        Rejection::new(
            format!("it is built for {other}, and this program for {own}"),
            format!(
                "use this program's build for {other}, or choose a Python for {own} with PYTHON_CAPI_PYTHON"
            ),
        )
    })
}

fn machine(header: &[u8]) -> Option<&'static str> {
    let (elf, pe) = if header.starts_with(b"MZ") {
        // An Arm64EC program also loads x86_64 libraries.
        let start = number(header, 0x3c, 4, false).filter(|_| ARCH != "arm64ec")?;
        let signed = header.get(start as usize..)?.strip_prefix(b"PE\0\0")?;
        (0, number(signed, 0, 2, false)?)
    } else {
        (number(header, 18, 2, elf_form(header)?.1)?, 0)
    };
    let known = MACHINES.iter().find(|it| it.1 == elf || it.2 == pe);
    known.map(|it| it.0)
}

/// The offset of an ELF file's section table, which follows everything that the loader maps.
fn section_table(header: &[u8]) -> Option<u64> {
    match elf_form(header)? {
        (true, big_endian) => number(header, 40, 8, big_endian),
        (false, big_endian) => number(header, 32, 4, big_endian),
    }
}

/// Whether an ELF file is 64-bit, and whether it is big-endian.
fn elf_form(header: &[u8]) -> Option<(bool, bool)> {
    match header.strip_prefix(b"\x7fELF")? {
        [class, order, ..] => Some((*class == 2, *order == 2)),
        _ => None,
    }
}

fn number(bytes: &[u8], offset: usize, width: usize, big_endian: bool) -> Option<u64> {
    let bytes = bytes.get(offset..offset + width)?.iter();
    let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
    Some(match big_endian {
        true => bytes.fold(0, append),
        false => bytes.rfold(0, append),
    })
}
