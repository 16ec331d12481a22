"""Checks which names in a text exist in a snapshot, and which are invented.

outlines, python, glossary            what a snapshot defines
scopes                                what a dotted name resolves to in it
mentions, code, bindings, wording     what a text names, and what it says about those names
checking, chains, paths, attribution  checks the text against the snapshot
standard, syntax                      Python's own names; words, comments and strings
"""
