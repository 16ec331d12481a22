"""Headings, and their names in addresses."""

import re


def slugify(title):
    """Give a title's form in a URL."""
    return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")


def shorten(title, width):
    """Cut a title to a width, with an ellipsis."""
    return title if len(title) <= width else title[: width - 3].rstrip() + "..."
