import shutil

from rig import DriverTest

IMAGES, MINE = "WHOSE = 'image'", "WHOSE = 'mine'"
LAYOUTS = {
    "src": {"pyproject.toml": "", "src/kit/__init__.py": MINE},
    "src with no manifest": {"src/kit/__init__.py": MINE},
    "lib": {"setup.py": "", "lib/kit/__init__.py": MINE},
    "flat": {"setup.cfg": "", "kit/__init__.py": MINE},
    "flat with only tests": {"tests/test_a.py": "", "kit/__init__.py": MINE},
    "in a folder of the same name": {"kit/pyproject.toml": "", "kit/src/kit/__init__.py": MINE},
    "in a monorepo": {"repo/packages/a/pyproject.toml": "", "repo/packages/a/kit/__init__.py": MINE},
    "package-dir": {"pyproject.toml": '[tool.setuptools]\npackage-dir = {"" = "code/py"}',
                    "code/py/kit/__init__.py": MINE},
    "setup.cfg": {"setup.cfg": "[options]\npackage_dir =\n    =source", "source/kit/__init__.py": MINE},
    "poetry": {"pyproject.toml": 'packages = [{include = "kit", from = "app"}]', "app/kit/__init__.py": MINE},
    "hatch": {"pyproject.toml": 'packages = ["app/kit"]', "app/kit/__init__.py": MINE},
    "a folder of another name": {"setup.py": "setup(package_dir={'kit': 'core'})", "core/__init__.py": MINE},
    "one module": {"pyproject.toml": '[project]\nname = "Kit"', "src/kit.py": MINE},
}
NOT_THE_PROJECT = {
    "a script": {"pyproject.toml": '[project]\nname = "shop"\ndependencies = ["kit"]', "src/kit.py": MINE},
    "a fixture": {"setup.py": "", "tests/data/setup.py": "", "tests/data/kit/__init__.py": MINE},
    "a subpackage": {"setup.py": "", "src/__init__.py": "", "src/kit/__init__.py": MINE},
    "a folder of data": {"setup.py": "", "src/kit/rows.csv": ""},
}


class ProjectTest(DriverTest):
    def setUp(self):
        super().setUp()
        self.write({"kit/__init__.py": IMAGES, "space/part/__init__.py": IMAGES,
                    "tool.py": "import kit; print(kit.WHOSE)"}, self.image)

    def tool(self, *arguments, folder="."):
        """Like pytest's command, it has neither the workspace nor the working folder on sys.path."""
        return self.python(f"{self.image}/tool.py", *arguments, folder=folder)

    def assertEachGives(self, layouts, whose):
        for name, files in layouts.items():
            with self.subTest(name):
                shutil.rmtree(self.workspace)
                self.write(files)
                self.assertPrints(self.tool(), whose + "\n")

    def test_the_workspaces_source_comes_before_the_images_copy(self):
        self.assertEachGives(LAYOUTS, "mine")

    def test_other_files_of_that_name_do_not(self):
        self.assertEachGives(NOT_THE_PROJECT, "image")

    def test_a_folder_that_is_imported_as_a_package_is_no_source_folder(self):
        self.write({"src/kit/__init__.py": "import kit"})
        self.assertPrints(self.python("-c", "import src.kit; print(src.kit.kit.WHOSE)"), "image\n")

    def test_what_the_image_lacks_is_still_not_found(self):
        self.write({"src/other/__init__.py": ""})
        self.assertIn("Note: other is in", self.python("-c", "import other").stderr)

    def test_a_part_of_a_namespace_package(self):
        self.write({"src/space/part/__init__.py": MINE})
        self.assertPrints(self.python("-c", "import space.part; print(space.part.WHOSE)"), "mine\n")

    def test_a_child_process(self):
        self.write(LAYOUTS["src"])
        code = "import subprocess, sys; subprocess.run([sys.executable, '-m', 'tool'])"
        self.assertPrints(self.python("-c", code), "mine\n")

    def test_the_images_own_editable_install(self):
        self.write({"src/app/__init__.py": MINE})
        finder = "type('F', (), {'find_spec': lambda _, name, *rest: name == 'app' and os.__spec__ or None})()"
        code = f"import os, sys; sys.meta_path.append({finder}); import app; print(app.WHOSE)"
        self.assertPrints(self.python("-c", code), "mine\n")

    def test_of_two_checkouts_the_one_in_use(self):
        self.write({"a/src/kit/__init__.py": "WHOSE = 'a'", "b/src/kit/__init__.py": "WHOSE = 'b'", "b/tests/t.py": ""})
        self.assertPrints(self.tool(folder="b/tests"), "b\n")
        self.assertPrints(self.tool("-q", "b/tests/t.py::test"), "b\n")
        self.assertIn(f"Note: kit is taken from {self.workspace}/a/", self.tool().stderr)

    def test_a_cell_also_when_a_spare_has_loaded_the_copy(self):
        for variables in ({}, {"SANDBOX_PRELOAD": "kit"}):
            with self.subTest(variables):
                cells = self.interpreter(**variables)
                cells.cell("pass")
                self.write(LAYOUTS["src"])
                self.assertPrints(cells.cell("import kit; kit.WHOSE"), "'mine'\n")
                shutil.rmtree(self.workspace / "src")

    def test_a_project_that_comes_after_a_cell_has_imported_the_copy(self):
        cells = self.interpreter()
        cells.cell("import kit")
        self.write(LAYOUTS["src"])
        self.assertIn("src/kit/__init__.py has changed", cells.cell("kit.WHOSE").stderr)
        self.assertPrints(cells.cell("import kit; kit.WHOSE"), "'mine'\n")
