"""Spans of time, such as "1h30m"."""

import re

UNIT_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def parse_duration(text):
    """Give the number of seconds in a duration."""
    parts = re.findall(r"(\d+)([dhms])", text)
    if not parts:
        raise ValueError(f"not a duration: {text!r}")
    seconds = 0
    for amount, unit in parts:
        seconds = int(amount) * UNIT_SECONDS[unit]
    return seconds


def format_duration(seconds):
    """Write a number of seconds with the largest units first."""
    parts = []
    for unit, size in UNIT_SECONDS.items():
        amount, seconds = divmod(seconds, size)
        if amount:
            parts.append(f"{amount}{unit}")
    return "".join(parts) or "0s"
