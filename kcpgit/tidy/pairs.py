"""Pairs of memories: those that contradict or replace each other, and duplicates."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from kcpgit.memory import losses, similarity
from kcpgit.memory.model import Memory
from kcpgit.memory.settlements import Settlement
from kcpgit.tidy import stances
from kcpgit.tidy.concerns import Action, Concern, ConcernKind, Verb
from kcpgit.tidy.likeness import Comparison, Relation
from kcpgit.tidy.stances import Attitude, Stance
from kcpgit.tidy.survey import Survey

_LONGEST_SERIES = 2
"""A text that comes with more other values than this is a form, and its values are no contradictions."""
_MOST_OPPONENTS = 20

Load = Callable[[str], Memory]


def concerns(survey: Survey, load: Load) -> list[Concern]:
    found: dict[frozenset[str], Concern] = {}
    for concern in (*_opposed(survey, load), *_alike(survey, load)):
        if _have_one_reader(*concern.memories):
            found.setdefault(frozenset(concern.ids), concern)
    return list(found.values())


def settlement(first: Memory, second: Memory) -> Settlement:
    """Keeping both holds until one of them says something else."""
    texts = "".join(sorted(similarity.fingerprint(memory.content) for memory in (first, second)))
    return Settlement((first.id, second.id), {"both kept": hashlib.sha256(texts.encode()).hexdigest()[:12]})


def deletion(memory: Memory, label: str = "Delete") -> Action:
    return Action(Verb.DELETE, (memory.id,), label, losses.lost_with(memory))


def _opposed(survey: Survey, load: Load) -> Iterator[Concern]:
    against: list[tuple[str, Stance]] = []
    favouring = defaultdict(list)
    for id, traits in sorted(survey.traits.items()):
        for stance in traits.stances:
            if stances.is_against(stance):
                against.append((id, stance))
            else:
                favouring[stance.subject].append((id, stance))
    for id, stance in against:
        opponents = [other for other in favouring[stance.subject] if stances.disagree(stance, other[1])]
        for other_id, other_stance in opponents[:_MOST_OPPONENTS]:
            if concern := _opposition(load(id), stance, load(other_id), other_stance):
                yield concern


def _opposition(against: Memory, stance: Stance, favouring: Memory, other_stance: Stance) -> Concern | None:
    """Bullets have no dates of their own, so of those the one that tells of a move is taken for the newer."""
    are_dated = "bullet" not in (against.kind, favouring.kind)
    if are_dated and favouring.created > against.created:
        if other_stance.attitude == Attitude.ASSUMES:
            return None
        reason = f'{favouring.id} chooses "{stance.subject}", which {against.id} gave up.'
        return _contradiction(against, favouring, reason)
    verb = "moves off" if stance.attitude == Attitude.LEFT else "rules out"
    reason = f'{against.id} {verb} "{stance.subject}", which {favouring.id} relies on.'
    return _contradiction(favouring, against, reason)


def _alike(survey: Survey, load: Load) -> Iterator[Concern]:
    other_values = Counter(
        id for pair, comparison in survey.alike.items() if comparison.relation is Relation.OTHER_VALUE for id in pair
    )
    copies = set()
    for pair, comparison in sorted(survey.alike.items()):
        if comparison.relation is Relation.OTHER_VALUE and max(other_values[id] for id in pair) > _LONGEST_SERIES:
            continue
        old, new = sorted(map(load, pair), key=_age)
        if comparison.relation is not Relation.SAME:
            yield _contradiction(old, new, _difference(pair, comparison))
        elif _can_be_duplicates(old, new) and _have_one_reader(old, new) and new.id not in copies:
            copies.add(new.id)  # Five copies are four things to do, and not ten.
            yield _duplicates(old, new)


def _age(memory: Memory) -> tuple[str, bool]:
    """A new memory is linked to those that look like it, which tells them apart within one second."""
    return memory.created, bool(memory.related)


def _difference(pair: tuple[str, str], comparison: Comparison) -> str:
    sides = zip(pair, (comparison.old_words, comparison.new_words), strict=True)
    said = [f'{id} says "{words}"' for id, words in sides if words]
    return f"They differ in one place: {', and '.join(said)}."


def _have_one_reader(first: Memory, second: Memory) -> bool:
    """Two projects may differ, and each agent sees only its own page."""
    if first.project and second.project and first.project.casefold() != second.project.casefold():
        return False
    return not (first.kind == second.kind == "bullet" and first.agent and second.agent and first.path != second.path)


def _can_be_duplicates(old: Memory, new: Memory) -> bool:
    """The same words are another fact under another heading. A page's line often sums up a memory, on purpose."""
    if old.kind == new.kind == "bullet":
        return old.category == new.category and len(old.content.split()) > 3
    return old.kind == new.kind


def _contradiction(old: Memory, new: Memory, reason: str) -> Concern:
    actions = [_retiring(old, new), _retiring(new, old), _keeping(old, new)]
    return Concern(ConcernKind.CONTRADICTION, reason, actions, [old, new], settlement=settlement(old, new))


def _retiring(loser: Memory, winner: Memory) -> Action:
    """Hosts read a page as it is, so a bullet has to go."""
    if "bullet" in (loser.kind, winner.kind):
        return deletion(loser, f"Keep only {winner.id}")
    return Action(Verb.SUPERSEDE, (loser.id, winner.id), f"Keep only {winner.id}", losses.lost_with(loser, winner))


def _duplicates(old: Memory, new: Memory) -> Concern:
    is_exact = similarity.fingerprint(old.content) == similarity.fingerprint(new.content)
    reason = "They say the same." if is_exact else "They say much the same."
    shorter, longer = sorted((new, old), key=lambda memory: len(memory.content))
    actions = [_retiring(shorter, longer), _retiring(longer, shorter), _keeping(old, new)]
    if old.kind == "memory":
        actions.insert(0, Action(Verb.MERGE, (shorter.id, longer.id), "Merge"))
    return Concern(ConcernKind.DUPLICATE, reason, actions, [old, new], settlement=settlement(old, new))


def _keeping(old: Memory, new: Memory) -> Action:
    return Action(Verb.KEEP, (old.id, new.id), "Keep both")
