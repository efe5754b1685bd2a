"""Sets up matplotlib's fonts at the moment it is first imported.

It gets the font list that was built with the image, and a last resort for Chinese, Japanese and Korean text.
"""

import os
import sys

BUILT_CACHE = "/usr/share/matplotlib/cache"
FALLBACK_FAMILY = "Noto Sans CJK JP"


def seed_font_cache() -> None:
    """matplotlib reads its cache only from a folder that it can write, and the image is read-only."""
    import shutil

    try:
        cache = sys.modules["matplotlib"].get_cachedir()
        for built in os.scandir(BUILT_CACHE):
            shutil.copy(built.path, cache)
    except OSError:
        pass  # matplotlib then lists the fonts itself


def add_fallback_font() -> None:
    """Ends every list of fonts with the fallback. A setting would not do: styles and seaborn's themes replace it."""
    fonts = sys.modules["matplotlib.font_manager"]
    find_chosen = fonts.FontManager._find_fonts_by_props

    def find_with_fallback(manager: object, prop: object, *args: object, **options: object) -> list[str]:
        fallback = fonts.FontProperties._from_any(prop).copy()
        fallback.set_file(None)
        fallback.set_family(FALLBACK_FAMILY)
        return [*find_chosen(manager, prop, *args, **options), fonts.findfont(fallback)]

    fonts.FontManager._find_fonts_by_props = find_with_fallback


class FontSetup:
    """A finder that finds nothing, and only notices imports."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "matplotlib.font_manager":
            seed_font_cache()
        elif name == "matplotlib.textpath":
            # Whatever draws text imports this module, which needs the font manager in any case.
            __import__("matplotlib.font_manager")
            add_fallback_font()


sys.meta_path.insert(0, FontSetup())
