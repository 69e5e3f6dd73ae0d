//! Strings and paths.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::{FromPython, Internal, IntoPython, TypeHint, numpy, or_expected};
use crate::api::name_cache::with_key;
use crate::capi::{CApi, plain};
use crate::error::{Error, Exception, Result};
use crate::object::{Object, Python};

impl<'py> IntoPython<'py> for &str {
    const TYPE_HINT: TypeHint = TypeHint::STR;

    #[inline]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        plain::string(py, self)
    }

    #[inline(always)]
    fn lend_as_key<T>(
        self,
        py: Python<'py>,
        f: impl FnOnce(&Object<'py>) -> Result<T>,
        _: Internal,
    ) -> Result<T> {
        with_key(py, self, f)
    }
}

impl FromPython<'_> for String {
    const TYPE_HINT: TypeHint = TypeHint::STR;

    #[inline]
    fn refuses(object: &Object<'_>) -> bool {
        !object.is_a(CApi::symbols().PyUnicode_Type()) && numpy::is_no_array(object)
    }

    #[inline]
    fn from_python(object: &Object<'_>) -> Result<Self> {
        #[cold]
        #[inline(never)]
        fn from_array(object: &Object<'_>, error: Error) -> Result<String> {
            let scalar = numpy::scalar(object)?;
            scalar.as_str().map(str::to_owned).map_err(|_| error)
        }
        match object.as_str() {
            Ok(text) => Ok(text.to_owned()),
            Err(error) => from_array(object, error),
        }
    }
}

impl<'py> IntoPython<'py> for char {
    const TYPE_HINT: TypeHint = TypeHint::STR;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        (&*self.encode_utf8(&mut [0; 4])).into_python(py)
    }
}

impl FromPython<'_> for char {
    const TYPE_HINT: TypeHint = TypeHint::STR;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let text = String::from_python(object)?;
        text.parse().map_err(|_| {
            Error::value_error(format!(
                "expected one character, got a str of {}",
                text.chars().count()
            ))
        })
    }
}

/// A `str` that Python's file functions turn back into the same name, even if it is not Unicode.
impl<'py> IntoPython<'py> for &OsStr {
    const TYPE_HINT: TypeHint = TypeHint::STR;

    #[cfg(unix)]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        CApi::PyUnicode_DecodeFSDefaultAndSize(py, self.as_encoded_bytes())
    }

    // Not through bytes, whose encoding `PYTHONLEGACYWINDOWSFSENCODING` changes.
    #[cfg(windows)]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        use std::os::windows::ffi::OsStrExt;
        CApi::PyUnicode_FromWideChar(py, &Vec::from_iter(self.encode_wide()))
    }
}

/// From `str`, `bytes` or `os.PathLike`.
impl FromPython<'_> for OsString {
    const TYPE_HINT: TypeHint =
        TypeHint::new("str | bytes | os.PathLike[str] | os.PathLike[bytes]");

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let path = CApi::PyOS_FSPath(object.py(), object)
            .map_err(|error| or_expected(error, "a path", object))?;
        os_string(&path).map_err(
            |error| match error.is(object.py(), Exception::UnicodeError) {
                true => Error::value_error(format!(
                    "expected a path that the file system can encode, got {path:?}"
                )),
                false => error,
            },
        )
    }
}

#[cfg(unix)]
fn os_string(path: &Object<'_>) -> Result<OsString> {
    use std::os::unix::ffi::OsStrExt;
    let is_bytes = path.is_a(CApi::symbols().PyBytes_Type());
    let bytes = if is_bytes {
        path.clone()
    } else {
        CApi::PyUnicode_EncodeFSDefault(path.py(), path)?
    };
    Ok(OsStr::from_bytes(bytes.as_bytes()?).to_owned())
}

#[cfg(windows)]
fn os_string(path: &Object<'_>) -> Result<OsString> {
    use std::os::windows::ffi::OsStringExt;
    let (py, is_bytes) = (path.py(), path.is_a(CApi::symbols().PyBytes_Type()));
    let text = if is_bytes {
        CApi::PyUnicode_DecodeFSDefaultAndSize(py, path.as_bytes()?)?
    } else {
        path.clone()
    };
    let bytes =
        CApi::PyUnicode_AsEncodedString(py, &text, Some(c"utf-16-le"), Some(c"surrogatepass"))?;
    let units = bytes
        .as_bytes()?
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u16::from_le_bytes);
    Ok(OsString::from_wide(&Vec::from_iter(units)))
}

impl<'py> IntoPython<'py> for &Path {
    const TYPE_HINT: TypeHint = TypeHint::STR;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        self.as_os_str().into_python(py)
    }
}

impl FromPython<'_> for PathBuf {
    const TYPE_HINT: TypeHint = <OsString as FromPython>::TYPE_HINT;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        object.extract::<OsString>().map(Self::from)
    }
}

/// Converts each type, and a reference to it, through the `$borrowed` that it holds.
macro_rules! through {
    ($borrowed:ty: $($ty:ty),*) => {$(
        impl<'py> IntoPython<'py> for $ty {
            const TYPE_HINT: TypeHint = TypeHint::STR;

            #[inline]
            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                (&self).into_python(py)
            }
        }

        impl<'py> IntoPython<'py> for &$ty {
            const TYPE_HINT: TypeHint = TypeHint::STR;

            #[inline]
            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                <&$borrowed>::into_python(self, py)
            }
        }
    )*};
}
through!(str: String, Cow<'_, str>, Box<str>, Rc<str>, Arc<str>);
through!(OsStr: OsString, Cow<'_, OsStr>, Box<OsStr>, Rc<OsStr>, Arc<OsStr>);
through!(Path: PathBuf, Cow<'_, Path>, Box<Path>, Rc<Path>, Arc<Path>);
