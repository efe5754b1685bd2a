import subprocess
import sys

from rig import DriverTest

LIST_MODULES = "import sys; print(*(name for name in sys.modules if name not in sys.builtin_module_names))"
# No file can stand in for these. They depend on the machine's .pth files.
LOADED_AT_START = set(subprocess.check_output([sys.executable, "-E", "-c", LIST_MODULES], text=True).split())
STANDARD_NAMES = sorted(
    {"token", "random", "json", "linecache", "traceback", "ast", "re", "signal", "asyncio", "enum"} - LOADED_AT_START
)


class ShadowingTest(DriverTest):
    def test_the_drivers_load_nothing_that_a_file_could_answer_to(self):
        for result in (self.python("-c", LIST_MODULES), self.one_shot(LIST_MODULES)):
            added = {name for name in result.stdout.split() if not name.startswith("_code_sandbox")}
            self.assertLessEqual(added - LOADED_AT_START, {"__future__", "sitecustomize"})
            self.assertIn("os", result.stdout.split())

    def use_the_drivers_and_the_files(self, cells):
        self.assertIn("ZeroDivisionError", cells.cell("%matplotlib inline\n1 / 0").stderr)
        if sys.version_info >= (3, 8):
            self.assertPrints(cells.cell("async def f(): return 1\nawait f()"), "1\n")
        for name in STANDARD_NAMES:
            self.assertPrints(cells.cell(f"import {name}; {name}.MINE"), "1\n")
        self.assertIn("ZeroDivisionError", cells.cell("1 / 0").stderr)

    def test_files_with_standard_names_are_the_users_and_never_the_drivers(self):
        self.write({f"{name}.py": "MINE = 1" for name in STANDARD_NAMES})
        self.use_the_drivers_and_the_files(self.interpreter())

    def test_so_are_files_that_come_after_the_drivers_have_loaded_those_modules(self):
        cells = self.interpreter()
        cells.cell("%matplotlib inline\nasync def f(): 1 / 0\nawait f()")
        self.write({f"{name}.py": "MINE = 1" for name in STANDARD_NAMES})
        self.use_the_drivers_and_the_files(cells)


class SpareTest(DriverTest):
    def setUp(self):
        super().setUp()
        self.write({
            "big/__init__.py": "import os, small\nSEEN = os.environ.get('NPY_MODE'), small.WHOSE\nprint('loading')",
            "big/extra.py": "",
            "small.py": "WHOSE = 'image'",
        }, self.image)
        self.cells = self.interpreter(SANDBOX_PRELOAD="big big.extra")
        self.assertEqual(self.cells.result(0).stdout, "loading\n")

    def test_a_library_appears_when_it_is_imported_and_is_not_loaded_twice(self):
        self.assertPrints(self.cells.cell("import sys; {'big', 'small'} & set(sys.modules)"), "set()\n")
        code = "import big; 'small' in sys.modules, hasattr(big, 'extra')"
        self.assertPrints(self.cells.cell(code), "(True, False)\n")
        code = "import big.extra; big.extra.__spec__.origin == big.extra.__file__"
        self.assertPrints(self.cells.cell(code), "True\n")

    def test_looking_for_a_library_finds_its_real_loader(self):
        code = "import importlib.util; type(importlib.util.find_spec('big').loader).__name__"
        self.assertPrints(self.cells.cell(code), "'SourceFileLoader'\n")

    def test_a_folder_that_the_cell_puts_on_the_path_comes_first(self):
        self.write({"vendor/small.py": "WHOSE = 'mine'"})
        code = "import sys; sys.path.insert(0, 'vendor'); import small; small.WHOSE"
        self.assertPrints(self.cells.cell(code), "'mine'\n")

    def test_a_library_gets_the_users_module_that_was_there_before_the_first_cell(self):
        self.write({"small.py": "WHOSE = 'mine'"})
        self.assertPrints(self.cells.cell("import big; big.SEEN"), "loading\n(None, 'mine')\n")

    def test_a_library_gets_the_variables_that_the_first_cell_sets(self):
        code = "import os; os.environ['NPY_MODE'] = 'a'; import big; big.SEEN"
        self.assertPrints(self.cells.cell(code), "loading\n('a', 'image')\n")

    def test_a_library_that_missed_a_variable_says_so(self):
        self.cells.cell("pass")
        result = self.cells.cell("import os; os.environ['NPY_MODE'] = 'a'; import big")
        self.assertIn("before NPY_MODE was set", result.stderr)

    def test_a_library_that_keeps_the_images_module_says_so(self):
        self.cells.cell("pass")
        self.write({"small.py": "WHOSE = 'mine'"})
        result = self.cells.cell("import big, small; small.WHOSE")
        self.assertEqual(result.stdout, "'mine'\n")
        self.assertIn("before your own small", result.stderr)
