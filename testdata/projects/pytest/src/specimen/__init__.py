import threading


def one() -> int:
    return 1


def wait_forever() -> None:
    threading.Event().wait()
