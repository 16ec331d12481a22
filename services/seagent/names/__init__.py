"""Tells the names in a text that a snapshot has from invented ones.

outlines, python, glossary            what a snapshot defines
scopes, things                        where a dotted name leads in it
mentions, code, bindings, cues        what a text names, and what it says about those names
checking, chains, paths, attribution  the two together
standard                              what is Python's own
"""
