//! Python's keywords, which no exported name may be. The runtime gets them through `python_keywords!`.

/// Those of every supported version, set apart by spaces. `__peg_parser__` is one only in 3.9.
pub const KEYWORDS: &str = "False None True and as assert async await break class continue def del \
    elif else except finally for from global if import in is lambda nonlocal not or pass raise \
    return try while with yield __peg_parser__";
