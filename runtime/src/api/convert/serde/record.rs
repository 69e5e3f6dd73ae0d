//! Objects that stand for a struct, a variant of an enum, or text.

use crate::api::convert::map::pairs;
use crate::api::convert::numpy::is_instance_of;
use crate::api::convert::time::refuse_not_a_time;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::Object;

type Fields<'py> = Vec<(Object<'py>, Object<'py>)>;

/// The names and values of a named tuple, a dataclass, an attrs or pydantic object or a
/// `SimpleNamespace`. Other objects have attributes too, but do not say which are their data.
pub(super) fn fields<'py>(object: &Object<'py>) -> Result<Option<Fields<'py>>> {
    let (py, class) = (object.py(), object.get_type()?);
    if object.is_a(CApi::symbols().PyTuple_Type()) {
        let Some(names) = class.optional_attribute("_fields")? else {
            return Ok(None);
        };
        let (names, values): (Vec<_>, Vec<_>) = (names.extract()?, object.extract()?);
        Ok((names.len() == values.len()).then(|| names.into_iter().zip(values).collect()))
    } else if class.hasattr("__dataclass_fields__")? {
        // That attribute also lists class variables and arguments of `__init__`.
        let declared = py.import("dataclasses")?.call_method("fields", (&class,))?;
        attributes(object, &declared).map(Some)
    } else if let Some(declared) = class.optional_attribute("__attrs_attrs__")? {
        attributes(object, &declared).map(Some)
    } else if is_instance_of(object, "pydantic.main", "BaseModel")?
        || is_instance_of(object, "pydantic.v1.main", "BaseModel")?
    {
        let mut fields = pairs(&object.getattr("__dict__")?)?;
        if let Some(extras) = object.optional_attribute("__pydantic_extra__")?
            && !extras.is_none()
        {
            fields.extend(pairs(&extras)?);
        }
        Ok(Some(fields))
    } else if object.is_instance(&py.import("types")?.getattr("SimpleNamespace")?)? {
        pairs(&object.getattr("__dict__")?).map(Some)
    } else {
        Ok(None)
    }
}

/// A field that was declared and never set is left out, so that serde finds it missing.
fn attributes<'py>(object: &Object<'py>, declared: &Object<'py>) -> Result<Fields<'py>> {
    let mut fields = Vec::new();
    for field in declared.iter()? {
        let name = field?.getattr("name")?;
        if let Some(value) = object.optional_attribute(name.as_str()?)? {
            fields.push((name, value));
        }
    }
    Ok(fields)
}

/// The variant that a member of an `enum.Enum` stands for: its name, unless only its value is
/// among `variants`. A member that is itself a `str` prefers its value, as any `str` does.
pub(super) fn variant(object: &Object<'_>, variants: &[&str]) -> Result<Option<String>> {
    if !is_instance_of(object, "enum", "Enum")? {
        return Ok(None);
    }
    // Before 3.11 a combination of flags has no name.
    let text = |attribute| Ok::<_, Error>(object.getattr(attribute)?.extract::<String>().ok());
    let mut spellings = [text("_name_")?, text("_value_")?];
    if object.is_a(CApi::symbols().PyUnicode_Type()) {
        spellings.reverse();
    }
    let mut spellings = spellings.into_iter().flatten();
    let known = spellings.clone().find(|it| variants.contains(&it.as_str()));
    Ok(known.or_else(|| spellings.next()))
}

/// A date or a time in ISO 8601, or a UUID with hyphens. That is what their crates parse.
pub(super) fn text(object: &Object<'_>) -> Result<Option<String>> {
    if is_instance_of(object, "datetime", "date")? || is_instance_of(object, "datetime", "time")? {
        refuse_not_a_time(object)?;
        object.call_method("isoformat", ())?.extract().map(Some)
    } else if is_instance_of(object, "uuid", "UUID")? {
        CApi::PyObject_Str(object.py(), object)?.extract().map(Some)
    } else {
        Ok(None)
    }
}
