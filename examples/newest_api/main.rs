//! Written against the C API of Python 3.13 and 3.14, and runs on 3.7. It also calls a C function
//! of SciPy's, if that is installed.

#![forbid(unsafe_code)]

use python_capi::{CApi, Python, Result, ffi, python_capi};

python_capi::allow_static_python!();

// No compiler can check the `safe = true` of `cbrt`, so we vouch for it.
#[python_capi(manifest = "examples/newest_api/symbols.toml", unsafe(vouch))]
struct Api;

fn containers(py: Python<'_>) -> Result<()> {
    let words = py.list(["to", "be"])?;
    Api::PyList_Extend(py, &words, &py.eval("'or not to be'.split()")?)?;
    let first = Api::PyList_GetItemRef(py, &words, 0)?;
    println!(
        "starts with to: {}",
        Api::PyUnicode_EqualToUTF8(py, &first, c"to")?
    );

    let (counts, zero) = (
        py.eval("{}")?,
        Api::Py_GetConstant(py, ffi::Py_CONSTANT_ZERO)?,
    );
    let iterator = CApi::PyObject_GetIter(py, &words)?;
    while let Some(word) = Api::PyIter_NextItem(py, &iterator)? {
        let (_, count) = Api::PyDict_SetDefaultRef(py, &counts, &word, &zero)?;
        counts.set_item(word, Api::PyLong_AsInt(py, &count)? + 1)?;
    }
    Api::PyList_Clear(py, &words)?;
    println!("counts: {counts}, and the list is {words}");
    println!("to: {:?}", Api::PyDict_GetItemRef(py, &counts, &first)?);
    println!(
        "question: {:?}",
        Api::PyDict_GetItemStringRef(py, &counts, c"question")?
    );
    println!("popped: {:?}", Api::PyDict_PopString(py, &counts, c"not")?);
    println!(
        "still there: {}",
        Api::PyDict_ContainsString(py, &counts, c"not")?
    );

    let joined = Api::PyBytes_Join(py, &py.eval("b'-'")?, &py.eval("[b'a', b'b']")?)?;
    println!("joined: {joined:?}");
    Ok(())
}

fn integers(py: Python<'_>) -> Result<()> {
    let (number, mut bytes) = (Api::PyLong_FromInt64(py, -2)?, [0; 3]);
    Api::PyLong_AsNativeBytes(py, &number, &mut bytes, ffi::Py_ASNATIVEBYTES_BIG_ENDIAN)?;
    println!(
        "{number} has the sign {} and the bytes {bytes:x?}",
        Api::PyLong_GetSign(py, &number)?
    );
    if let Err(error) = Api::PyLong_AsUInt64(py, &number) {
        println!("as a u64: {}", error.value(py)?.get_type()?);
    }
    Ok(())
}

fn modules(py: Python<'_>) -> Result<()> {
    let class = Api::PyImport_ImportModuleAttrString(py, c"collections", c"Counter")?;
    println!("class: {}", Api::PyType_GetFullyQualifiedName(py, &class)?);

    let (module, counter) = (
        Api::PyImport_AddModuleRef(py, c"host")?,
        class.call(("aa",))?,
    );
    let weak = CApi::PyWeakref_NewRef(py, &counter, None)?;
    Api::PyModule_Add(py, &module, c"letters", counter)?;
    println!("host.letters: {:?}", Api::PyWeakref_GetRef(py, &weak)?);
    println!(
        "host.digits: {:?}",
        Api::PyObject_GetOptionalAttrString(py, &module, c"digits")?
    );
    Ok(())
}

fn main() -> Result<()> {
    Python::attach(|py| {
        containers(py)?;
        integers(py)?;
        modules(py)?;
        match Api::cbrt(py, 27.0) {
            Ok(root) => println!("cbrt(27) = {root:.6}"),
            Err(error) if error.is_instance(&CApi::PyExc_ImportError(py)?) => println!("no SciPy"),
            Err(error) => return Err(error),
        }
        Ok(())
    })
}
