"""The errors that the built lessons show."""

import json
import re

from jitlings.chapters import ROOT

# A lesson's own `raise` or `assert` is no message of a library. Nor is a guard that does its job,
# nor a variable that plain Python never assigned.
_THE_LESSONS_OWN = re.compile(
    r"line \d+:  (raise|assert) .*\Z|line \d+:  .*(tf\.debugging\.assert_|tf\.ensure_shape).*\Z"
    r"|\AUnboundLocalError|\(`check` failed\)"
)


def stored_errors():
    """Each as `Class: message`, with the lesson's lines that led to it."""
    shown = [
        "".join(output.get("data", {}).get("text/plain", ""))
        for file in sorted((ROOT / "notebooks").glob("*.ipynb"))
        for cell in json.loads(file.read_bytes())["cells"]
        if "fails(" in "".join(cell["source"])
        for output in cell.get("outputs", ())
    ]
    found = [re.fullmatch(r"✗ (\w+)\n(.*)", text, re.DOTALL) for text in shown]
    errors = [f"{error[1]}: {re.sub('(?m)^│ ?', '', error[2])}" for error in found if error]
    assert len(errors) > 100
    return [text for text in dict.fromkeys(errors) if not _THE_LESSONS_OWN.search(text)]
