"""What the server tells the drivers through the environment. The user's code does not see these variables."""

from __future__ import annotations

import os

FIRST_ENVIRONMENT = dict(os.environ)

RICH_VALUES = os.environ.pop("SANDBOX_RICH_VALUES", None) is not None
IS_FILE_RUN = os.environ.pop("SANDBOX_FILE_RUN", None) is not None
# The libraries that a spare loads while it waits; None in an interpreter that is not in one.
PRELOAD = os.environ.pop("SANDBOX_PRELOAD", None)
# The turn that a spare had read when it started afresh.
PENDING_TURN = os.environ.pop("SANDBOX_PENDING_TURN", None)
