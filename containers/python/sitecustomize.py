"""Gives matplotlib the font list that was built with the image, at the moment it is first imported.

It reads its cache only from a folder that it can write, and the image is read-only.
"""

import os
import sys


class FontCacheSeeder:
    """A finder that finds nothing, and only notices the import."""

    def find_spec(self, name: str, *_: object) -> None:
        if name != "matplotlib.font_manager":
            return
        import shutil

        try:
            cache = sys.modules["matplotlib"].get_cachedir()
            for built in os.scandir("/usr/share/matplotlib/cache"):
                shutil.copy(built.path, cache)
        except OSError:
            pass  # matplotlib then lists the fonts itself


sys.meta_path.insert(0, FontCacheSeeder())
