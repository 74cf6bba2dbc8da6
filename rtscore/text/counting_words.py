"""The whole number that words spell."""

from functools import lru_cache

from rtscore.text.amounts import listed, powers, spelt
from rtscore.text.languages import LANGUAGES
from rtscore.text.number_words import cardinals

_LONGEST = 200


@lru_cache
def _named(code: str) -> dict[str, int]:
    """Those that may have no word for a scale in them."""
    return {form: each for each in (*range(100), *range(100, 1000, 100)) for form in spelt(code, cardinals(code, each))}


@lru_cache
def _hundreds(code: str) -> dict[str, int]:
    """As they stand before more words, as `ciento` and `doscientos` do."""
    found: dict[str, int] = {}
    ends = spelt(code, cardinals(code, 20))
    for number in range(100, 1000, 100):
        alone = tuple(spelt(code, cardinals(code, number)))
        heads = {each.removesuffix(end) for each in spelt(code, cardinals(code, number + 20)) for end in ends}
        found |= {head: number for head in heads if head.startswith(alone) and not head.endswith(tuple(ends))}
    return found


@lru_cache
def _scales(code: str) -> list[tuple[str, int]]:
    """The largest first."""
    names = dict.fromkeys(spelt(code, cardinals(code, 100)), 2) | powers(code, False)
    named = [(name, 10**power) for name, power in names.items() if name not in LANGUAGES[code].abbreviations]
    return sorted(named, key=lambda each: (-each[1], -len(each[0]), each[0]))


@lru_cache(maxsize=1 << 14)
def number_spelt(code: str, spelling: str) -> int | None:
    """The spelling has no spaces or hyphens."""
    if len(spelling) > _LONGEST:
        return None
    if spelling in _named(code):
        return _named(code)[spelling]
    for name, scale in _scales(code):
        before, found, after = spelling.partition(name)
        if found and (count := number_spelt(code, before) if before else 1) and count < scale:
            if not after:
                return count * scale
            # Mandarin says a zero for the places that it skips.
            for joint in ("", "零", *sorted(listed(code, LANGUAGES[code].and_or))):
                if (rest := number_spelt(code, after.removeprefix(joint))) and rest < scale:
                    return count * scale + rest
    for head, hundreds in _hundreds(code).items():
        if spelling.startswith(head) and 0 < (more := _named(code).get(spelling.removeprefix(head), 0)) < 100:
            return hundreds + more
    return None
