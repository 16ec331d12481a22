"""Several things in one sentence."""


def join_words(words, conjunction="and"):
    """Join words with commas, and a conjunction before the last."""
    *others, last = words
    if not others:
        return last
    return f"{', '.join(others)} {conjunction} {last}"
