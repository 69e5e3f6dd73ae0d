//! Every live patch, and the one place where types are changed.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock, Mutex};

use super::class::Class;
use super::descendants::{self, Descendant};
use super::direct::Direct;
use super::plan::{Change, Found, Record, SavedSlots, Write};
use super::slots::Slots;
use super::stack::{AppliedPatch, Id, Stack};
use super::tables::Tables;
use super::{lock, special_methods};
use crate::catalog::CApi;
use crate::error::Result;
use crate::object::Object;
use crate::token::Python;

static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Registry {
    /// Keyed by the type's address and the name.
    stacks: HashMap<(usize, String), Arc<Stack>>,
    saved: SavedSlots,
    /// The size at which `saved` is next cleared of dead classes.
    prune_at: usize,
    tables: Tables,
    last_id: Id,
}

/// One attribute of one type, with everything that changing it needs and that could run Python code.
struct Target<'a, 'py> {
    class: &'a Class<'py>,
    name: &'a str,
    key: Object<'py>,
    slots: &'static Slots,
    classes: Vec<Descendant<'py>>,
    /// What must not be released under the lock, since a destructor may run.
    objects: Vec<Object<'py>>,
    stacks: Vec<Arc<Stack>>,
}

impl<'a, 'py> Target<'a, 'py> {
    fn new(class: &'a Class<'py>, name: &'a str) -> Result<Self> {
        let has_slots = special_methods::group(name).is_some();
        Ok(Self {
            class,
            name,
            key: special_methods::key(class.py(), name)?,
            slots: Slots::get(class.py())?,
            classes: if has_slots {
                descendants::list(class)?
            } else {
                Vec::new()
            },
            objects: Vec::new(),
            stacks: Vec::new(),
        })
    }

    /// Updates the subclasses that another thread, or a destructor, made after `self` listed them.
    fn update_new_classes(mut self) {
        let known = HashSet::<_>::from_iter(
            self.classes
                .iter()
                .map(|descendant| descendant.class.address()),
        );
        let attempt = || {
            let mut new_classes = descendants::list(self.class)?;
            new_classes.retain(|descendant| !known.contains(&descendant.class.address()));
            if new_classes.is_empty() {
                return Ok(());
            }
            self.classes = new_classes;
            lock::with(self.class.py(), &REGISTRY, |registry| {
                let entry = self.class.entry(&self.key)?;
                let writes = registry.plan(&self, entry.as_ref(), None)?;
                registry.write(self.class.py(), writes);
                Ok(())
            })
        };
        if let Some(Err(error)) = (!known.is_empty()).then(attempt) {
            log::warn!("a new subclass may have missed a patch or its revert: {error}");
        }
    }
}

/// Applies a patch: makes `entry` the attribute. `set_original` runs before any call can reach `entry`.
pub(super) fn push<'py>(
    class: &Class<'py>,
    name: &str,
    entry: &Object<'py>,
    set_original: impl FnOnce(&AppliedPatch),
) -> Result<AppliedPatch> {
    let py = class.py();
    let mut target = Target::new(class, name)?;
    let applied = lock::with(py, &REGISTRY, |registry| {
        let index = (class.address(), name.to_owned());
        let current = class.entry(&target.key)?;
        target.objects.extend(current.clone());
        // If Python code has assigned over the patches, its value is the new start.
        let live = registry.stacks.get(&index).filter(|stack| {
            let top = stack.top(py).zip(current.as_ref());
            top.is_some_and(|((_, top), current)| top.is(current))
        });
        let stack = live.cloned().unwrap_or_else(|| {
            let direct = Direct::find(target.slots, class, name, current.as_ref());
            let class = class.object().clone().unbind();
            Arc::new(Stack::new(class, name, current.map(Object::unbind), direct))
        });
        registry.last_id += 1;
        let applied = AppliedPatch {
            stack: Arc::clone(&stack),
            id: registry.last_id,
        };
        set_original(&applied);
        let writes = registry.plan(&target, Some(entry), Some(true))?;
        set_entry(&target, Some(entry))?;
        registry.write(py, writes);
        stack.push(applied.id, entry.clone().unbind());
        target.stacks.extend(registry.stacks.insert(index, stack));
        registry.prune(py, &mut target.objects);
        Ok(applied)
    })?;
    target.update_new_classes();
    Ok(applied)
}

