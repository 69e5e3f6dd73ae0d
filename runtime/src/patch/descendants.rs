//! Listing a type and all its subclasses.

use std::collections::HashSet;

use super::class::Class;
use super::slots::TypeSlots;
use crate::capi::CApi;
use crate::error::Result;
use crate::object::{Handle, Object, Python};

pub(super) struct Descendant<'py> {
    pub class: Class<'py>,
    /// Identifies the class without keeping it alive: CPython reuses this reference while it lives.
    pub weak: Object<'py>,
}

/// `root` and all that derive from it, each after its bases. This may run the collector.
pub(super) fn list<'py>(root: &Class<'py>) -> Result<Vec<Descendant<'py>>> {
    let py = root.py();
    let subclasses = TypeSlots::get(py)?.subclasses.bind(py);
    let mut seen = HashSet::from([root.address()]);
    let (mut waiting, mut descendants) = (vec![root.clone()], Vec::new());
    while let Some(class) = waiting.pop() {
        let list = subclasses.call((class.object(),))?;
        for index in 0..CApi::PyList_Size(py, &list)? {
            let child = Class::new(&CApi::PyList_GetItem(py, &list, index)?)?;
            if seen.insert(child.address()) {
                waiting.push(child);
            }
        }
        let weak = CApi::PyWeakref_NewRef(py, class.object(), None)?;
        descendants.push((class.mro()?.len(), Descendant { class, weak }));
    }
    descendants.sort_by_key(|&(depth, _)| depth);
    Ok(descendants
        .into_iter()
        .map(|(_, descendant)| descendant)
        .collect())
}

/// The class that a [`Descendant::weak`] refers to, while it lives.
pub(super) fn upgrade<'py>(py: Python<'py>, weak: &Handle) -> Option<Object<'py>> {
    CApi::PyWeakref_GetRef(py, weak.bind(py)).ok().flatten()
}
