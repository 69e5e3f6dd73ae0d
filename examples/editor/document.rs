//! The classes that plugins see. Their doc comments become docstrings, and go into the stub.

use python_capi::{Error, Exception, Handle, Object, Python, Ref, RefMut, Result};

#[derive(Default)]
pub struct Document {
    lines: Vec<String>,
    /// The lines as they were when each open transaction began, outermost first.
    snapshots: Vec<Vec<String>>,
}

/// The text that is being edited, as a sequence of lines.
#[python_capi::class]
impl Document {
    /// A copy of all the lines.
    #[python(get)]
    pub fn lines(&self) -> Vec<String> {
        self.lines.clone()
    }

    #[python(set)]
    fn set_lines(&mut self, lines: Vec<String>) {
        self.lines = lines;
    }

    /// Adds a line at the end.
    pub fn append(&mut self, line: &str) {
        self.lines.push(line.to_owned());
    }

    /// Groups the changes of a `with` block: if it fails or is stopped, all are undone.
    fn transaction(#[python(this)] this: Ref<'_, Self>) -> Transaction {
        Transaction {
            document: Ref::as_object(&this).clone().unbind(),
            depth: None,
        }
    }

    fn __len__(&self) -> usize {
        self.lines.len()
    }

    fn __getitem__(&self, index: isize) -> Result<String> {
        Ok(self.lines[self.position(index)?].clone())
    }

    fn __setitem__(&mut self, index: isize, line: String) -> Result<()> {
        let position = self.position(index)?;
        self.lines[position] = line;
        Ok(())
    }
}

// Python sees nothing of this block.
impl Document {
    /// As for a list, a negative index counts from the end.
    fn position(&self, index: isize) -> Result<usize> {
        let length = self.lines.len();
        match usize::try_from(index)
            .ok()
            .or(length.checked_add_signed(index))
        {
            Some(position) if position < length => Ok(position),
            _ => {
                let message = format!("no line has the index {index}: there are {length}");
                Err(Exception::IndexError.error(message))
            }
        }
    }

    /// Undoes every open transaction but the outer `depth`, and says whether there was one.
    pub fn roll_back_to(&mut self, depth: usize) -> bool {
        let oldest = self
            .snapshots
            .drain(depth.min(self.snapshots.len())..)
            .next();
        oldest.map(|lines| self.lines = lines).is_some()
    }
}

pub struct Transaction {
    document: Handle,
    /// While it is open, how many others are around it.
    depth: Option<usize>,
}

/// The context manager that `Document.transaction` gives. Transactions may nest.
// These methods are not Python code, so a timeout cannot stop one half-way.
#[python_capi::class(traverse(document))]
impl Transaction {
    fn __enter__(&mut self, py: Python<'_>) -> Result<()> {
        if self.depth.is_some() {
            return Err(Error::value_error(
                "this transaction is already open: make another",
            ));
        }
        let document = &mut *self.document.bind(py).extract::<RefMut<Document>>()?;
        self.depth = Some(document.snapshots.len());
        document.snapshots.push(document.lines.clone());
        Ok(())
    }

    fn __exit__(
        &mut self,
        py: Python<'_>,
        kind: Object<'_>,
        _value: Object<'_>,
        _traceback: Object<'_>,
    ) -> Result<()> {
        let mut document: RefMut<Document> = self.document.bind(py).extract()?;
        match self.depth.take() {
            Some(depth) if kind.is_none() => document.snapshots.truncate(depth),
            Some(depth) => _ = document.roll_back_to(depth),
            None => return Err(Error::value_error("this transaction is not open")),
        }
        Ok(())
    }
}
