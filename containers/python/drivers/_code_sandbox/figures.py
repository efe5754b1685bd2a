"""Sends pictures to the server, within its bounds."""

from __future__ import annotations

import _thread
import io
import os

from _code_sandbox import channels
from _code_sandbox.charts import Charts

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# The server enforces the same bounds. Keeping to them here saves drawing what it would drop.
MAX_PICTURES = 8
MAX_BYTES = 1 << 20
MAX_TOTAL_BYTES = 4 << 20
MAX_SIDE_PIXELS = 1600
MAX_HELD_BACK = 1000  # all but the first few are empty, and only counted
SCALES = (1, 0.6, 0.35)
# In place of a size: the code ended in a value that was not printed.
UNSHOWN_VALUE = b"\xff\xff\xff\xfe"


class Figures:
    def __init__(self) -> None:
        self.owner = os.getpid()
        self.sent: list[int] = []
        os.set_inheritable(channels.PICTURES_FD, False)
        self.channel = channels.Channel(channels.PICTURES_FD)
        self.writing = getattr(_thread, "RLock")()
        self.held_back: list[bytes] | None = None
        self.charts = Charts(self.send_chart)

    def begin_cell(self) -> None:
        with self.writing:
            waiting, self.held_back = self.held_back or [], None
            self.sent.clear()
        for png in waiting:
            self.write(png)

    def hold_back(self) -> None:
        """What threads show from now on waits for the next cell. Service code may need the channel before that."""
        if os.getpid() != self.owner:
            return
        with self.writing:
            if self.held_back is None:
                self.held_back = []
                self.sent.clear()

    def send_chart(self, figure: Any, unless: int | None) -> int | None:
        """Takes a matplotlib figure. Returns the picture's hash, and sends none whose hash is `unless`."""

        def draw(png: io.BytesIO, scale: float) -> None:
            dpi = min(figure.dpi, MAX_SIDE_PIXELS / max(figure.get_size_inches()))
            figure.savefig(png, format="png", dpi=dpi * scale, bbox_inches="tight")

        if os.getpid() != self.owner:
            return None
        png = self.fit(draw) if len(self.sent) < MAX_PICTURES or unless is not None else b""
        if hash(png) != unless:
            self.write(png if len(self.sent) < MAX_PICTURES else b"")
        return hash(png)

    def send_image(self, image: Any) -> None:
        """Takes a PIL image."""

        def draw(png: io.BytesIO, scale: float) -> None:
            copy = image.convert("RGBA" if "A" in image.mode.upper() or "transparency" in image.info else "RGB")
            side = max(1, int(min(max(image.size), MAX_SIDE_PIXELS) * scale))
            copy.thumbnail((side, side))
            copy.save(png, format="png")

        if os.getpid() == self.owner:
            self.write(self.fit(draw) if len(self.sent) < MAX_PICTURES else b"")

    def report_unshown_value(self) -> None:
        if os.getpid() == self.owner and not self.sent:
            self.channel.write(UNSHOWN_VALUE)

    def write(self, png: bytes) -> None:
        """An empty one stands for a picture that was left out."""
        with self.writing:
            if self.held_back is None:
                self.channel.write(len(png).to_bytes(4, "big") + png)
            elif len(self.held_back) < MAX_HELD_BACK:
                self.held_back.append(png)
            self.sent.append(len(png))

    def fit(self, draw: Callable[[io.BytesIO, float], None]) -> bytes:
        """The picture as PNG, scaled down until it fits, or nothing."""
        for scale in SCALES:
            png = io.BytesIO()
            try:
                draw(png, scale)
            except Exception as error:
                message = f"A figure could not be drawn: {type(error).__name__}: {error}\n"
                channels.stderr.write(message.encode(errors="backslashreplace"))
                break
            if png.tell() <= min(MAX_BYTES, MAX_TOTAL_BYTES - sum(self.sent)):
                return png.getvalue()
        return b""
