//! Reads an executable's ELF headers: what to refuse, what to edit in its copy, and what to do by hand.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use object::elf::{self, FileHeader64, ProgramHeader64, Rela64};
use object::read::elf::{Dyn, FileHeader, ProgramHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian, Pod, ReadCache, ReadRef, SymbolIndex};

use super::environ::{self, Spawn};

type Header = FileHeader64<LittleEndian>;
type Segment = ProgramHeader64<LittleEndian>;
type Data<'a> = &'a ReadCache<&'a File>;
type Symbols<'a> = SymbolTable<'a, Header, Data<'a>>;

const LE: LittleEndian = LittleEndian;
const WORD: u64 = 8;

/// An executable that can be opened as a library. Addresses are those of its headers.
#[derive(Default)]
pub struct Executable {
    /// How much of the file is loaded. The rest is for debuggers.
    length: u64,
    /// The bytes that differ in the copy, by their offset.
    edits: Vec<(u64, Vec<u8>)>,
    pub has_fixed_address: bool,
    pub thread_locals: Option<ThreadLocals>,
    /// The name and file of each library that it finds through `$ORIGIN`.
    pub libraries_beside: Vec<(PathBuf, PathBuf)>,
    /// Its own `stdin`, `stdout` and `stderr`.
    pub streams: Vec<(&'static CStr, u64)>,
    /// Its own `environ`.
    pub environ: Option<u64>,
    /// Its pointers to the functions that it passes `environ` to, each with a replacement.
    pub spawners: Vec<(Spawn, u64)>,
    /// What becomes read-only once it is relocated.
    pub relro: Range<u64>,
    /// Its first constructor, and the array of the others.
    pub init: Option<u64>,
    pub init_array: Range<u64>,
}

/// Sizes in bytes.
#[derive(Clone, Copy)]
pub struct ThreadLocals {
    /// Of all, with the most padding that their alignment may need.
    pub size: u64,
    /// Of those that do not start as zero.
    pub initialised: u64,
}

/// Why an executable is refused.
struct Refusal(String);

impl From<&str> for Refusal {
    fn from(why: &str) -> Self {
        Self(why.to_owned())
    }
}

impl From<object::Error> for Refusal {
    fn from(cause: object::Error) -> Self {
        Self(format!("it is no sound ELF file ({cause})"))
    }
}

const DAMAGED: &str = "its headers are damaged";

impl Executable {
    /// Reads `file`, which is at `path`. The error is the reason to refuse it.
    pub fn read(file: &File, path: &Path) -> Result<Self, String> {
        Self::parse(&ReadCache::new(file), path).map_err(|Refusal(why)| why)
    }

    /// Writes the edited copy of the `file` that was read.
    pub fn write_as_library(&self, mut file: &File, copy: &mut File) -> io::Result<()> {
        file.rewind()?;
        // The loader would map a short file without complaint, and then die of `SIGBUS`.
        if io::copy(&mut file.take(self.length), copy)? < self.length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut edits = self.edits.iter();
        edits.try_for_each(|(offset, bytes)| copy.write_all_at(bytes, *offset))
    }

    fn parse(data: Data<'_>, path: &Path) -> Result<Self, Refusal> {
        let header = Header::parse(data)?;
        if header.endian().is_err() || header.e_machine(LE) != elf::EM_X86_64 {
            return Err("it is built for another processor".into());
        }
        let segments = header.program_headers(LE, data)?;
        let sections: SectionTable<'_, Header, _> = header.sections(LE, data)?;
        let symbols = sections.symbols(LE, data, elf::SHT_DYNSYM)?;
        check_exports(&symbols)?;

        let mut executable = Self::default();
        executable.edit_header(*header);
        executable.read_segments(header.e_phoff(LE), segments);
        for table in executable.read_dynamic(data, segments, &symbols, path)? {
            executable.read_relocations(data, segments, &symbols, table)?;
        }
        Ok(executable)
    }

    /// Has the copy hold `entry` at `index` of the table at `offset`.
    fn edit<T: Pod>(&mut self, offset: u64, index: usize, entry: T) {
        let offset = offset + (index * size_of::<T>()) as u64;
        self.edits.push((offset, object::bytes_of(&entry).into()));
    }

