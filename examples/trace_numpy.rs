//! Records the indexing and construction of `numpy.ndarray`, then restores it.
//!
//! ```sh
//! cargo run --example trace_numpy
//! ```

use std::sync::mpsc;

use python_capi::patch::Patch;
use python_capi::types::Dict;
use python_capi::{Object, Python, Result};

python_capi::allow_static_python!();

const PROGRAM: &str = "
import numpy

class Grid(numpy.ndarray):
    pass

table = numpy.ndarray((2, 3), dtype='int64')
table[1][1:]
Grid((2,))[0]
";

fn main() -> Result<()> {
    Python::attach(|py| {
        let ndarray = py.import("numpy")?.getattr("ndarray")?;
        let (events, recorded) = mpsc::channel();

        let log = events.clone();
        let indexing = Patch::builder(&ndarray, "__getitem__").replace_with(
            move |py, original, args, keywords| {
                if let [array, index] = args {
                    let shape = array.getattr("shape")?;
                    _ = log.send(format!("index shape {shape} with {index:?}"));
                }
                original.call(py, args, keywords)
            },
        )?;
        let construction = Patch::builder(&ndarray, "__new__").replace_with(
            move |py, original, args, keywords| {
                if let [class, rest @ ..] = args {
                    let (name, list) = (class.getattr("__name__")?, spell(rest, keywords)?);
                    _ = events.send(format!("new {name}({list})"));
                }
                original.call(py, args, keywords)
            },
        )?;

        py.run(PROGRAM)?;
        indexing.revert(py)?;
        construction.revert(py)?;
        let during = recorded
            .try_iter()
            .inspect(|event| println!("{event}"))
            .count();

        py.run(PROGRAM)?;
        println!(
            "{during} events while tracing, {} after",
            recorded.try_iter().count()
        );
        Ok(())
    })
}

/// The arguments as a call would have them.
fn spell(args: &[Object<'_>], keywords: Option<&Object<'_>>) -> Result<String> {
    let mut parts = Vec::from_iter(args.iter().map(|argument| format!("{argument:?}")));
    if let Some(keywords) = keywords {
        for entry in keywords.extract::<Dict>()?.items()? {
            let (name, value) = entry?;
            parts.push(format!("{name}={value:?}"));
        }
    }
    Ok(parts.join(", "))
}
