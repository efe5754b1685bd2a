count = 0


def add() -> None:
    global count
    count += 1
