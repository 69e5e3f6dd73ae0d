//! Reading the items of an object that may only look like a sequence.
//!
//! `__len__` and `__getitem__` prove nothing: a data frame counts its rows and iterates over its
//! column labels.

use super::map::{is_abstract, is_mapping};
use super::{numpy, or_expected};
use crate::api::Iter;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::Object;

/// What must be checked while an object is iterated over.
#[derive(Clone, Copy, PartialEq)]
enum Check {
    /// A `list` or `tuple`, or an object that Python iterates over by indexing it.
    Nothing,
    /// A `Sequence` or an array: its iterator gives as many items as its length says.
    Length,
    /// Anything else: also, each item is the one at that index.
    LengthAndItems,
}

/// At most `length` items, and an error if they turn out not to be those of a sequence.
pub(super) struct Items<'a, 'py> {
    object: &'a Object<'py>,
    iterator: Iter<'py>,
    check: Check,
    index: usize,
    pub length: usize,
}

impl<'a, 'py> Items<'a, 'py> {
    pub fn new(object: &'a Object<'py>) -> Result<Self> {
        let check = check_for(object)?;
        let length = object.len();
        Ok(Self {
            object,
            length: length.map_err(|error| or_expected(error, "a sequence", object))?,
            iterator: object.iter()?,
            check,
            index: 0,
        })
    }

    fn checked_next(&mut self) -> Result<Option<Object<'py>>> {
        let (object, index, is_inside) = (self.object, self.index, self.index < self.length);
        self.index += 1;
        let item = self.iterator.next().transpose()?;
        let fault = match &item {
            Some(item) if is_inside => {
                let differs = self.check == Check::LengthAndItems && !is_at(object, index, item);
                differs.then_some("indices")
            }
            None if !is_inside => None,
            // Converting an item runs Python code, which may have changed the length.
            _ => (object.len()? == self.length).then_some("length"),
        };
        match fault {
            None => Ok(item.filter(|_| is_inside)),
            Some(fault) => Err(Error::type_error(format!(
                "expected a sequence, got {}, whose iterator disagrees with its {fault}; make a list of it",
                object.type_name()
            ))),
        }
    }
}

impl<'py> Iterator for Items<'_, 'py> {
    type Item = Result<Object<'py>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.check != Check::Nothing {
            return self.checked_next().transpose();
        }
        self.index += 1;
        if self.index > self.length {
            return None;
        }
        self.iterator.next()
    }
}

fn check_for(object: &Object<'_>) -> Result<Check> {
    let symbols = CApi::symbols();
    if object.is_exactly(symbols.PyList_Type()) || object.is_exactly(symbols.PyTuple_Type()) {
        return Ok(Check::Nothing);
    }
    let is_array = numpy::is_array(object)?;
    if is_array && object.getattr("ndim")?.ne(0)? {
        return Ok(Check::Length);
    }
    // A numpy scalar of raw bytes has a length of zero. One with fields is a sequence of those.
    let is_raw_bytes =
        (is_array || numpy::scalar_kind(object)? == Some('V')) && object.is_empty().unwrap_or(true);
    if is_raw_bytes
        || object.is_a(symbols.PyUnicode_Type())
        || !CApi::PySequence_Check(object.py(), object)?
        || is_mapping(object)?
    {
        return Err(Error::expected("a sequence", object));
    }
    // The class is asked, since an instance may answer for any name, as a `Series` does for its labels.
    let class = object.get_type()?;
    if is_abstract(object, "Sequence")? {
        Ok(Check::Length)
    } else if class.hasattr("__array__")? {
        if class.hasattr("columns")? {
            return Err(Error::type_error(format!(
                "expected a sequence, got the table {}; pass a column, or its to_numpy()",
                object.type_name()
            )));
        }
        Ok(Check::Length)
    } else if class.hasattr("__iter__")? {
        Ok(Check::LengthAndItems)
    } else {
        Ok(Check::Nothing)
    }
}

/// Whether `object[index]` is `item`. Items that cannot be compared, such as NaN or arrays, pass.
fn is_at<'py>(object: &Object<'py>, index: usize, item: &Object<'py>) -> bool {
    let equal = |a: &Object<'py>, b: &Object<'py>| a.eq(b).unwrap_or(false);
    object.get_item(index).is_ok_and(|found| {
        found.is(item) || equal(&found, item) || !equal(&found, &found) && !equal(item, item)
    })
}
