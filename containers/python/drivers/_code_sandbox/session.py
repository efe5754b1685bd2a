"""What service code and IPython share with the live interpreter."""

from __future__ import annotations

import builtins
import sys

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from collections.abc import Callable

# The module whose variables the user's code has. That code may put another in sys.modules, as IPython does.
main = type(sys)("__main__")
replaced_modules: list[object] = []  # kept alive, since their code is still running

before_cell: list[Callable[[], object]] = []
after_cell: list[Callable[[], object]] = []

# What IPython has put among the user's variables, if it has been started.
tool_variables: dict[str, object] = {}


def become_main() -> None:
    """Gives the user's module the name, and the variables that Python gives a main script."""
    driver = sys.modules["__main__"]
    replaced_modules.append(driver)
    if "__annotations__" in vars(driver):  # before Python 3.14
        vars(main)["__annotations__"] = {}
    vars(main)["__builtins__"] = builtins
    sys.modules["__main__"] = main


def user_variables() -> dict[str, object]:
    """The variables that cells have set, modules included."""
    return {
        name: value
        for name, value in vars(main).items()
        if not (name.startswith("__") and name.endswith("__"))
        and not (name in tool_variables and tool_variables[name] is value)
    }
