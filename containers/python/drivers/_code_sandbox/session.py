"""What service code and IPython share with the live interpreter."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # spares every run the import of typing
if TYPE_CHECKING:
    from collections.abc import Callable

before_cell: list[Callable[[], object]] = []
after_cell: list[Callable[[], object]] = []

# What IPython has put among the user's variables, if it has been started.
tool_variables: dict[str, object] = {}


def user_variables() -> dict[str, object]:
    """The variables that cells have set, modules included."""
    return {
        name: value
        for name, value in vars(sys.modules["__main__"]).items()
        if not (name.startswith("__") and name.endswith("__"))
        and not (name in tool_variables and tool_variables[name] is value)
    }
