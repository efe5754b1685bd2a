import ast
import unittest

from rig import DRIVERS


def imports_by_module():
    files = {".".join(path.relative_to(DRIVERS).with_suffix("").parts): path for path in DRIVERS.rglob("*.py")}
    imports = {}
    for module, path in files.items():
        names = set()
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
            elif isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.Call) and getattr(node.func, "id", None) == "own_module":
                names |= {value for _, value in ast.iter_fields(node.args[0]) if isinstance(value, str)}
        imports[module] = names & files.keys()
    return imports


class StructureTest(unittest.TestCase):
    def test_no_module_is_part_of_a_circle(self):
        left = imports_by_module()
        self.assertIn("_code_sandbox.magics", left["_code_sandbox.evaluation"])
        while True:
            leaves = [module for module, names in left.items() if not names & left.keys()]
            if not leaves:
                break
            for module in leaves:
                del left[module]
        self.assertEqual(left, {})
