"""Decides when a matplotlib figure is sent: when it is shown or the code ends with it open, and again if it changes.

A figure that was sent stays open, so savefig and gca find it, as in plain Python. New drawing through pyplot replaces
it, as after a window was closed. This patches pyplot rather than being a backend, as much code chooses its own.
"""

from __future__ import annotations

import atexit
import sys

from _code_sandbox.imports.own import own_module
from _code_sandbox.imports.watcher import after_import

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

# pyplot's functions that work on what has been drawn, and so start nothing new.
FINISHING = {"autoscale", "cla", "clabel", "clf", "clim", "colorbar", "connect", "delaxes", "disconnect", "draw",
             "figlegend", "findobj", "gci", "legend", "pause", "savefig", "set_cmap", "subplots_adjust", "tight_layout"}
# These may finish the last figure or begin the next, which only the calls after them tell.
LABELLING = {"axis", "box", "grid", "locator_params", "margins", "minorticks_off", "minorticks_on", "suptitle",
             "tick_params", "ticklabel_format", "title", "xlabel", "xlim", "xscale", "xticks", "ylabel", "ylim",
             "yscale", "yticks"}
INSIDE_PYPLOT = (__name__, "matplotlib.pyplot", "matplotlib._api.deprecation")
# Fewer than the 20 at which pyplot warns.
MOST_KEPT_OPEN = 16


class Shown:
    """An open figure that was sent. `figure.stale` would not tell whether it has changed, as savefig resets that."""

    def __init__(self, figure: Any, picture: int | None) -> None:
        self.picture = picture  # its hash
        self.touched = False
        earlier = getattr(figure.stale_callback, "__self__", None)
        self.pyplots_callback: Any = earlier.pyplots_callback if isinstance(earlier, Shown) else figure.stale_callback
        figure.stale_callback = self.on_stale

    def on_stale(self, figure: Any, stale: bool) -> None:
        self.touched = True
        if self.pyplots_callback is not None:
            self.pyplots_callback(figure, stale)


