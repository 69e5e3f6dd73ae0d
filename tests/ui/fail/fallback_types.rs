use python_capi::{Object, Python, Result, python_capi};

#[python_capi(manifest = "fallbacks.toml", unsafe(vouch))]
struct Api;

fn wrong_result(_: Python<'_>, _: &Object<'_>) -> Result<i32> {
    Ok(1)
}

unsafe fn not_safe(_: Python<'_>, _: &Object<'_>) -> Result<bool> {
    Ok(true)
}

fn main() {}
