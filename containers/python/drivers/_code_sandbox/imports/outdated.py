"""Says so when a cell may have run code from before its file changed, since only an import loads a module again."""

from __future__ import annotations

import sys

from _code_sandbox import channels, session
from _code_sandbox.imports import reloading
from _code_sandbox.imports.lookup import top_level

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

MOST_FILES_NAMED = 3
PLAIN_VALUES = (bool, int, float, str, bytes, type(None))
MODULE = type(sys)
FUNCTION = type(lambda: None)

# By variable: the value that came from an old module, that module's name, and the file that changed.
holders: dict[str, tuple[object, str, str]] = {}
# The files that changed before this cell, by the modules that they outdate.
fresh_changes: dict[str, str] = {}


def home_of(value: Any) -> str:
    """The module that defines it or its class. None of the value's own code runs."""
    kind = type(value)
    if kind is MODULE:
        return str(vars(value).get("__name__"))
    if kind is FUNCTION:
        return str(value.__module__)
    return str(vars(value if issubclass(kind, type) else kind).get("__module__"))


def before_cell(changed: dict[str, str], replaced: dict[str, str]) -> None:
    """Both give a file for each module: one that has changed, or one that has come in place of the image's."""
    fresh_changes.clear()
    fresh_changes.update(changed)
    for variable, value in session.user_variables().items() if changed or replaced else ():
        home = home_of(value)
        if top_level(home) in replaced:
            holders[variable] = value, home, replaced[top_level(home)]
        for module, file in changed.items():
            is_its_package = type(value) is MODULE and module.startswith(home + ".")
            is_its_variable = getattr(sys.modules[module], "__dict__", {}).get(variable, holders) is value
            if home == module or is_its_package or is_its_variable and type(value) is not MODULE:
                holders[variable] = value, module, file


def is_still_old(variable: str, value: object, module: str) -> bool:
    if vars(session.main).get(variable, holders) is not value:
        return False
    if module in reloading.stale:
        return True
    now = sys.modules.get(module)
    if type(value) is MODULE:  # which is filled again when it is imported
        return sys.modules.get(home_of(value)) is not value
    new = getattr(now, "__dict__", {}).get(variable, holders)
    return new is not value and not (type(new) is type(value) and type(value) in PLAIN_VALUES and new == value)


def names_used(codes: list[CodeType]) -> set[str]:
    """The names in that code, and in the functions and classes of earlier cells that it names."""
    names: set[str] = set()
    pending = list(codes)
    while pending:
        code = pending.pop()
        pending += [constant for constant in code.co_consts if type(constant) is type(code)]
        for name in set(code.co_names) - names:
            names.add(name)
            value: Any = vars(session.main).get(name)
            if home_of(value) == "__main__":
                kind = value if issubclass(type(value), type) else type(value)
                members = [value] if type(value) is FUNCTION else vars(kind).values()
                pending += [member.__code__ for member in members if type(member) is FUNCTION]
    return names


def after_cell(codes: list[CodeType]) -> None:
    """Names a file in the first cell after its change, and then in each that uses a variable with its old code."""
    for variable, (value, module, _) in list(holders.items()):
        if not is_still_old(variable, value, module):
            del holders[variable]
    files = {file for module, file in fresh_changes.items() if module in reloading.stale}
    if holders:
        files.update(holders[variable][2] for variable in names_used(codes) & holders.keys())
    for file in sorted(files)[:MOST_FILES_NAMED]:
        channels.note(f"{file} has changed, and what was imported before still has the old code.")
