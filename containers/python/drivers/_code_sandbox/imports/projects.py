"""Finds the source of the Python projects in the workspace: what `pip install -e` would make importable.

It runs inside other modules' imports, so it imports nothing, and reads a manifest as words rather than parsing it.
"""

from __future__ import annotations

import os
import sys
import time

from _code_sandbox.places import WORKSPACE, is_within

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
USUAL_SOURCE_FOLDERS = ("src", "lib", "python")
# The keys with which setuptools, Poetry, Hatch, PDM, maturin, uv and pytest name other source folders.
FOLDER_KEYS = {"package_dir", "where", "find_packages", "find_namespace_packages", "from", "packages", "sources",
               "only_include", "python_source", "module_root", "pythonpath"}
WORDS_AFTER_A_KEY = 8
# Code in these is not the project's own, though it may look like a project.
OTHERS_CODE = {"_vendor", "benchmarks", "build", "dist", "doc", "docs", "example", "examples", "fixtures",
               "node_modules", "site-packages", "stubs", "test", "testdata", "testing", "tests", "third_party",
               "vendor", "vendored", "venv"}
MOST_DEPTH = 4
MOST_FOLDERS = 1000
MOST_MANIFEST_CHARACTERS = 1 << 18
MOST_ARGUMENTS = 50
# A folder that changes twice within one tick of the clock keeps its time.
RACY_SECONDS = 1
NOT_IN_WORDS = str.maketrans(dict.fromkeys("\"'=,:;()[]{}<>", " "))

listings: dict[str, tuple[int, list[str], set[str]]] = {}


def listing(folder: str) -> tuple[list[str], set[str]]:
    """The folders in it, and the files that matter to imports."""
    try:
        changed = os.stat(folder).st_ctime_ns
        if folder in listings and listings[folder][0] == changed:
            return listings[folder][1:]
        entries = list(os.scandir(folder))
        folders = sorted(entry.name for entry in entries if entry.is_dir())
    except OSError:
        return [], set()
    files = {entry.name for entry in entries if entry.name.endswith((".py", ".pyc", ".so", ".toml", ".cfg"))}
    if time.time() - changed / 1e9 > RACY_SECONDS:
        if len(listings) > 2 * MOST_FOLDERS:
            listings.clear()
        listings[folder] = changed, folders, files
    return folders, files


def is_package(folder: str) -> bool:
    return os.path.isfile(folder + "/__init__.py")


def is_project(folder: str) -> bool:
    """Often only the source and its tests are brought into the workspace."""
    folders, files = listing(folder)
    if not files.isdisjoint(MANIFESTS):
        return True
    return "__init__.py" not in files and not {"src", "tests", "test"}.isdisjoint(folders)


def projects_in_use() -> list[str]:
    """Those that hold a path on the command line or the working folder, innermost first."""
    found = []
    for argument in [*getattr(sys, "argv", [])[:MOST_ARGUMENTS], "."]:
        try:
            path = os.path.abspath(argument.partition("::")[0])  # pytest takes FILE::TEST
        except (AttributeError, OSError, TypeError):
            continue  # the code has put something else in sys.argv, or removed the working folder
        while argument and is_within(path, WORKSPACE) and os.path.exists(path):
            if is_project(path):
                found.append(path)
            path = os.path.dirname(path)
    return sorted(dict.fromkeys(found), key=lambda project: -project.count("/"))


def all_projects() -> list[str]:
    """Outermost first."""
    queue = [(WORKSPACE, 0)]
    for folder, depth in queue:
        folders, files = listing(folder)
        if depth < MOST_DEPTH and (depth == 0 or "__init__.py" not in files):
            inner = [name for name in folders if name not in OTHERS_CODE and not name.startswith((".", "__"))]
            queue += [(f"{folder}/{name}", depth + 1) for name in inner[:MOST_FOLDERS - len(queue)]]
    return [folder for folder, _ in queue if is_project(folder)]


def manifest_words(project: str) -> list[str]:
    words = []
    for name in MANIFESTS:
        try:
            with open(f"{project}/{name}", encoding="utf-8", errors="replace") as file:
                lines = file.read(MOST_MANIFEST_CHARACTERS).splitlines()
        except OSError:
            continue
        words += " ".join(line.partition("#")[0] for line in lines).translate(NOT_IN_WORDS).split()
    return words


def words_after(keys: set[str], words: list[str], count: int = WORDS_AFTER_A_KEY) -> list[str]:
    places = [place for place, word in enumerate(words) if word.rpartition(".")[2].replace("-", "_").lower() in keys]
    return [word for place in places for word in words[place + 1:place + 1 + count]]


def source_folders(project: str, words: list[str]) -> list[str]:
    folders = []
    for word in [*words_after(FOLDER_KEYS, words), *USUAL_SOURCE_FOLDERS]:
        folder = os.path.normpath(f"{project}/{word}")
        if is_package(folder):
            folder = os.path.dirname(folder)
        if is_within(folder, project) and word.partition("/")[0] not in OTHERS_CODE and os.path.isdir(folder):
            # After `import src.yaml`, that folder is a package, and `yaml` is something else.
            if folder == project or not is_imported_as_package(folder):
                folders.append(folder)
    return list(dict.fromkeys([*folders, project]))


def is_imported_as_package(folder: str) -> bool:
    module = sys.modules.get(os.path.basename(folder))
    return module is not None and folder in getattr(module, "__path__", ())


def modules_of(project: str) -> dict[str, str]:
    """The file of each package and module that the project provides, by its full name."""
    words = manifest_words(project)
    # A lone file may be any script, so it counts only if the manifest names it.
    named = words_after({"name"}, words, 1) + words_after({"py_modules"}, words)
    lone_modules = {word.lower().replace("-", "_") for word in named}
    modules: dict[str, str] = {}
    renamed = words_after({"package_dir"}, words)
    for name, folder in zip(renamed, renamed[1:]):
        if name.isidentifier() and is_package(f"{project}/{folder}") and ".." not in folder:
            modules.setdefault(name, os.path.normpath(f"{project}/{folder}/__init__.py"))
    for source in source_folders(project, words):
        folders, files = listing(source)
        for name in filter(str.isidentifier, folders):
            if is_package(f"{source}/{name}"):
                modules.setdefault(name, f"{source}/{name}/__init__.py")
            elif name not in OTHERS_CODE:  # perhaps a namespace, such as zope
                for inner in listing(f"{source}/{name}")[0][:MOST_FOLDERS]:
                    if is_package(f"{source}/{name}/{inner}"):
                        modules.setdefault(f"{name}.{inner}", f"{source}/{name}/{inner}/__init__.py")
        for file in files:
            if file.endswith(".py") and file[:-3].lower() in lone_modules:
                modules.setdefault(file[:-3], f"{source}/{file}")
    return modules


def project_modules() -> dict[str, list[str]]:
    """The files of each name. There are several only if nothing tells which project is meant."""
    modules: dict[str, list[str]] = {}
    in_use = projects_in_use()
    for project in in_use:
        for name, file in modules_of(project).items():
            modules.setdefault(name, [file])
    decided = set(modules)
    for project in all_projects():
        for name, file in modules_of(project).items() if project not in in_use else ():
            if name not in decided and file not in modules.setdefault(name, []):
                modules[name].append(file)
    return modules
