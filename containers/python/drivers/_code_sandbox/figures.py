"""Sends pictures to the server. A matplotlib figure goes once: when it is shown or when the code ends with it open.

It patches pyplot rather than being a backend, because much code chooses its own backend. It imports nothing heavy
until the user's code does.
"""

from __future__ import annotations

import os
import sys

from _code_sandbox.imports.watcher import after_import

TYPE_CHECKING = False  # spares every run the import of typing
if TYPE_CHECKING:
    from collections.abc import Callable
    from io import BytesIO
    from typing import Any

PICTURES_FD = 3  # see native/supervisor/protocol.h
# The server enforces the same bounds. Keeping to them here spares drawing what it would drop.
MAX_PICTURES = 8
MAX_BYTES = 1 << 20
MAX_TOTAL_BYTES = 4 << 20
MAX_SIDE_PIXELS = 1600
SCALES = (1, 0.6, 0.35)
# In place of a size: the code ended in a value that was not printed.
UNSHOWN_VALUE = b"\xff\xff\xff\xfe"


class Figures:
    def __init__(self) -> None:
        self.owner = os.getpid()
        self.sent: list[int] = []
        os.set_inheritable(PICTURES_FD, False)
        after_import("matplotlib.pyplot", self.patch)

    def patch(self, pyplot: Any) -> None:
        import atexit

        pyplot.show = lambda *_, **__: self.send_open()
        pyplot.Figure.show = lambda figure, *_, **__: self.send(figure)
        atexit.register(self.send_open)  # after pyplot's own handler, which closes the figures, so it runs before it

    def send_open(self) -> None:
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot is not None:
            for number in pyplot.get_fignums():
                self.send(pyplot.figure(number))

    def close_open(self) -> None:
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot is not None:
            pyplot.close("all")

    def is_open(self, value: Any) -> bool:
        pyplot = sys.modules.get("matplotlib.pyplot")
        return bool(pyplot and isinstance(value, pyplot.Figure) and pyplot.fignum_exists(getattr(value, "number", -1)))

    def send(self, figure: Any) -> None:
        def draw(png: BytesIO, scale: float) -> None:
            dpi = min(figure.dpi, MAX_SIDE_PIXELS / max(figure.get_size_inches()))
            figure.savefig(png, format="png", dpi=dpi * scale, bbox_inches="tight")

        if os.getpid() != self.owner:
            return
        try:
            # A call such as savefig() after show() opens a figure that holds only its background.
            if len(figure.get_children()) > 1:
                self.write(draw)
        finally:
            if "matplotlib.pyplot" in sys.modules:
                sys.modules["matplotlib.pyplot"].close(figure)

    def send_image(self, image: Any) -> None:
        """Takes a PIL image."""

        def draw(png: BytesIO, scale: float) -> None:
            copy = image.convert("RGBA" if "A" in image.mode.upper() or "transparency" in image.info else "RGB")
            side = max(1, int(min(max(image.size), MAX_SIDE_PIXELS) * scale))
            copy.thumbnail((side, side))
            copy.save(png, format="png")

        if os.getpid() == self.owner:
            self.write(draw)

    def report_unshown_value(self) -> None:
        if os.getpid() == self.owner and not self.sent:
            try:
                os.write(PICTURES_FD, UNSHOWN_VALUE)
            except OSError:
                pass  # the code has closed it

    def write(self, draw: Callable[[BytesIO, float], None]) -> None:
        png = self.fit(draw) if len(self.sent) < MAX_PICTURES else b""
        self.sent.append(len(png))
        with open(PICTURES_FD, "wb", closefd=False) as pictures:
            pictures.write(len(png).to_bytes(4, "big") + png)

    def fit(self, draw: Callable[[BytesIO, float], None]) -> bytes:
        """The picture as PNG, scaled down until it fits, or nothing."""
        import io

        for scale in SCALES:
            png = io.BytesIO()
            try:
                draw(png, scale)
            except Exception as error:
                print(f"A figure could not be drawn: {type(error).__name__}: {error}", file=sys.stderr)
                break
            if png.tell() <= min(MAX_BYTES, MAX_TOTAL_BYTES - sum(self.sent)):
                return png.getvalue()
        return b""
