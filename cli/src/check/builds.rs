//! Which entries a build has, and which it must have.

use python_capi_manifest::{
    Builds, ByBuild, Entry, Fixed, Item, Origin, Passing, Position, Targets,
};

use crate::target::Target;

/// Whether the entry claims to work on this build, its fallback aside.
pub fn has(target: &Target, entry: &Entry) -> bool {
    let is_listed = |rows: &Vec<Builds>| {
        rows.iter()
            .any(|builds| builds.contains(target.minor, target.free_threaded))
    };
    target.is_within(&entry.availability)
        && is_for_this_machine(entry)
        && listed_builds(entry).iter().all(is_listed)
}

/// What keeps the entry from working on this build: itself, or an object that its wrapper passes.
pub fn obstacle<'e>(target: &Target, entry: &'e Entry) -> Option<&'e Entry> {
    // A single value is a Rust constant, which needs nothing of Python.
    if matches!(&entry.item, Item::Constant(constant) if matches!(constant.value, ByBuild::Every(_)))
    {
        return None;
    }
    let arguments = entry
        .wrapper()
        .into_iter()
        .flat_map(|wrapper| &wrapper.arguments);
    let objects = arguments.filter_map(|argument| match &argument.passing {
        Passing::Fixed(Fixed::Object(object)) => Some(&**object),
        _ => None,
    });
    [entry]
        .into_iter()
        .chain(objects)
        .find(|entry| !has(target, entry))
}

/// Whether the entry cannot work on this build, although the manifest does not say so.
/// `oldest` is the manifest's `python`.
pub fn is_unusable(target: &Target, entry: &Entry, oldest: Option<u8>) -> bool {
    // The ends of a list of builds bound an entry as `since` and `until` do.
    let spans = |rows: &Vec<Builds>| {
        rows.iter().any(|builds| builds.first <= target.minor)
            && rows.iter().any(|builds| builds.last >= target.minor)
    };
    // The catalog's bounds are not the manifest's word: its author may never have seen them.
    let is_meant_for_it = entry.origin == Origin::Catalog
        || (target.is_within(&entry.availability)
            && is_for_this_machine(entry)
            && listed_builds(entry).iter().all(spans));
    is_meant_for_it
        && obstacle(target, entry).is_some()
        && !entry.may_be_missing()
        && oldest.is_none_or(|oldest| target.minor >= oldest)
}

/// The builds of each of the entry's keys that can be given by build.
fn listed_builds(entry: &Entry) -> Vec<Vec<Builds>> {
    fn builds<T>(values: &ByBuild<T>) -> Vec<Builds> {
        values
            .rows()
            .into_iter()
            .map(|(builds, _)| builds)
            .collect()
    }
    match (
        &entry.item,
        entry.in_table.as_ref().map(|place| &place.position),
    ) {
        (Item::Field(field), _) => vec![builds(&field.offset), builds(&field.member)],
        (Item::Constant(constant), _) => vec![builds(&constant.value), builds(&constant.c)],
        (_, Some(Position::Index(index))) => vec![builds(index)],
        _ => Vec::new(),
    }
}

fn is_for_this_machine(entry: &Entry) -> bool {
    let targets = match &entry.item {
        Item::Field(field) => field.targets,
        Item::Constant(constant) => constant.targets,
        Item::Function(_) | Item::Data(_) => Targets::Any,
    };
    match targets {
        Targets::Any => true,
        Targets::LittleEndian(bits) => {
            cfg!(target_endian = "little") && u32::from(bits) == usize::BITS
        }
    }
}
