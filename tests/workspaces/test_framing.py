"""The two parsers of what a workspace sends, with their input cut at any points."""

from hypothesis import given
from hypothesis import strategies as st

from seagent.workspaces.channel import Replies, Reply
from seagent.workspaces.logs import Log

BOUNDARY, FENCE = b"0123456789abcdef", b"%fence\n"
TEXT = st.lists(
    st.binary(max_size=9)
    | st.sampled_from([b"\n", b"=", b"!", b"%", b"%fen", BOUNDARY[:-1] + b" "])
).map(b"".join)
CUTS = st.lists(st.integers(0, 300)).map(sorted)


def cut(data, points):
    return [data[start:end] for start, end in zip([0, *points], [*points, None], strict=True)]


@given(st.lists(st.tuples(TEXT, TEXT, st.booleans())), CUTS)
def test_replies_arrive_whole_around_hints(sent, points):
    stream, expected = b"", []
    for number, (before, after, is_interrupted) in enumerate(sent):
        hint = b"%b!%d\n" % (BOUNDARY, number) * is_interrupted
        stream += b"%b%b%b%b=over %d\n" % (before, hint, after, BOUNDARY, number)
        expected += [str(number)] * is_interrupted + [Reply(["over", str(number)], before + after)]
    replies = Replies(BOUNDARY)
    assert [each for piece in cut(stream, points) for each in replies.feed(piece)] == expected


@given(TEXT, TEXT, st.booleans(), CUTS)
def test_a_log_ends_at_its_fence_and_shows_none_of_it(output, background, is_whole, points):
    log, taken = Log(FENCE), b""
    for piece in cut(output + (FENCE + background) * is_whole, points):
        log.add(piece)
        taken += log.take()
    assert (taken + log.take(everything=True), log.is_whole) == (output, is_whole)