    fn edit_header(&mut self, mut header: Header) {
        self.has_fixed_address = header.e_type(LE) == elf::ET_EXEC;
        header.e_type.set(LE, elf::ET_DYN);
        // The copy ends before the table of sections.
        header.e_shoff.set(LE, 0);
        header.e_shnum.set(LE, 0);
        header.e_shstrndx.set(LE, elf::SHN_UNDEF);
        self.edit(0, 0, header);
    }

    fn read_segments(&mut self, offset: u64, segments: &[Segment]) {
        for (index, mut segment) in segments.iter().copied().enumerate() {
            let (start, stored) = segment.file_range(LE);
            match segment.p_type(LE) {
                elf::PT_LOAD => {
                    self.length = self.length.max(start.saturating_add(stored));
                    continue;
                }
                // The loader would set aside a place that the code never looks at.
                elf::PT_TLS => {
                    self.thread_locals = Some(ThreadLocals {
                        size: segment.p_memsz(LE).saturating_add(segment.p_align(LE)),
                        initialised: stored,
                    });
                }
                // The loader would protect these pages before we have written to them.
                elf::PT_GNU_RELRO => self.relro = span(segment.p_vaddr(LE), segment.p_memsz(LE)),
                _ => continue,
            }
            segment.p_type.set(LE, elf::PT_NULL);
            self.edit(offset, index, segment);
        }
    }

    /// Reads the instructions for the loader. Gives the addresses of the tables of relocations.
    fn read_dynamic(
        &mut self,
        data: Data<'_>,
        segments: &[Segment],
        symbols: &Symbols<'_>,
        path: &Path,
    ) -> Result<[Range<u64>; 2], Refusal> {
        let mut all = segments.iter();
        let segment = all.find(|it| it.p_type(LE) == elf::PT_DYNAMIC);
        let segment = segment.ok_or(DAMAGED)?;
        let entries = segment.dynamic(LE, data)?.unwrap_or_default();
        let (mut needed, mut folders) = (Vec::new(), Vec::new());
        for (index, mut entry) in entries.iter().copied().enumerate() {
            let text = || entry.string(LE, symbols.strings());
            match entry.d_tag(LE) {
                elf::DT_NEEDED => needed.push(Path::new(OsStr::from_bytes(text()?))),
                elf::DT_RPATH | elf::DT_RUNPATH => folders.extend(from_origin(text()?, path)),
                elf::DT_PREINIT_ARRAY => {
                    return Err("it has code that must run before its libraries' does".into());
                }
                elf::DT_FLAGS_1 => entry.d_val.set(LE, entry.d_val(LE) & !elf::DF_1_PIE.0),
                // The loader ignores `DT_DEBUG` in a library.
                elf::DT_INIT | elf::DT_INIT_ARRAY | elf::DT_FINI | elf::DT_FINI_ARRAY => {
                    entry.d_tag.set(LE, elf::DT_DEBUG);
                }
                _ => {}
            }
            self.edit(segment.p_offset(LE), index, entry);
        }
        if !needed.contains(&Path::new("libc.so.6")) {
            return Err("it is not linked to glibc's shared library".into());
        }
        for name in needed {
            let file = folders
                .iter()
                .map(|it| it.join(name))
                .find(|it| it.exists());
            self.libraries_beside
                .extend(file.map(|it| (name.into(), it)));
        }
        let value = |tag| Some(entries.iter().find(|it| it.d_tag(LE) == tag)?.d_val(LE));
        let table =
            |start, size| value(start).map_or(0..0, |it| span(it, value(size).unwrap_or(0)));
        self.init = value(elf::DT_INIT);
        self.init_array = table(elf::DT_INIT_ARRAY, elf::DT_INIT_ARRAYSZ);
        Ok([
            table(elf::DT_RELA, elf::DT_RELASZ),
            table(elf::DT_JMPREL, elf::DT_PLTRELSZ),
        ])
    }

