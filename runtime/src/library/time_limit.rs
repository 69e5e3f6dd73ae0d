//! How long to wait for another program.

use std::time::Duration;

use super::files::variable;

/// The variable that replaces the default limit, in seconds.
pub(super) const VARIABLE: &str = "PYTHON_CAPI_TIMEOUT";
const DEFAULT_SECONDS: u32 = 5;

/// How long an executable has to answer. The error is a message about [`VARIABLE`].
pub(super) fn time_limit() -> Result<Duration, String> {
    let seconds = match variable(VARIABLE) {
        None => DEFAULT_SECONDS,
        Some(value) => match value.to_string_lossy().trim().parse() {
            Ok(seconds @ 1..) => seconds,
            _ => {
                let value = value.display();
                return Err(format!(
                    "{VARIABLE} is \"{value}\", which is not a whole number of seconds above 0"
                ));
            }
        },
    };
    Ok(Duration::from_secs(seconds.into()))
}
