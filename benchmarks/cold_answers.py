"""Grade answers that were written cold: python benchmarks/cold_answers.py [FILE]...

The answers in cold_answers/ are model-written and model-labelled, by writers that saw each prompt
and starter, and no check, hint, solution or verdict. Each starts with a line such as
`# %% leap-year wrong: forgets the centuries`.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from jitlings.course import find
from jitlings.grading.files import grade
from jitlings.grading.limits import DEFAULT_TIMEOUT
from jitlings.grading.pool import sandbox_pool, usual_jobs
from jitlings.grading.reading import Work

ANSWER = re.compile(r"(?ms)^# %% ([\w-]+) (right|wrong): (.*?)\n(.*?)(?=^# %%|\Z)")
SLIP = re.compile(r"NameError|ImportError|syntax error")


def verdict(answer, sandbox):
    return grade(Work((answer[3],)), [find(answer[0])], sandbox)[0]


def main(paths):
    answers = [answer for path in paths for answer in ANSWER.findall(path.read_text("utf-8"))]
    counts = Counter()
    with sandbox_pool(usual_jobs(), DEFAULT_TIMEOUT) as submit:
        pending = [(answer, submit(verdict, answer)) for answer in answers]
        for (exercise, label, description, _), future in pending:
            result = future.result()
            is_slip = result.status in ("missing", "unchecked") or SLIP.search(result.problem)
            outcome = "did not run" if is_slip else "passed" if result.passed else "failed"
            counts[label, outcome] += 1
            if outcome != {"right": "passed", "wrong": "failed"}[label]:
                print(
                    f"{exercise}, {label}, {outcome}: {description}\n{result.message}\n", flush=True
                )
    for (label, outcome), count in sorted(counts.items()):
        print(f"{label} answers that {outcome}: {count}")


if __name__ == "__main__":
    stored = sorted(Path(__file__).with_name("cold_answers").glob("*.txt"))
    main([*map(Path, sys.argv[1:])] or stored)