class Charts:
    def __init__(self, send_chart: Callable[[Any, int | None], int | None]) -> None:
        self.send_chart = send_chart
        self.pyplot: Any = None
        self.shown: dict[Any, Shown] = {}  # by figure, oldest first
        # The labelling calls on a shown figure since it was last sent or saved.
        self.labels: list[Callable[[], object]] = []
        after_import("matplotlib.pyplot", self.patch)

    def patch(self, pyplot: Any) -> None:
        self.pyplot = pyplot
        self.replace("show", lambda *_, **__: self.send_open())
        self.replace("gcf", self.current_figure)
        self.replace("figure", self.numbered_figure)
        self.replace("subplots", self.new_grid)
        self.replace("subplot_mosaic", self.new_grid)
        self.replace("savefig", self.save)
        self.replace("sca", self.choose_axes)
        for name in LABELLING:
            self.replace(name, self.label)
        pyplot.Figure.show = lambda figure, *_, **__: self.send(figure)
        atexit.register(self.send_open)  # after pyplot's own handler, which closes the figures, so it runs before it

    def replace(self, name: str, method: Callable[..., object]) -> None:
        """The method gets pyplot's own function, and the call's arguments."""
        plain = getattr(self.pyplot, name, None)
        if plain is None:  # in an older matplotlib
            return

        def replacement(*arguments: object, **options: object) -> object:
            return method(plain, arguments, options)

        setattr(self.pyplot, name, own_module("functools").wraps(plain)(replacement))

    def open_figures(self) -> list[Any]:
        managers = self.pyplot._pylab_helpers.Gcf.figs if self.pyplot else {}
        return [manager.canvas.figure for _, manager in sorted(managers.items())]

    def send_open(self) -> None:
        for figure in self.open_figures():
            self.send_if_new(figure)
        self.labels.clear()
        still_open = self.open_figures()
        self.shown = {figure: shown for figure, shown in self.shown.items() if figure in still_open}
        for figure in list(self.shown)[:-MOST_KEPT_OPEN]:
            self.close(figure)

    def skip_open(self) -> None:
        for figure in self.open_figures():
            self.shown[figure] = Shown(figure, None)

    def send_with_the_others(self, value: object) -> bool:
        """If it is an open figure, it is sent when the code ends, in its order."""
        is_open = any(value is figure for figure in self.open_figures())
        if is_open:
            self.shown.pop(value, None)
        return is_open

    def send_if_new(self, figure: Any) -> None:
        if figure not in self.shown:
            self.send(figure)
        elif self.shown[figure].touched:
            self.send(figure, self.shown[figure].picture)

    def send(self, figure: Any, unless: int | None = None) -> None:
        if len(figure.get_children()) == 1:  # only its background
            return
        restore = remember_layout(figure)
        try:
            picture = self.send_chart(figure, unless)
        finally:
            restore()
        if figure in self.open_figures():
            self.shown.pop(figure, None)
            self.shown[figure] = Shown(figure, picture)

    def close(self, figure: Any) -> None:
        del self.shown[figure]
        self.pyplot.close(figure)

    def current_figure(self, plain: Any, arguments: Any, options: Any) -> Any:
        figure = plain(*arguments, **options)
        if figure not in self.shown or not has_content(figure) or not self.starts_drawing(sys._getframe()):
            return figure
        labels, self.labels = self.labels, []
        if not labels:
            self.send_if_new(figure)
        number = figure.number
        self.close(figure)
        self.pyplot.figure(number)
        for label in labels:
            label()
        return plain()

    def starts_drawing(self, frame: FrameType | None) -> bool:
        """Judges by the function of pyplot that was called from outside it."""
        called = "gcf"
        while frame is not None and frame.f_globals.get("__name__") in INSIDE_PYPLOT:
            if frame.f_globals is vars(self.pyplot):
                called = frame.f_code.co_name
            frame = frame.f_back
        if called in ("gca", "gcf"):  # which pandas and seaborn call in order to draw
            return frame is not None and "-packages/" in frame.f_code.co_filename
        return called not in FINISHING and called not in LABELLING

    def numbered_figure(self, plain: Any, arguments: Any, options: Any) -> Any:
        """`figure(1)` goes back to a figure. With a size or the like, it means a new one."""
        if len(arguments) + len(options) > 1:
            self.free_number(arguments[0] if arguments else options.get("num"))
        return plain(*arguments, **options)

    def new_grid(self, plain: Any, arguments: Any, options: Any) -> Any:
        self.free_number(options.get("num"))
        return plain(*arguments, **options)

    def free_number(self, number: object) -> None:
        for figure in self.open_figures() if number and isinstance(number, (int, str)) else ():
            if figure in self.shown and number in (figure.number, figure.get_label()):
                self.send_if_new(figure)
                self.close(figure)

    def choose_axes(self, plain: Any, arguments: Any, options: Any) -> Any:
        """The code names the axes to draw on."""
        result = plain(*arguments, **options)
        self.shown.pop(self.pyplot._pylab_helpers.Gcf.get_active().canvas.figure, None)
        return result

    def label(self, plain: Any, arguments: Any, options: Any) -> Any:
        result = plain(*arguments, **options)
        is_query = not arguments and not options and result is not None
        if not is_query and self.pyplot._pylab_helpers.Gcf.get_active().canvas.figure in self.shown:
            self.labels.append(lambda: plain(*arguments, **options))
        return result

    def save(self, plain: Any, arguments: Any, options: Any) -> Any:
        self.labels.clear()
        return plain(*arguments, **options)


def has_content(figure: Any) -> bool:
    return bool(figure.images or figure.texts or any(axes.has_data() or axes.texts for axes in figure.axes))


def remember_layout(figure: Any) -> Callable[[], None]:
    """A layout engine moves the axes a little at each drawing, which would show in the files that the code saves."""
    boxes = [(box, box.frozen()) for axes in figure.axes for box in (axes._originalPosition, axes._position)]
    margins = dict(vars(figure.subplotpars))

    def restore() -> None:
        vars(figure.subplotpars).update(margins)
        for box, before in boxes:
            box.set(before)

    return restore
