"""Numbers that come with a unit, which may change from one reading to the next."""

import re
from collections.abc import Callable

from vigild.collectors.protocol import MAX_FEATURES
from vigild.collectors.shared.readings import Reading, as_number

PREFIXES = {"n": 1e-9, "μ": 1e-6, "µ": 1e-6, "u": 1e-6, "m": 1e-3, "": 1.0, "h": 1e2, "k": 1e3, "K": 1e3}
PREFIXES |= {"M": 1e6, "G": 1e9, "T": 1e12, "Ki": 2.0**10, "ki": 2.0**10, "Mi": 2.0**20, "Gi": 2.0**30}
PREFIXES |= {"Ti": 2.0**40}
BASES = ("B", "b", "bit", "bps", "W", "Wh", "VA", "V", "A", "Hz", "s", "Pa", "bar", "g", "m", "l", "L")
DURATIONS = {"min": 60.0, "mins": 60.0, "hour": 3600.0, "hours": 3600.0, "day": 86400.0, "days": 86400.0}
# Each unit's base, and its size in that.
SIZES = {
    prefix + base + per: (base + per, size)
    for base in BASES
    for prefix, size in PREFIXES.items()
    for per in ("", "/s", "/h")
} | {unit: ("s", size) for unit, size in DURATIONS.items()}
# In a syntax that Python and Polars share.
UNIT = (
    rf"\s?(%|°[CF]?|ppm|rpm|dBm?|{'|'.join(DURATIONS)}"
    rf"|(?:{'|'.join(filter(None, PREFIXES))})?(?:{'|'.join(BASES)})(?:/[sh])?)$"
)
MEASURE = re.compile(rf"([-+]?[0-9]{{1,20}}(?:\.[0-9]{{1,20}})?){UNIT}")
MAX_UNIT = 40


def split_measure(text: str) -> tuple[float, str] | None:
    match = MEASURE.match(text)
    return (float(match[1]), match[2]) if match else None


def factor(unit: str, into: str) -> float | None:
    """
    >>> factor("kW", "W"), factor("min", "ms"), factor("W", "V")
    (1000.0, 60000.0, None)
    """
    (base, size), (wanted, wanted_size) = SIZES.get(unit, (unit, 1.0)), SIZES.get(into, (into, 1.0))
    return size / wanted_size if base == wanted else None


def apply_units(reading: Reading, convert: Callable[[str, object, str], tuple[str, object]]) -> None:
    """Move the values that came with a unit to the fields that `convert` gives them."""
    sent = {key: reading.fields.pop(key, None) for key in reading.units or ()}
    reading.fields.update(
        convert(name, sent[key], unit) for key, (name, unit) in (reading.units or {}).items()
    )


class Units:
    """Keeps each field in its first unit. A reading of another quantity is the field `NAME.UNIT`.

    >>> units = Units()
    >>> [units.convert("pump", 2, unit) for unit in ("W", "kW", "Cel")]
    [('pump', 2), ('pump', 2000.0), ('pump.Cel', 2)]
    """

    def __init__(
        self,
        noted: Callable[[str], str | None] = lambda _: None,
        note: Callable[[str, str], None] = lambda *_: None,
    ) -> None:
        self._first: dict[str, str] = {}
        self._noted = noted
        self._note = note

    def convert(self, name: str, value: object, unit: str) -> tuple[str, object]:
        field, scale = self.place(name, unit)
        number = None if scale == 1 else as_number(value)
        return field, value if number is None else number * scale

    def place(self, name: str, unit: str) -> tuple[str, float]:
        """The field, and what to multiply the value by."""
        unit = unit[:MAX_UNIT]
        if name not in self._first and len(self._first) < MAX_FEATURES:
            self._first[name] = self._noted(f"{name}\nunit") or unit
            self._note(f"{name}\nunit", self._first[name])
        scale = factor(unit, self._first.get(name, unit))
        return (f"{name}.{unit}", 1.0) if scale is None else (name, scale)