/// Reverts a patch, wherever it is in its stack. Doing so twice does nothing.
pub(super) fn remove(py: Python<'_>, AppliedPatch { stack, id }: &AppliedPatch) -> Result<()> {
    let class = Class::new(stack.class.bind(py))?;
    let mut target = Target::new(&class, &stack.name)?;
    lock::with(py, &REGISTRY, |registry| {
        let index = (class.address(), stack.name.clone());
        let is_registered = registry
            .stacks
            .get(&index)
            .is_some_and(|own| Arc::ptr_eq(own, stack));
        let current = class.entry(&target.key)?;
        target.objects.extend(current.clone());
        if let Some((_, top)) = stack.top(py).filter(|(top, _)| top == id && is_registered) {
            // What Python code has assigned over the patch stays.
            let (entry, is_patch) = match current {
                Some(current) if current.is(&top) => {
                    (stack.beneath(py, *id), stack.has_patch_beneath(*id))
                }
                assigned => (assigned, false),
            };
            let writes = registry.plan(&target, entry.as_ref(), Some(is_patch))?;
            // Slots first, so that no dispatcher goes looking for a name that has gone.
            registry.write(py, writes);
            set_entry(&target, entry.as_ref())?;
        }
        let entry = stack.remove(*id);
        target
            .objects
            .extend(entry.map(|entry| entry.into_object(py)));
        if is_registered && stack.top(py).is_none() {
            target.stacks.extend(registry.stacks.remove(&index));
        }
        Ok(())
    })?;
    target.update_new_classes();
    Ok(())
}

/// Writes to the type's dict. The caller keeps the old entry alive, since the interpreter's caches
/// borrow it until `PyType_Modified`.
fn set_entry<'py>(target: &Target<'_, 'py>, entry: Option<&Object<'py>>) -> Result<()> {
    let (py, dict) = (target.class.py(), target.class.dict()?);
    match entry {
        Some(entry) => CApi::PyDict_SetItem(py, &dict, &target.key, entry)?,
        None if target.class.entry(&target.key)?.is_none() => {}
        None => CApi::PyDict_DelItem(py, &dict, &target.key)?,
    }
    // SAFETY: the rules refuse the types for which a debug build would abort.
    unsafe { CApi::PyType_Modified(py, target.class.object()) }
}

impl Registry {
    /// The writes for when the target's dict holds `entry`. `is_patch` says whether that is a
    /// patch, if the stacks do not say so yet.
    fn plan<'m, 'py>(
        &self,
        target: &'m Target<'_, 'py>,
        entry: Option<&Object<'py>>,
        is_patch: Option<bool>,
    ) -> Result<Vec<Write<'m, 'py>>> {
        let is_patch = |name: &str, Found { holder, entry }| match is_patch {
            Some(is_patch) if holder == target.class.address() && name == target.name => is_patch,
            _ => {
                let stack = self.stacks.get(&(holder, name.to_owned()));
                let top = stack.and_then(|stack| stack.top(target.class.py()));
                top.is_some_and(|(_, top)| top.as_ptr().addr() == entry)
            }
        };
        let change = Change {
            slots: target.slots,
            saved: &self.saved,
            is_patch: &is_patch,
            root: target.class,
            name: target.name,
            key: &target.key,
            entry,
        };
        change.plan(&target.classes)
    }

    fn write(&mut self, py: Python<'_>, writes: Vec<Write<'_, '_>>) {
        if writes
            .iter()
            .any(|write| write.descendant.class.read(write.place) != write.value)
        {
            // SAFETY: this only writes memory. Each value is a dispatcher or a forwarder for that
            // slot, or what the slot held in the class itself or in a base with the same methods.
            unsafe {
                lock::alone(py, || {
                    for write in &writes {
                        self.tables
                            .write(&write.descendant.class, write.place, write.value);
                    }
                });
            }
        }
        for write in writes {
            let index = (write.descendant.weak.as_ptr().addr(), write.place);
            match write.record {
                Record::Keep => {}
                Record::Save(saved) => _ = self.saved.insert(index, saved),
                Record::Forget => _ = self.saved.remove(&index),
            }
        }
    }

    /// Forgets the classes that died while patched.
    fn prune<'py>(&mut self, py: Python<'py>, alive: &mut Vec<Object<'py>>) {
        if self.saved.len() > self.prune_at {
            self.saved.retain(|_, saved| {
                let class = descendants::upgrade(py, &saved.class);
                class.map(|class| alive.push(class)).is_some()
            });
            self.prune_at = 2 * self.saved.len();
        }
    }
}
