"""A request for memory or disk whose number is right, and whose unit is wrong."""

from condortui.state.idle.misfits import TooBig

_KILOBYTES_IN_ITS_UNIT = {"memory": 1024, "disk": 1}
# A size in one unit was given as the next, or the one after it. People count both in thousands and in 1,024s.
_SLIPS = (1024, 1000, 1000**2 / 1024, 1024**2, 1000 * 1024, 1000**2, 1000**3 / 1024)
_LEAST_MEGABYTES = 100  # Whoever asks for 64 GB did not mean 64 MB.
_FAR_TOO_BIG = 2  # Times the largest slot.


def meant_in_a_smaller_unit(too_big: TooBig) -> int | None:
    """The roundest size that a slip of the unit would explain and that fits, in the attribute's own unit."""
    unit = _KILOBYTES_IN_ITS_UNIT.get(too_big.resource)
    if unit is None or too_big.largest is None or too_big.asked < _FAR_TOO_BIG * too_big.largest:
        return None
    asked, largest = too_big.asked * unit / 1024, too_big.largest * unit / 1024
    sizes = [asked / slip for slip in _SLIPS if _LEAST_MEGABYTES <= asked / slip < largest]
    megabytes = min(sizes, key=_roughness, default=None)
    return round(megabytes) * 1024 // unit if megabytes else None


def _roughness(megabytes: float) -> int:
    """How many digits it takes, in MB or in GB, without the zeros at either end."""
    return min(len(f"{size:.3f}".replace(".", "").strip("0")) for size in (megabytes, megabytes / 1024))
