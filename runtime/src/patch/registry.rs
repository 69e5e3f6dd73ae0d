//! Every live patch, and the one place where types are changed.
//!
//! The holder of the registry's lock runs no Python code, so it makes handles with `Handle::new`
//! and not `unbind`. With the GIL, nothing interrupts it.
//!
//! Without the GIL the holder may wait for one of CPython's locks, and another thread may fork
//! just then. The child reverts the patch that was being applied or reverted.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::claims::Claim;
use super::class::Class;
use super::descendants::{self, Descendant};
use super::direct::Direct;
use super::plan::{Change, Found, Record, SavedSlots, Write};
use super::slots::TypeSlots;
use super::special_methods;
use super::stack::{AppliedPatch, Id, Stack};
use super::tables::PrivateTables;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::interpreter::fork::lock::ForkSafeLock;
use crate::interpreter::hook;
use crate::interpreter::thread::pause::with_other_threads_paused;
use crate::object::{Handle, Object, Python};

#[derive(Default)]
struct Registry {
    /// Keyed by the type's address and the name.
    stacks: HashMap<(usize, String), Arc<Stack>>,
    saved: SavedSlots,
    /// The size at which `saved` is next cleared of dead classes.
    prune_at: usize,
    tables: PrivateTables,
    last_id: Id,
    /// The patch that is being applied or reverted, and any whose change a fork or an error cut short.
    unfinished: Vec<AppliedPatch>,
}

fn with_registry<T>(py: Python<'_>, body: impl FnOnce(&mut Registry) -> Result<T>) -> Result<T> {
    static REGISTRY: ForkSafeLock<Option<Registry>> = ForkSafeLock::new(None);
    REGISTRY.with(py, |registry| match registry {
        Some(registry) => body(registry.get_or_insert_default()),
        // A C extension's watcher of types or dicts has called back.
        None => Err(Error::unsupported(
            "cannot patch or revert from inside another patch or revert",
        )),
    })?
}

fn revert_unfinished(py: Python<'_>) -> Result<()> {
    let unfinished = with_registry(py, |registry| Ok(std::mem::take(&mut registry.unfinished)))?;
    unfinished.iter().try_for_each(|patch| remove(py, patch))
}

fn revert_unfinished_after_forks(py: Python<'_>) -> Result<()> {
    // Two threads may both register the function, which does no harm.
    static IS_REGISTERED: AtomicBool = AtomicBool::new(false);
    if py.library().is_free_threaded() && !IS_REGISTERED.load(SeqCst) {
        hook::at_fork(py, "after_in_child", revert_unfinished)?;
        IS_REGISTERED.store(true, SeqCst);
    }
    Ok(())
}

/// One attribute of one type, with everything that changing it needs and that could run Python code.
struct Target<'a, 'py> {
    class: &'a Class<'py>,
    name: &'a str,
    key: Object<'py>,
    slots: &'static TypeSlots,
    descendants: Vec<Descendant<'py>>,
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
            slots: TypeSlots::get(class.py())?,
            descendants: if has_slots {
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
            self.descendants
                .iter()
                .map(|descendant| descendant.class.address()),
        );
        let attempt = || {
            let mut new_classes = descendants::list(self.class)?;
            new_classes.retain(|descendant| !known.contains(&descendant.class.address()));
            if new_classes.is_empty() {
                return Ok(());
            }
            self.descendants = new_classes;
            with_registry(self.class.py(), |registry| {
                let entry = self.class.entry(&self.key)?;
                let writes = registry.plan(&self, entry.as_ref(), None)?;
                registry.write(self.class.py(), writes)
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
    revert_unfinished_after_forks(py)?;
    let mut target = Target::new(class, name)?;
    let claim = Claim::new(class, name, &target.descendants)?;
    let applied = with_registry(py, |registry| {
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
            let class = Handle::new(class.object().clone());
            Arc::new(Stack::new(class, name, current.map(Handle::new), direct))
        });
        registry.last_id += 1;
        let applied = AppliedPatch {
            stack: Arc::clone(&stack),
            id: registry.last_id,
            claim,
        };
        set_original(&applied);
        stack.push(applied.id, Handle::new(entry.clone()));
        target.stacks.extend(registry.stacks.insert(index, stack));
        registry.unfinished.push(applied.clone());
        let writes = registry.plan(&target, Some(entry), Some(true))?;
        set_entry(&target, Some(entry))?;
        registry.write(py, writes)?;
        registry.unfinished.pop();
        registry.prune(py, &mut target.objects);
        Ok(applied)
    })
    .inspect_err(|_| {
        _ = revert_unfinished(py);
        claim.release(py);
    })?;
    target.update_new_classes();
    Ok(applied)
}

/// Reverts a patch, wherever it is in its stack. Doing so twice does nothing.
pub(super) fn remove(py: Python<'_>, patch: &AppliedPatch) -> Result<()> {
    let AppliedPatch { stack, id, claim } = patch;
    let class = Class::new(stack.class.bind(py))?;
    let mut target = Target::new(&class, &stack.name)?;
    with_registry(py, |registry| {
        let index = (class.address(), stack.name.clone());
        let is_registered = registry
            .stacks
            .get(&index)
            .is_some_and(|own| Arc::ptr_eq(own, stack));
        let current = class.entry(&target.key)?;
        target.objects.extend(current.clone());
        if let Some((_, top)) = stack.top(py).filter(|(top, _)| top == id && is_registered) {
            // What Python code has assigned over the patch stays. After a change that was cut
            // short, the dict may hold what is beneath the patch already.
            let beneath = stack.beneath(py, *id);
            let (entry, is_patch) = match current {
                Some(current)
                    if current.is(&top) || beneath.as_ref().is_some_and(|it| it.is(&current)) =>
                {
                    (beneath, stack.has_patch_beneath(*id))
                }
                assigned => (assigned, false),
            };
            let writes = registry.plan(&target, entry.as_ref(), Some(is_patch))?;
            registry.unfinished.push(patch.clone());
            // Slots first, so that no dispatcher goes looking for a name that has gone.
            registry.write(py, writes)?;
            set_entry(&target, entry.as_ref())?;
            registry.unfinished.pop();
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
    claim.release(py);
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
        change.plan(&target.descendants)
    }

    fn write(&mut self, py: Python<'_>, writes: Vec<Write<'_, '_>>) -> Result<()> {
        if writes
            .iter()
            .any(|write| write.descendant.class.read(write.place) != write.value)
        {
            // No other thread may be between testing a slot and calling it.
            // SAFETY: this only writes memory. Each value is a dispatcher or a forwarder for that
            // slot, or what the slot held in the class itself or in a base with the same methods.
            unsafe {
                with_other_threads_paused(py, || {
                    for write in &writes {
                        self.tables
                            .write(&write.descendant.class, write.place, write.value);
                    }
                })?;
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
        Ok(())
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
