"""What the instructor has said of a class: its settings, who is who, and marks set by hand."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from jitlings.classroom.assignment import Assignment, number
from jitlings.classroom.incoming.directory import Reference
from jitlings.classroom.incoming.lms_names import Sender
from jitlings.classroom.incoming.roll_call import Match, RollCall, Student
from jitlings.classroom.incoming.roster import Person, Roster
from jitlings.classroom.marks.record import Record
from jitlings.course import find
from jitlings.errors import JitlingsError
from jitlings.grading.limits import DEFAULT_TIMEOUT

Count = Literal["latest", "best"]


@dataclass(frozen=True)
class Settings:
    """Each holds until a later run gives it again. Format 1 stored the `absent` and no roster.

    `offered` are the ids of the exercises that jitlings had for the class when it was first graded.
    """

    assignment: Assignment = field(default_factory=dict)
    course: str | None = None
    timeout: float = DEFAULT_TIMEOUT
    count: Count = "latest"
    roster: tuple[tuple[str, ...], ...] = ()
    roster_encoding: str = ""
    roster_saved: float = 0
    column: str | None = None
    out_of: float | None = None
    absent: tuple[str, ...] = ()
    offered: tuple[str, ...] | None = None

    @classmethod
    def of(cls, record: Record) -> "Settings":
        changes = record.decisions("settings").values()
        return cls(**{name: value for change in changes for name, value in change.items()})


@dataclass(frozen=True)
class Override:
    """`points` out of `maximum`. It is the `person`'s, or else goes with the `senders`."""

    exercise: str
    points: float | None
    maximum: float
    reason: str
    person: Reference | None = None
    senders: tuple[Sender, ...] = ()

    def scaled(self, maximum: float) -> float:
        """If the exercise's points have changed since, the override keeps its share."""
        return (self.points or 0) * maximum / self.maximum if self.maximum else self.points or 0


