"""Sorts the pairs, and covers those that should work with few renders."""

import itertools
import random
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from pair_features import FEATURES, MEANINGLESS, REQUIRED, TRIPLES, WARNED, Row, having

Pair = frozenset[str]
COMMANDS = [name for name, feature in FEATURES.items() if feature.group == "command"]
# `batch` takes these for each job, and `merge` joins pictures that `render` made.
OPTIONS_OF = {"merge": ["render"], "batch": ["batch", "render"]}


def choices(text: str) -> list[str]:
    return [name.strip() for name in text.split("|")]


def crossed(table: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(a, b) for one, other in table for a in choices(one) for b in choices(other)]


def documented_refusals(page: Path) -> set[Pair]:
    """Each option in a row's first cell is refused with each in its second."""

    def named(cell: str) -> list[str]:
        words = [word.replace("=", " ") for word in re.findall("`([^`]+)`", cell)]
        prefixes = tuple(f"{word} " for word in words if word not in FEATURES)
        return [name for name in FEATURES if name in words or name.startswith(prefixes)]

    section = page.read_text().split("## Options that do not go together")[1].split("\n## ")[0]
    rows = [line.split("|") for line in section.splitlines() if line.startswith("| `")]
    return {frozenset((a, b)) for row in rows for a in named(row[1]) for b in named(row[2])}


class Matrix:
    """`help_of` gives a command's --help, which says the options that it takes."""

    def __init__(self, page: Path, help_of: Callable[[str], str]) -> None:
        pattern = re.compile(r"^  (?:-\w, )?--([\w-]+)", re.MULTILINE)
        takes = {name: set(pattern.findall(help_of(name))) for name in COMMANDS if " " not in name}
        known = {feature.option for feature in FEATURES.values()} | {"mpi"}
        self.unknown_options = sorted(set().union(*takes.values()) - known)
        self.refused = documented_refusals(page)
        for command in COMMANDS:
            word = command.split()[0]
            own = set().union(*(takes[name] for name in OPTIONS_OF.get(word, [word])))
            for name, feature in FEATURES.items():
                if feature.option and feature.option not in own:
                    self.refused.add(frozenset((command, name)))
        self.warned = crossed(WARNED)
        self.apart: dict[str, set[str]] = {name: set() for name in FEATURES}
        for a, b in itertools.chain(self.refused, self.warned, crossed(MEANINGLESS)):
            self.apart[a].add(b)
            self.apart[b].add(a)
        for one, other in itertools.permutations(FEATURES.values(), 2):
            if one.group == other.group:
                self.apart[one.name].add(other.name)
        self.needs = {name: [choices(n) for n in f.needs] for name, f in FEATURES.items()}
        self.triples = [[set(choices(text)) for text in triple] for triple in TRIPLES]
        self.dice = random.Random(0)

    def drop(self, names: Iterable[str]) -> None:
        """Keeps features that this machine lacks out of all rows."""
        for name in names:
            self.needs[name] = [[]]

    def meet(self, row: Row, needs: list[list[str]]) -> Row | None:
        """The row with one of each choice in `needs`, and with what those need in turn."""
        needs = [[n for n in c if not self.apart[n] & row] for c in needs if row.isdisjoint(c)]
        if not needs:
            return row
        first, *rest = sorted(needs, key=len)
        for name in self.dice.sample(first, len(first)):
            grown = row | {name}
            if any(all(grown & choice for choice in triple) for triple in self.triples):
                continue
            if found := self.meet(grown, rest + self.needs[name]):
                return found
        return None

    def complete(self, names: Iterable[str]) -> Row | None:
        return self.meet(frozenset(), [[name] for name in names] + [*map(choices, REQUIRED)])

    def workable(self) -> set[Pair]:
        """The pairs that some row can hold."""
        pairs = itertools.combinations(FEATURES, 2)
        return {frozenset(pair) for pair in pairs if self.complete(pair)}

    def cover(self, pairs: set[Pair], seed: int) -> Iterable[Row]:
        """Rows that hold all of `pairs`, each grown greedily from a pair that is still open."""
        self.dice = random.Random(seed)
        left: dict[str, set[str]] = {name: set() for name in FEATURES}
        for a, b in pairs:
            left[a].add(b)
            left[b].add(a)
        while any(left.values()):
            tries = [self.grow(left) for _ in range(6)]
            best = max(tries, key=lambda row: sum(len(left[n] & row) for n in witnesses(row)))
            for name in witnesses(best):
                for other in left[name] & best:
                    left[other].discard(name)
                left[name] -= best
            yield best

    def grow(self, left: dict[str, set[str]]) -> Row:
        def worth(name: str) -> float:
            hidden = hiders(row)
            partners = row if not hidden or hiders([name]) else hidden
            return len(left[name] & partners)

        first = max(FEATURES, key=lambda name: len(left[name]) * self.dice.random())
        second = self.dice.choice(sorted(left[first]))
        wanted = hiders([first, second])
        rows = [self.complete((first, second)) or frozenset() for _ in range(8)]
        row = min(rows, key=lambda row: len(hiders(row)))
        order = sorted(FEATURES, key=lambda name: -len(left[name]) * self.dice.uniform(0.3, 1))
        for name in order * 2:
            if name not in row and worth(name) and (wanted or not hiders([name])):
                row = self.meet(row, [[name]]) or row
        return row


def hiders(names: Iterable[str]) -> Row:
    """What a row is judged by, if not by a clean picture."""
    row = frozenset(names)
    return frozenset(having("hides", row) or having("noisy", row))


def witnesses(row: Row) -> Row:
    """A row tries each pair that has one of these."""
    return hiders(row) or row
