"""A command's log, as it is read piece by piece. keeper.sh ends it with a fence."""

from seagent.core.limits import MIB

_PIECE_BYTES = MIB  # the most that channel.sh sends at once


class Log:
    def __init__(self, fence: bytes, offset: int = 0) -> None:
        self.size = offset
        self.is_whole = False
        self.has_more = False
        self._fence = fence
        self._unread = b""

    def add(self, piece: bytes) -> None:
        """What follows the fence is from the background, and not the command's."""
        if not self.is_whole:
            self.size += len(piece)
            self._unread, fence, _ = (self._unread + piece).partition(self._fence)
            self.is_whole = bool(fence)
        self.has_more = len(piece) == _PIECE_BYTES and not self.is_whole

    def take(self, everything: bool = False) -> bytes:
        """Return the new output, but for an end that may be the start of the fence."""
        unread, held = self._unread, 0
        if not (everything or self.is_whole):
            starts = range(len(self._fence) - 1, 0, -1)
            held = next((size for size in starts if unread.endswith(self._fence[:size])), 0)
        self._unread = unread[len(unread) - held :]
        return unread[: len(unread) - held]