    fn read_relocations(
        &mut self,
        data: Data<'_>,
        segments: &[Segment],
        symbols: &Symbols<'_>,
        table: Range<u64>,
    ) -> Result<(), Refusal> {
        if table.is_empty() {
            return Ok(());
        }
        let segment = segment_holding(segments, &table).ok_or(DAMAGED)?;
        let offset = (segment.p_offset(LE)).saturating_add(table.start - segment.p_vaddr(LE));
        let count = (table.end - table.start) as usize / size_of::<Rela64<LittleEndian>>();
        let entries = data.read_slice_at::<Rela64<LittleEndian>>(offset, count);
        for (index, mut entry) in entries.or(Err(DAMAGED))?.iter().copied().enumerate() {
            let (kind, address) = (entry.r_type(LE, false), entry.r_offset.get(LE));
            if matches!(kind, elf::R_X86_64_NONE | elf::R_X86_64_RELATIVE) {
                continue;
            }
            let symbol = symbols.symbol(SymbolIndex(entry.r_sym(LE, false) as usize));
            let name = symbol.and_then(|it| symbols.symbol_name(LE, it));
            let writable = || {
                let segment = segment_holding(segments, &span(address, WORD));
                let is_writable = segment.is_some_and(|it| it.p_flags(LE).contains(elf::PF_W));
                (is_writable && address % WORD == 0)
                    .then_some(address)
                    .ok_or(DAMAGED)
            };
            match kind {
                elf::R_X86_64_64 | elf::R_X86_64_GLOB_DAT | elf::R_X86_64_JUMP_SLOT => {
                    if let Some(replacement) = name.ok().and_then(environ::replacement) {
                        self.spawners.push((replacement, writable()?));
                    }
                }
                elf::R_X86_64_COPY => {
                    self.add_copy(name?, writable()?)?;
                    entry.set_r_info(LE, false, 0, elf::R_X86_64_NONE);
                    self.edit(offset, index, entry);
                }
                // Others run its code, or concern thread-locals.
                _ => return Err(Refusal(format!("it has a relocation of type {}", kind.0))),
            }
        }
        Ok(())
    }

    /// Accepts a copy of a variable that the C library never changes, or of `environ`.
    fn add_copy(&mut self, name: &[u8], address: u64) -> Result<(), Refusal> {
        let mut streams = [c"stdin", c"stdout", c"stderr"].into_iter();
        match streams.find(|it| it.to_bytes() == name) {
            Some(stream) => self.streams.push((stream, address)),
            None if matches!(name, b"environ" | b"__environ") => self.environ = Some(address),
            None => {
                let name = name.escape_ascii();
                return Err(Refusal(format!(
                    "it has its own copy of the variable {name}"
                )));
            }
        }
        Ok(())
    }
}

/// Requires the C API, and refuses exports that work only from the main program.
fn check_exports(symbols: &Symbols<'_>) -> Result<(), Refusal> {
    let mut has_api = false;
    for symbol in symbols.iter().filter(|it| !it.is_undefined(LE)) {
        let name = symbols.symbol_name(LE, symbol)?;
        has_api |= name.starts_with(b"Py_");
        if symbol.st_type() == elf::STT_TLS {
            return Err("it exports a thread-local variable".into());
        }
        if name == b"malloc" {
            return Err("it replaces the C library's malloc".into());
        }
    }
    match has_api {
        true => Ok(()),
        false => Err("it does not export the C API".into()),
    }
}

/// The folders of a search path that begin with `$ORIGIN`, which is the folder of `executable`.
fn from_origin(search_path: &[u8], executable: &Path) -> Vec<PathBuf> {
    let expand = |folder: &[u8]| {
        let rest = (folder.strip_prefix(b"$ORIGIN")).or(folder.strip_prefix(b"${ORIGIN}"))?;
        let mut folder = executable.parent()?.as_os_str().to_owned();
        folder.push(OsStr::from_bytes(rest));
        Some(folder.into())
    };
    let folders = search_path.split(|&byte| byte == b':');
    folders.filter_map(expand).collect()
}

fn segment_holding<'a>(segments: &'a [Segment], addresses: &Range<u64>) -> Option<&'a Segment> {
    segments.iter().find(|it| {
        let own = span(it.p_vaddr(LE), it.p_memsz(LE));
        it.p_type(LE) == elf::PT_LOAD && own.start <= addresses.start && addresses.end <= own.end
    })
}

fn span(start: u64, size: u64) -> Range<u64> {
    start..start.saturating_add(size)
}
