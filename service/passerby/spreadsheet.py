"""Keep users' text from being run as a formula."""


def as_text(value: object) -> object:
    if isinstance(value, list):
        value = " ".join(map(str, value))
    return (
        f"'{value}"
        if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@\uff1d\uff0b\uff0d\uff20"))
        else value
    )
