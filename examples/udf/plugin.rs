//! The customer's Python file, and the Rust module that it may import.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

#[cfg(feature = "arrow")]
use arrow_array::{Float64Array, RecordBatch};
use python_capi::{Buffer, CApi, Error, Handle, Object, Python, Result};

use crate::options::Options;
use crate::runner::{Columns, Counts};

type Counters = Arc<Mutex<Counts>>;

pub struct Plugin {
    pub row: Option<Udf>,
    pub batch: Option<Udf>,
    pub arrow: Option<Udf>,
    counters: Counters,
}

/// A function of the plugin, and the columns that it takes.
pub struct Udf {
    pub function: Handle,
    pub columns: Vec<String>,
}

impl Plugin {
    pub fn load(py: Python<'_>, options: &Options) -> Result<Self> {
        let counters = Counters::default();
        offer_host_module(py, Arc::clone(&counters))?;
        // What the plugin prints must not land in the table.
        let sys = py.import("sys")?;
        sys.setattr("stdout", sys.getattr("stderr")?)?;

        let module = match &options.plugin {
            Some(path) => load_file(py, path).map_err(|error| {
                Error::other(format!(
                    "cannot load {}:\n{}",
                    path.display(),
                    error.traceback(py)
                ))
            })?,
            None => py.load_source("plugin", include_str!("sample.py"))?,
        };
        let find = |name| Udf::find(&module, name, options.columns.as_deref());
        match (find("row")?, find("batch")?, find_arrow(&module, options)?) {
            (None, None, None) => Err(Error::other(
                "the plugin defines neither `row` nor `batch` nor `arrow`; see `udf --help`",
            )),
            (row, batch, arrow) => Ok(Self {
                row,
                batch,
                arrow,
                counters,
            }),
        }
    }

    pub fn columns(&self) -> Columns {
        let of = |udf: &Option<Udf>| udf.as_ref().map(|udf| udf.columns.clone());
        Columns {
            row: of(&self.row),
            batch: of(&self.batch),
            arrow: of(&self.arrow),
        }
    }

    /// What the plugin has counted with `host.count` since the last call of this.
    pub fn take_counts(&self) -> Counts {
        std::mem::take(&mut self.counters.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The function, which the caller has seen in [`Plugin::columns`].
pub fn defined(udf: &Option<Udf>) -> Result<&Udf> {
    udf.as_ref()
        .ok_or_else(|| Error::other("the plugin no longer defines this function"))
}

/// Its one parameter is the batch, so that cannot name the columns.
fn find_arrow(module: &Object<'_>, options: &Options) -> Result<Option<Udf>> {
    // A plugin may well import the package of that name.
    if !module.hasattr("arrow")? || !module.getattr("arrow")?.hasattr("__call__")? {
        return Ok(None);
    }
    if !cfg!(feature = "arrow") {
        return Err(Error::other(
            "to run `arrow`, build udf with `--features arrow`",
        ));
    }
    let columns = options
        .columns
        .as_deref()
        .ok_or_else(|| Error::other("say which columns `arrow` takes with --columns"))?;
    Udf::find(module, "arrow", Some(columns))
}

/// Like a script, a plugin can import the files beside it.
fn load_file<'py>(py: Python<'py>, path: &Path) -> Result<Object<'py>> {
    let path = std::path::absolute(path)?;
    py.import("sys")?
        .getattr("path")?
        .call_method("append", (path.parent(),))?;
    py.load_file("plugin", path)
}

fn offer_host_module(py: Python<'_>, counters: Counters) -> Result<()> {
    let host = py.new_module("host")?;
    py.function("round_to")
        .doc("Rounds to the nearest multiple of 1/per, and halves away from zero.")
        .param("value")
        .optional("per", 100)
        .add_to(&host, |_, (value, per): (f64, u32)| match f64::from(per) {
            0.0 => Err(Error::value_error("per must be at least 1")),
            per => Ok((value * per).round() / per),
        })?;
    py.function("count")
        .doc("Adds one to a counter, which is shown when the run ends.")
        .param("name")
        .add_to(&host, move |_, (name,): (String,)| {
            let mut counters = counters.lock().unwrap_or_else(PoisonError::into_inner);
            *counters.entry(name).or_default() += 1;
            Ok(())
        })
}

impl Udf {
    fn find(module: &Object<'_>, name: &str, columns: Option<&[String]>) -> Result<Option<Self>> {
        if !module.hasattr(name)? {
            return Ok(None);
        }
        let function = module.getattr(name)?;
        let columns = match columns {
            Some(columns) => columns.to_vec(),
            None => required_parameters(&function).unwrap_or_default(),
        };
        if columns.is_empty() {
            return Err(Error::other(format!(
                "cannot tell which columns `{name}` takes: make it a function with a parameter for each, or pass --columns"
            )));
        }
        Ok(Some(Self {
            function: function.unbind(),
            columns,
        }))
    }
}

/// This fails for what has no Python signature, such as a capsule.
fn required_parameters(function: &Object<'_>) -> Result<Vec<String>> {
    let signature = function
        .py()
        .import("inspect")?
        .call_method("signature", (function,))?;
    let mut names = Vec::new();
    for parameter in signature
        .getattr("parameters")?
        .call_method("values", ())?
        .iter()?
    {
        let parameter = parameter?;
        let is_positional = parameter
            .getattr("kind")?
            .le(parameter.getattr("POSITIONAL_OR_KEYWORD")?)?;
        if is_positional
            && parameter
                .getattr("default")?
                .is(&parameter.getattr("empty")?)
        {
            names.push(parameter.getattr("name")?.extract()?);
        }
    }
    Ok(names)
}

/// Calls `batch` on arrays that are the table's own memory. `None` if there is no numpy.
pub fn run_batch(py: Python<'_>, udf: &Udf, columns: Vec<Arc<[f64]>>) -> Result<Option<Vec<f64>>> {
    let numpy = match py.import("numpy") {
        Err(error) if error.is_instance(&CApi::PyExc_ModuleNotFoundError(py)?) => return Ok(None),
        numpy => numpy?,
    };
    let rows = columns[0].len();
    let arrays = (columns.into_iter())
        .map(|column| numpy.call_method("asarray", (py.lend(column)?,)))
        .collect::<Result<Vec<_>>>()?;
    let result = udf.function.bind(py).call(arrays)?;
    if result.is_none() {
        return Err(Error::type_error(
            "`batch` returned None, not a number for each row",
        ));
    }
    // A list, integers, a strided view and a masked array all become one plain array of floats.
    let floats = numpy
        .getattr("ma")?
        .call_method("asarray", (result, "float64", "C"))?;
    let buffer: Buffer<f64> = floats.call_method("filled", (f64::NAN,))?.extract()?;
    Ok(Some(buffer.require_shape(&[rows])?.to_vec()))
}

#[cfg(feature = "arrow")]
pub fn run_arrow(py: Python<'_>, udf: &Udf, batch: RecordBatch) -> Result<Float64Array> {
    udf.function.bind(py).call((batch,))?.extract()
}
