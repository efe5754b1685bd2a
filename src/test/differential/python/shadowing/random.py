"""Has the name of a module that the drivers or a spare may have loaded."""
MINE = "random"
