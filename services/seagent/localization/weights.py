"""What each signal counts, as fitted by benchmarks/tuning.py. See docs/localization.md."""

FILE_WEIGHTS = {
    "is_test": -6.36,
    "is_other": -2.62,
    "size": 0.24,
    "best_symbol": 0.28,
    "title": 2.51,
    "opening": 1.49,
    "best_identifiers": 1.37,
    "best_names": 0.66,
    "title_names": 0.48,
    "path": 1.74,
    "named_path": 1.69,
    "traceback": 0.8,
    "history": 1.32,
    "imported": 3.28,
    "tested": 2.69,
}
SYMBOL_WEIGHTS = {
    "length": 0.29,
    "words": 4.04,
    "title": 1.26,
    "backticks": 1.05,
    "names": 1.06,
    "title_names": 0.85,
    "named_symbol": 0.91,
    "named_member": 1.83,
    "named_line": 2.41,
    "traceback": 1.43,
}
# What embeddings count without the words, and beside them. benchmarks/embeddings.py fitted these
# for all-MiniLM-L6-v2.
SEMANTIC_WEIGHT = 6.0
HYBRID_WEIGHT = 1.0
