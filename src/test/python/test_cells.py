import sys
import unittest

from rig import DriverTest

needs_top_level_await = unittest.skipIf(sys.version_info < (3, 8), "Python 3.7 has no top-level await")


class LastValueTest(DriverTest):
    def test_it_has_a_line_of_its_own(self):
        cells = self.interpreter()
        for code, shown in (
            ("print(4, end=''); 2", "4\n2\n"),
            ("print(4); 2", "4\n2\n"),
            ("import os, sys; os.system('printf 4')", "4\n0\n"),
            ("sys.stdout.write('42')", "42"),
            ("sys.stdout.buffer.write(b'42')", "42"),
        ):
            with self.subTest(code):
                self.assertPrints(cells.cell(code), shown)
        self.assertPrints(self.one_shot("print(4, end=''); 2", SANDBOX_RICH_VALUES="1"), "4\n2\n")

    def test_it_never_reaches_a_file_of_the_users(self):
        for code in ("import sys; sys.stdout = open('log', 'w'); 1",
                     "import os; log = open('log', 'w'); os.dup2(log.fileno(), 1)"):
            with self.subTest(code):
                self.assertEqual(self.one_shot(code, SANDBOX_RICH_VALUES="1").code, 0)
                self.assertEqual((self.workspace / "log").read_text(), "")

    def test_a_repr_that_fails_does_not_fail_the_code(self):
        result = self.one_shot("class A:\n    def __repr__(self): return 1 / 0\nA()", SANDBOX_RICH_VALUES="1")
        self.assertEqual(result.code, 0)
        self.assertIn("ZeroDivisionError", result.stderr)

    def test_underscore_is_the_last_value_until_the_code_takes_it(self):
        cells = self.interpreter()
        cells.cell("6")
        self.assertPrints(cells.cell("_ * 7"), "42\n")
        cells.cell("import gettext; gettext.install('none'); 1")
        self.assertPrints(cells.cell("_('word')"), "'word'\n")


class StateTest(DriverTest):
    @needs_top_level_await
    def test_context_variables_last_across_await(self):
        cells = self.interpreter()
        cells.cell("import asyncio, contextvars, decimal; v = contextvars.ContextVar('v', default=0)")
        self.assertPrints(cells.cell("decimal.getcontext().prec = 4; await asyncio.sleep(0); token = v.set(1)"), "")
        self.assertPrints(cells.cell("print(decimal.Decimal(1) / 3, v.get())"), "0.3333 1\n")
        cells.cell("decimal.setcontext(decimal.Context(2)); await asyncio.sleep(0); 1 / 0")
        self.assertPrints(cells.cell("print(decimal.Decimal(1) / 3)"), "0.33\n")
        if sys.version_info >= (3, 11):
            self.assertPrints(cells.cell("v.reset(token); v.get()"), "0\n")

    def test_standard_input_keeps_its_line_ends(self):
        self.assertPrints(self.interpreter().cell("import sys; sys.stdin.read()", "a\r\nb\r"), "'a\\r\\nb\\r'\n")

    def test_a_sigint_that_the_code_sends_itself_is_one_exception_and_no_more(self):
        code = """
import os, threading, time
fired = []
timer = threading.Timer(1, fired.append, [1])
timer.start()
try:
    os.kill(os.getpid(), 2)
    time.sleep(60)
except KeyboardInterrupt:
    timer.join()
fired"""
        self.assertPrints(self.interpreter().cell(code), "[1]\n")


class NotebookSyntaxTest(DriverTest):
    def test_strings_keep_every_character(self):
        cells = self.interpreter()
        for text in ("a\n   \nb", "\t\n", "\n!ls\n%time", "\n>>> 1\n... 2", "a\fb\u2028c"):
            with self.subTest(text):
                self.assertPrints(cells.cell(f'%matplotlib inline\n"""{text}"""'), repr(text) + "\n")

    def test_only_a_margin_that_all_lines_share_is_removed(self):
        self.assertPrints(self.interpreter().cell('  x = """a\n     \n  b"""\n  x'), "'a\\n   \\nb'\n")

    def test_one_prompt_goes_from_each_line(self):
        self.assertPrints(self.interpreter().cell('>>> """\n... >>> 1\n...  """'), "'\\n>>> 1\\n '\n")

    def test_an_error_keeps_its_line_number(self):
        self.assertIn("line 3", self.interpreter().cell("%matplotlib inline\n\n1 / 0").stderr)


class ChangedModuleTest(DriverTest):
    def setUp(self):
        super().setUp()
        self.write({"fees.py": "RATE = 1\ndef fee(): return RATE",
                    "bill.py": "import fees\ndef total(): return fees.fee()"})
        self.cells = self.interpreter()

    def change(self):
        self.write({"fees.py": "RATE = 20\ndef fee(): return RATE + 2"})

    def assertNamesTheFile(self, code, stdout):
        result = self.cells.cell(code)
        self.assertEqual(result.stdout, stdout)
        self.assertIn(f"Note: {self.workspace}/fees.py has changed", result.stderr)

    def test_each_use_of_old_code_names_the_file_until_it_is_imported_again(self):
        self.cells.cell("import bill\ndef mine(): return bill.total()")
        self.change()
        self.assertNamesTheFile("bill.total()", "1\n")
        self.assertPrints(self.cells.cell("6 * 7"), "42\n")
        self.assertNamesTheFile("mine()", "1\n")
        self.assertPrints(self.cells.cell("import bill; mine()"), "22\n")

    def test_names_that_were_taken_from_it_stay_old_after_an_import(self):
        self.cells.cell("from fees import RATE, fee")
        self.change()
        self.assertPrints(self.cells.cell("import fees; 0"), "0\n")
        self.assertNamesTheFile("RATE", "1\n")
        self.assertNamesTheFile("fee()", "20\n")
        self.assertPrints(self.cells.cell("from fees import RATE, fee; RATE, fee()"), "(20, 22)\n")

    def test_code_that_no_variable_shows_is_named_after_the_change(self):
        self.cells.cell("steps = [__import__('fees').fee]")
        self.change()
        self.assertNamesTheFile("steps[0]()", "1\n")
