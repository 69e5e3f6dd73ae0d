//! Objects that stand for a struct, or for a variant of an enum.

use crate::api::convert::map::items;
use crate::api::packages::is_instance;
use crate::capi::CApi;
use crate::error::Result;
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
    } else if is_model(object)? {
        model_fields(object).map(Some)
    } else if object.is_instance(&py.import("types")?.getattr("SimpleNamespace")?)? {
        items(&object.getattr("__dict__")?).map(Some)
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

fn is_model(object: &Object<'_>) -> Result<bool> {
    Ok(is_instance(object, "pydantic.main", "BaseModel")?
        || is_instance(object, "pydantic.v1.main", "BaseModel")?)
}

/// A pydantic model's declared and extra fields. Its `__dict__` also has any cached properties.
fn model_fields<'py>(model: &Object<'py>) -> Result<Fields<'py>> {
    let class = model.get_type()?;
    let (names, extras) = match class.optional_attribute("model_fields")? {
        Some(declared) => (declared, model.optional_attribute("__pydantic_extra__")?),
        // Version 1 keeps the extras in `__dict__`, and lists them among the fields that were set.
        None => {
            let (given, declared) = (
                model.getattr("__fields_set__")?,
                class.getattr("__fields__")?,
            );
            (given.call_method("union", (declared,))?, None)
        }
    };
    let mut fields = Vec::new();
    for (name, value) in items(&model.getattr("__dict__")?)? {
        if names.contains(&name)? {
            fields.push((name, value));
        }
    }
    if let Some(extras) = extras.filter(|extras| !extras.is_none()) {
        fields.extend(items(&extras)?);
    }
    Ok(fields)
}

/// The one value that a pydantic root model stands for.
pub(super) fn root<'py>(object: &Object<'py>) -> Result<Option<Object<'py>>> {
    const BY_VERSION: [(&str, &str); 2] = [
        ("__pydantic_root_model__", "root"),
        ("__custom_root_type__", "__root__"),
    ];
    if is_model(object)? {
        for (flag, field) in BY_VERSION {
            if let Some(flag) = object.get_type()?.optional_attribute(flag)? {
                return flag.is_truthy()?.then(|| object.getattr(field)).transpose();
            }
        }
    }
    Ok(None)
}

/// The variant that a member of an `enum.Enum` stands for: its name or its `str` value, whichever
/// is among `variants`. If both are, the name wins unless the member is itself a `str`. If neither
/// is, as when serde names none, the value wins.
pub(super) fn variant(object: &Object<'_>, variants: &[&str]) -> Result<Option<String>> {
    if !is_instance(object, "enum", "Enum")? {
        return Ok(None);
    }
    // Before 3.11 a combination of flags has no name.
    let name: Option<String> = object.getattr("_name_")?.extract()?;
    let value = text_value(object)?;
    let is_known = |text: &Option<String>| text.as_deref().is_some_and(|it| variants.contains(&it));
    let prefers_value = is_known(&value) && object.is_a(CApi::symbols().PyUnicode_Type());
    Ok(if is_known(&name) && !prefers_value {
        name
    } else {
        value.or(name)
    })
}

/// The value of a member of an `enum.Enum`, if that is a `str`.
pub(super) fn text_value(object: &Object<'_>) -> Result<Option<String>> {
    if !is_instance(object, "enum", "Enum")? {
        return Ok(None);
    }
    let value = object.getattr("_value_")?;
    let is_text = value.is_a(CApi::symbols().PyUnicode_Type());
    is_text.then(|| value.extract()).transpose()
}
