//! The first release's catalog, which programs could copy whole as their manifest.

/// The length and the FNV-1a hash of its text, without the white space at the end.
const FINGERPRINT: (usize, u64) = (360_857, 0xc2ed_d48f_735c_871d);

/// If `text` is that very file: a manifest that picks the same entries from the present catalog.
///
/// Every line but an entry's header is blanked, so that spans still fit `text`.
pub(crate) fn as_manifest(text: &str) -> Option<String> {
    let text = text.trim_end();
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = || text.bytes().fold(0xcbf2_9ce4_8422_2325, step);
    let keep_header = |line: &str| match line.starts_with('[') && !line.starts_with("[layouts.") {
        true => line.to_owned(),
        false => " ".repeat(line.len()),
    };
    (text.len() == FINGERPRINT.0 && hash() == FINGERPRINT.1)
        .then(|| Vec::from_iter(text.split('\n').map(keep_header)).join("\n"))
}
