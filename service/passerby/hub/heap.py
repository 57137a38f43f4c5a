"""Hold a server's memory flat: glibc would keep what calibrations and requests free, up to 64 MB for each thread."""

import ctypes
import platform

M_ARENA_MAX = -8  # from malloc.h

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_among_threads() -> None:
    """Call it before they start. Only the main thread's heap can be trimmed whole."""
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)


def trim() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
