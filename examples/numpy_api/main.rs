//! Makes, reshapes and reduces an array through numpy's C API, and makes a ufunc. One binary serves numpy 1 and 2.

mod ufunc;

use python_capi::{IntoPython, Python, Result, python_capi};

python_capi::allow_static_python!();

#[python_capi(manifest = "examples/numpy_api/symbols.toml", unsafe(vouch))]
struct Numpy;

fn main() -> Result<()> {
    Python::attach(|py| {
        // The first call imports numpy.
        let flat = Numpy::PyArray_Arange(py, 0.0, 6.0, 1.0, Numpy::NPY_DOUBLE)?;
        let matrix = Numpy::PyArray_Reshape(py, &flat, &(2, 3).into_python(py)?)?;
        let (dimensions, size) = (
            Numpy::dimensions(py, &matrix)?,
            Numpy::PyArray_Size(py, &matrix)?,
        );
        println!("{size} elements in {dimensions} dimensions");

        let transposed = Numpy::PyArray_Transpose(py, &matrix)?;
        let integers = Numpy::PyArray_DescrFromType(py, Numpy::NPY_LONGLONG)?;
        for (label, array) in [
            ("column sums", Numpy::PyArray_Sum(py, &matrix, 0)?),
            ("row means", Numpy::PyArray_Mean(py, &matrix, 1)?),
            ("row maxima", Numpy::PyArray_Max(py, &matrix, 1)?),
            ("by columns", Numpy::PyArray_Ravel(py, &transposed)?),
            (
                "product",
                Numpy::PyArray_MatrixProduct(py, &matrix, &transposed)?,
            ),
            ("zeros", Numpy::PyArray_Zeros(py, &[2, 1], integers)?),
        ] {
            println!("{label}: {}", Numpy::PyArray_ToList(py, &array)?);
        }

        // numpy does the rest: it converts the integers, broadcasts the row and reduces.
        let distance = ufunc::distance(py)?;
        let from_row = distance.call((&transposed, vec![1, 5]))?;
        println!("{distance}: {}", Numpy::PyArray_ToList(py, &from_row)?);
        println!("reduced: {}", distance.call_method("reduce", (&flat,))?);

        if let Err(error) = Numpy::PyArray_Size(py, &py.eval("[1, 2]")?) {
            println!("a list fails with {error}");
        }
        let is_new = Numpy::symbols().PyDataMem_GetHandler().is_available();
        println!("numpy 1.22 or later: {is_new}");
        Ok(())
    })
}
