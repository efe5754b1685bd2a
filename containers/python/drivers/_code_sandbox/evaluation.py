"""Compiles and runs a cell or a snippet."""

from __future__ import annotations

from _code_sandbox.imports.own import own_module

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

# All that is needed of `ast`, which is slow to import.
nodes: Any = __import__("_ast")
ALLOW_AWAIT = getattr(nodes, "PyCF_ALLOW_TOP_LEVEL_AWAIT", 0)
CO_COROUTINE = 0x80
LAZY_ANNOTATIONS = __import__("__future__").annotations.compiler_flag

# A `from __future__` import holds for later cells, as it does for later lines.
future_flags = 0


def parse(source: str, name: str) -> Any:
    def parse_python(text: str) -> Any:
        return compile(text, name, "exec", nodes.PyCF_ONLY_AST | ALLOW_AWAIT, dont_inherit=True)

    try:
        tree = parse_python(source)
    except SyntaxError:
        tree = None
    if tree is None:
        return own_module("_code_sandbox.magics").parse_notebook_code(source, parse_python)
    if "get_ipython()." in source:
        own_module("_code_sandbox.magics").connect_exported_magics(tree)
    return tree


def is_printing(expression: Any) -> bool:
    """Whether it is like sys.stdout.write(text), whose count of characters would pass for more output."""
    if not isinstance(expression, nodes.Call) or getattr(expression.func, "attr", None) != "write":
        return False
    target = expression.func.value
    if getattr(target, "attr", None) == "buffer":
        target = target.value
    return getattr(target, "attr", getattr(target, "id", "")).strip("_") in ("stdout", "stderr", "os")


def compile_code(source: str, name: str) -> list[CodeType]:
    """The statements, and then the last expression if its value is to be shown. Nothing runs unless both compile."""
    global future_flags
    tree = parse(source, name)
    last: Any = tree.body[-1] if tree.body else None
    has_value = isinstance(last, nodes.Expr) and not is_printing(last.value) and not source.rstrip().endswith(";")
    if has_value:
        tree.body.pop()
    codes: list[CodeType] = [compile(tree, name, "exec", ALLOW_AWAIT | future_flags, dont_inherit=True)]
    if has_value:
        codes.append(compile(nodes.Expression(last.value), name, "eval", ALLOW_AWAIT, dont_inherit=True))
    future_flags = codes[0].co_flags & LAZY_ANNOTATIONS
    return codes


def evaluate(codes: list[CodeType], variables: dict[str, Any]) -> object:
    """Returns the value of the last expression."""
    if any(code.co_flags & CO_COROUTINE for code in codes):
        return own_module("_code_sandbox.awaiting").run(evaluate_in_loop(codes, variables))
    value = None
    for code in codes:
        value = eval(code, variables)
    return value


async def evaluate_in_loop(codes: list[CodeType], variables: dict[str, Any]) -> object:
    value = None
    for code in codes:
        value = await eval(code, variables) if code.co_flags & CO_COROUTINE else eval(code, variables)
    return value
