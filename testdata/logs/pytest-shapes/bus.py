import json


def send(text: str) -> None:
    decode(text)


def decode(text: str) -> None:
    json.loads(text)


def close() -> None:
    try:
        send("")
    except ValueError as error:
        raise RuntimeError("the bus is closed") from error
