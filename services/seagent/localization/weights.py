"""What each signal counts, as fitted by benchmarks/tuning.py. See docs/localization.md."""

FILE_WEIGHTS = {
    "is_test": -6.06,
    "is_other": -2.69,
    "best_function": 0.26,
    "words": 0.47,
    "title": 2.35,
    "opening": 1.62,
    "best_identifiers": 1.4,
    "best_names": 1.08,
    "title_names": 0.71,
    "path": 1.68,
    "named_path": 1.47,
    "traceback": 0.64,
    "history": 1.16,
    "imported": 3.46,
    "tested": 2.34,
}
SYMBOL_WEIGHTS = {
    "length": 0.25,
    "words": 4.44,
    "title": 0.99,
    "backticks": 1.39,
    "names": 0.69,
    "title_names": 1.24,
    "named_symbol": 0.9,
    "named_member": 2.0,
    "named_line": 2.03,
    "traceback": 1.48,
}
# Not fitted, since they depend on the embedding model. Alone, it stands in for all of the words.
SEMANTIC_WEIGHT = 8.0
HYBRID_WEIGHT = 1.5
