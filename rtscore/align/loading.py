"""Whether texts are enough to repay Numba, which takes as long to load as fifty thousand sentences take to count."""

import sys

_WORTH_LOADING_KERNELS, _WORTH_CALLING_KERNELS = 50_000, 200


def are_enough_for_kernels(texts: int, will_load: bool = False) -> bool:
    """`will_load` says that the other way needs Numba too."""
    if texts < (_WORTH_CALLING_KERNELS if will_load or "numba" in sys.modules else _WORTH_LOADING_KERNELS):
        return False
    return _load()


def load_if_worthwhile(texts: int) -> None:
    """For texts that are counted in parts, no one of which would repay the loading."""
    if texts >= _WORTH_LOADING_KERNELS:
        _load()


def _load() -> bool:
    """Whether the kernels are compiled, and so quick."""
    from rtscore.align.numbering import IS_COMPILED

    return IS_COMPILED
