import pytest

from jitlings.classroom.roster import Person, read_roster, take_attendance
from jitlings.classroom.submissions import Submission
from jitlings.errors import JitlingsError


def roster(tmp_path, text, encoding="utf-8"):
    (tmp_path / "roster.csv").write_bytes(text.encode(encoding))
    return read_roster(tmp_path / "roster.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "José Díaz\nAda King",
        "Name\r\nJosé Díaz\r\n\r\n Ada\xa0King \r\n",
        "Physics 101;;\n;;\nGroup;Student name;Mark\nA;José Díaz;1,5\nB;Ada King;2,5\n;;",
        "sep=;\nSurname;First name\nDíaz;José\nKing;Ada\n",
        "Student\tID\r    Points Possible\t\rJosé Díaz\t1\rAda King\t2\rStudent, Test\t3",
        '"1","José Díaz"\n"2","Ada King"\n',
    ],
)
def test_rosters_as_spreadsheets_save_them(tmp_path, text, encoding):
    assert [p.name for p in roster(tmp_path, text, encoding)] == ["José Díaz", "Ada King"]


@pytest.mark.parametrize(
    ("text", "why"),
    [("", "no students"), ("name\n", "no students"), ("PK\3\4\0", "as CSV"), ("Who,Team", "Head")],
)
def test_a_bad_roster_is_refused(tmp_path, text, why):
    with pytest.raises(JitlingsError, match=why):
        roster(tmp_path, text)


def attendance(people, *students):
    return take_attendance(people, [Submission(name, aliases=(name,)) for name in students])


@pytest.mark.parametrize("name", ["jose_diaz", "diazjose", "Díaz, José", "jd7", "JD7@example.org"])
def test_a_student_is_known_by_name_or_id(name):
    found = attendance([Person("José Díaz", ("jd7@example.org",)), Person("Ada King")], name)
    assert (found.absent, found.notes) == (("Ada King",), {})


def test_namesakes_and_strangers_are_noted_and_not_guessed():
    found = attendance([Person("Wei Li", ("1",)), Person("Wei Li", ("2",))], "liwei", "bo")
    assert found.absent == ("Wei Li (1)", "Wei Li (2)")
    assert "Wei Li (1) or Wei Li (2)" in found.notes["liwei"]
    assert "not on the roster" in found.notes["bo"]
