"""Answers as people state them (`14.1%`, `$5 million`), against results as programs compute them."""

from finreason.numeric import find_numbers

_SCALES = (1, 100, 0.01, 1e3, 1e-3, 1e6, 1e-6, 1e9, 1e-9)


def agrees(stated: str, result: float | str) -> bool | None:
    """Whether they match under some scale and sign; None if `stated` holds nothing to compare.

    Labellers both round and truncate, so the last stated digit may be off by one.
    """
    word = stated.strip().lower().rstrip(".")
    if isinstance(result, str) or word in ("yes", "no"):
        return word == result if word in ("yes", "no") else None
    numbers = find_numbers(stated)
    if not numbers:
        return None
    for number in numbers:
        digits = number.text.strip("-%")
        written, last_place = float(digits), 10.0 ** -len(digits.partition(".")[2])
        for scale in _SCALES:
            # Results are stored to 5 places; and a scale that shrinks anything to zero proves nothing.
            slack = max(last_place, written * 0.005) + min(scale, 100) * 5e-6
            if abs(abs(result) * scale - written) <= slack and (scale == 1 or written > last_place):
                return True
            if scale == 100 and abs(abs(result) * scale - written) < last_place:
                return True
    return False
