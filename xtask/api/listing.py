"""The text form of a release's facts: each item's name, and its facts indented below it."""

from .facts import Facts

# Facts that start with one of these words share a line, as in `is Clone Debug Send`.
JOINED = ("at", "is", "numbers")


def to_text(facts: Facts) -> str:
    lines = []
    for name, known in sorted(facts.items()):
        lines.append(name)
        for word in JOINED:
            if rest := sorted(fact.split()[1] for fact in known if fact.split()[0] == word):
                lines.append(f"  {word} {' '.join(rest)}")
        lines += sorted(f"  {fact}" for fact in known if fact.split()[0] not in JOINED)
    return "\n".join(lines) + "\n"


def from_text(text: str) -> Facts:
    facts: Facts = {}
    for line in text.splitlines():
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        word, *rest = line.split()
        if not line.startswith(" "):
            known = facts.setdefault(line, set())
        elif word in JOINED:
            known.update(f"{word} {each}" for each in rest)
        else:
            known.add(line.strip())
    return facts
