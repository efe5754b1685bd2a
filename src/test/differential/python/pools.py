# differential: not cell, because a pool's workers must find their function in a file
import multiprocessing


def task(n):
    if n == 1:
        raise multiprocessing.TimeoutError
    return n * n


if __name__ == "__main__":
    with multiprocessing.Pool(2, maxtasksperchild=1) as pool:
        print(pool.map(task, [2, 3, 4, 5], 1), pool.apply_async(task, [6]).get())
        results = pool.imap(task, range(3))
        print(next(results))
        print(list(results))
