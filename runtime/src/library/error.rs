//! The error of the layers that have no Python yet.

/// Why Python or one of its symbols could not be loaded, with the message for the user.
///
/// Each variant becomes the `ErrorKind` of the same name.
#[derive(Debug)]
pub(crate) enum LoadError {
    NotFound(String),
    AlreadyLoaded(String),
    Start(String),
    MissingSymbol(String),
}
