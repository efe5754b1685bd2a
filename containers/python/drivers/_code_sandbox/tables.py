"""The text of a table that is displayed. The libraries' options stay as they are, since str(table) follows them."""

from __future__ import annotations

import os
import sys

from _code_sandbox import settings

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from typing import Any

MOST_COLUMNS = 50
MOST_ROWS = 60
LINE_WIDTH = 250
SEPARATOR = "\x1f"


def frame_text(frame: Any) -> str:
    """With `lenient`, it has more columns than a terminal would, unless the user's code has chosen a number."""
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if settings.RICH_VALUES and pandas and isinstance(frame, pandas.DataFrame):
        if pandas.get_option("display.max_columns") == 0:  # the default, which fits them to the terminal
            with pandas.option_context("display.max_columns", MOST_COLUMNS, "display.width", LINE_WIDTH):
                return repr(frame)
    elif settings.RICH_VALUES and polars and "POLARS_FMT_MAX_COLS" not in os.environ:
        with polars.Config(tbl_cols=MOST_COLUMNS):
            return repr(frame)
    return repr(frame)


def styled_text(styler: Any) -> str:
    """A pandas Styler's formatted values, in aligned columns."""
    text = styler.to_string(delimiter=SEPARATOR, max_rows=MOST_ROWS, max_columns=MOST_COLUMNS)
    rows = [line.split(SEPARATOR) for line in text.rstrip("\n").split("\n")]
    widths = [max(len(row[n]) for row in rows if n < len(row)) for n in range(max(map(len, rows)))]
    lines = ["  ".join(cell.rjust(width) for cell, width in zip(row, widths)) for row in rows]
    return "\n".join([styler.caption, *lines] if isinstance(styler.caption, str) else lines)