class Decisions:
    """The class as the record now has it. After deciding something, make a new one."""

    def __init__(self, record: Record) -> None:
        self._record, self.settings = record, Settings.of(record)
        table = [list(row) for row in self.settings.roster]
        self.roster = Roster.of(table, "The stored roster") if table else Roster()
        matches = {
            Sender(**made["sender"]): _match(made) for made in record.decisions("match").values()
        }
        standing = {sender: match for sender, match in matches.items() if match}
        self._roll = RollCall(self.roster, record.receipts(), standing, self.settings.absent)
        self._overrides = {i: _override(made) for i, made in record.decisions("override").items()}

    @cached_property
    def students(self) -> list[Student]:
        made = self._overrides.values()
        return self._roll.students(apart={p for o in made if (p := self._person_of(o))})

    def overrides(self, student: Student) -> dict[str, Override]:
        latest = {o.exercise: o for o in self._overrides.values() if self._is_for(o, student)}
        return {name: override for name, override in latest.items() if override.points is not None}

    def notices(self) -> Iterator[str]:
        latest = {(o.person, o.senders, o.exercise): o for o in self._overrides.values()}
        for override in (o for o in latest.values() if o.points is not None):
            if not any(self._is_for(override, student) for student in self.students):
                name = (override.person or override.senders[0]).name
                yield f"You set {override.exercise} for {name}, who is not in the class now."

    def student(self, name: str) -> Student:
        """By the gradebook's name, or by a name or an id on the roster."""
        found = [student for student in self.students if student.name == name]
        if not found and len(people := self._people_named(name)) == 1:
            found = [student for student in self.students if people & {*student.people}]
        if not found:
            raise JitlingsError(f'No one student is "{name}". Use the name in gradebook.csv.')
        return found[0]

    def override(self, name: str, exercise_id: str, points: float | None, reason: str) -> None:
        exercise, student = find(exercise_id), self.student(name)
        assigned = self.settings.assignment
        if assigned and exercise.id not in assigned:
            raise JitlingsError(f"{exercise.id} is not in this assignment.")
        if (points or 0) > (maximum := assigned.get(exercise.id, 1)):
            raise JitlingsError(
                f"{exercise.id} is out of {number(maximum)}, so its mark cannot be "
                f"{number(points)}. To change its points, grade with --exercise {exercise.id}=N."
            )
        self.add_override(name, Override(exercise.id, points, maximum, reason), student)

    def add_override(self, name: str, override: Override, student: Student | None = None) -> None:
        """A group's name stands for the group, and a member's for that member alone."""
        people = student.people if student and student.name == name else self._people_named(name)
        senders = student.senders if student else ()
        if len(people) == 1:
            override = replace(override, person=self._roll.directory.reference(*people))
            senders = tuple(s for s in senders if len(self._roll.people_of(s)) == 1)
        self._record.decide(
            "override", asdict(replace(override, senders=senders or (Sender(name),)))
        )

    def match(self, label: str, names: list[str]) -> None:
        """`names` are the student, a group's members, or `none` to take an earlier match back."""
        unmatched = {student.name: student.senders for student in self.students if student.doubt}
        if not (senders := unmatched.get(label) or self._roll.senders().get(label)):
            waiting = ", ".join(s.name for s in self.students if s.is_unmatched) or "none"
            raise JitlingsError(f'Nothing came from "{label}". The unmatched are: {waiting}.')
        made: dict[str, Any] = {}
        if self.roster.people and names != ["none"]:
            made["people"] = [asdict(self._roll.directory.reference(self._one(n))) for n in names]
        elif names[1:]:
            raise JitlingsError("Work can go to several students only if there is a roster.")
        elif names != ["none"]:
            known = [s.senders[0] for s in self.students if s.name == names[0] and s.senders]
            made["same_as"] = asdict([*known, Sender(names[0])][0])
        for sender in senders:
            self._record.decide("match", {"sender": asdict(sender), **made})

    def forget(self, name: str) -> Student:
        student = self.student(name)
        if any(s != student and {*s.senders} & {*student.senders} for s in self.students):
            raise JitlingsError(f"{name} shares work with a group, which would lose it too.")
        made = [i for i, override in self._overrides.items() if self._is_for(override, student)]
        matches = self._record.decisions("match").items()
        made += [i for i, match in matches if Sender(**match["sender"]) in student.senders]
        self._record.forget(student.receipts, made, [student.name])
        if student.name in self.settings.absent:
            self._record.decide("settings", {"absent": sorted({*self.settings.absent} - {name})})
        return student

    def _one(self, name: str) -> Person:
        rows = [s.people for s in self.students if s.name == name and len(s.people) == 1]
        if len(people := set(*rows[:1]) or self._people_named(name)) == 1:
            return people.pop()
        could_be = " or ".join(sorted(map(self._roll.directory.in_full, people)))
        raise JitlingsError(
            f'"{name}" could be {could_be}.' if people else f'"{name}" is not on the roster.'
        )

    def _people_named(self, name: str) -> set[Person]:
        directory = self._roll.directory
        in_full = {person for person in directory.people if directory.in_full(person) == name}
        return in_full or {*directory.named(name)}

    def _person_of(self, override: Override) -> Person | None:
        return self._roll.directory.find(override.person) if override.person else None

    def _is_for(self, override: Override, student: Student) -> bool:
        if person := self._person_of(override):
            return person in student.people
        return bool({*override.senders} & {*(student.senders or [Sender(student.name)])})


def _match(made: dict[str, Any]) -> Match:
    if "same_as" in made:
        return Sender(**made["same_as"])
    return [Reference(**person) for person in made.get("people", ())]


def _override(made: dict[str, Any]) -> Override:
    person = Reference(**made["person"]) if made["person"] else None
    senders = tuple(Sender(**sender) for sender in made["senders"])
    return replace(Override(**made), person=person, senders=senders)
