"""Corrects editable installs where the workspace holds only a subfolder of the project that was prepared."""

import os
import sys

INSTALLED_AT = "/workspace/" + os.environ["SANDBOX_SUBFOLDER"]


def moved(path: str) -> str:
    return path.replace(INSTALLED_AT, "/workspace", 1) if (path + "/").startswith(INSTALLED_AT + "/") else path


def correct() -> None:
    here = os.path.dirname(__file__)
    for name in sorted(os.listdir(here)):
        if name.endswith(".pth"):
            with open(os.path.join(here, name), encoding="utf-8", errors="replace") as file:
                sys.path += [moved(line) for line in file.read().splitlines() if moved(line) != line]
    # setuptools maps each package to its folder, where the project has no src folder.
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            mapping = getattr(module, "MAPPING", {})
            mapping.update({package: moved(path) for package, path in mapping.items()})


correct()
