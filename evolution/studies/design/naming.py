"""Keeps a treatment's name true when its settings change, as "Lexicase 1.1F 5E" is not if the fuzz factor does."""

import re
from collections.abc import Iterable, Mapping

from evolution.runs.treatment import MAX_NAME, Treatment

LONGEST_ACRONYM = 4


def renamed(old: Treatment, new: Treatment) -> str:
    """`new`'s name, in which each word that stood for one of `old`'s settings stands for `new`'s."""
    before, after = _words(old), _words(new)
    stale = {word: after[role] for role, word in before.items() if word != after[role]}
    return _replaced(new.name, stale) if new.name == old.name else new.name


def common_stem(old: Treatment, variants: Iterable[Treatment]) -> str:
    """`old`'s name, without the words that are not true of every variant."""
    before, others = _words(old), list(map(_words, variants))
    return _replaced(old.name, {word: "" for role, word in before.items() if any(o[role] != word for o in others)})


def _words(treatment: Treatment) -> dict[str, str]:
    method = getattr(treatment.algorithm, "selection", treatment.algorithm)
    network = "rnn" if getattr(treatment.network, "recurrent", False) else treatment.network.kind
    fuzz, count = getattr(method, "fuzz", None), getattr(treatment.cases, "count", None)
    return {
        "method": _spelt(method.kind),
        "network": _spelt(network),
        "cases": _spelt(treatment.cases.kind),
        "fuzz": f"{fuzz:g}F" if isinstance(fuzz, float) else "",
        "count": f"{count}E" if count else "",
    }


def _spelt(kind: str) -> str:
    return kind.upper() if len(kind) <= LONGEST_ACRONYM or kind.endswith("-es") else kind.capitalize()


def _replaced(name: str, words: Mapping[str, str]) -> str:
    new = re.sub(r"[^\s,]+", lambda found: words.get(found[0], found[0]), name)
    return name if new == name else re.sub(r" +(?=[ ,]|$)", "", new).strip(" ,")[:MAX_NAME] or "Treatment"
