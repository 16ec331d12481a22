"""Counts and ranks."""

SUFFIXES = {1: "st", 2: "nd", 3: "rd"}


def ordinal(number):
    """Write a rank, such as "2nd"."""
    return f"{number}{SUFFIXES.get(number % 10, 'th')}"


def plural(count, noun):
    """Write a count with its noun."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
