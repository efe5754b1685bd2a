"""display(), and the value of a last expression: a picture is sent, and anything else is printed."""

from __future__ import annotations

import builtins
import sys

from _code_sandbox.imports.watcher import after_import
from _code_sandbox.libraries import say_no_pictures

TYPE_CHECKING = False  # spares every run the import of typing
if TYPE_CHECKING:
    from typing import Any

    from _code_sandbox.figures import Figures

# A file run has none.
figures: Figures | None = None


def install(sender: Figures) -> None:
    global figures
    figures = sender
    setattr(builtins, "display", display)
    after_import("PIL.Image", lambda module: setattr(module.Image, "show", lambda image, *_, **__: display(image)))
    after_import("IPython.display", replace_display)


def replace_display(module: Any) -> None:
    module.display = display
    module.clear_output = lambda *_, **__: None


def display(*values: object, **_: object) -> None:
    for value in values:
        if not send_picture(value):
            print(rich_text(value) or repr(value))


def show_value(value: object) -> None:
    if value is None:
        return
    if send_picture(value):
        setattr(builtins, "_", value)
        return
    text = rich_text(value)
    if text:
        print(text)
    else:
        sys.displayhook(value)


def is_a(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def rich_form(value: object, kind: str) -> Any:
    """What an object gives under IPython's display protocol, without the metadata that may come with it."""
    if not hasattr(type(value), f"_repr_{kind}_"):
        return None
    form = getattr(value, f"_repr_{kind}_")()
    return form[0] if isinstance(form, tuple) else form


def rich_text(value: Any) -> str | None:
    """For objects whose repr says nothing, as they are made to be rendered."""
    if is_a(value, "pandas.io.formats.style", "Styler"):
        return repr(value.data)
    if is_a(value, "IPython.core.display", "DisplayObject"):
        return next(filter(None, (rich_form(value, kind) for kind in ("markdown", "latex", "html", "svg"))), None)
    return None


def send_picture(value: Any) -> bool:
    """Returns whether the value is a picture."""
    is_figure = is_a(value, "matplotlib.figure", "Figure")
    image = value if is_a(value, "PIL.Image", "Image") else None if is_figure else rendered_image(value)
    if not is_figure and image is None:
        return False
    if figures is None:
        say_no_pictures()
    elif is_figure:
        figures.send(value)
    else:
        figures.send_image(image)
    return True


def rendered_image(value: object) -> Any:
    data = rich_form(value, "png") or rich_form(value, "jpeg")
    if not data:
        return None
    import base64
    import io

    try:
        from PIL import Image

        return Image.open(io.BytesIO(base64.b64decode(data) if isinstance(data, str) else data))
    except (ImportError, OSError, ValueError):
        return None
