"""Score `diagnose`: python benchmarks/diagnose.py [FOLDER]

With no argument it takes the programs of diagnose_heldout.txt, whose first lines explain them.
In a folder, each program sets CAUSE, and has `broken()` and `fixed()`, which return a function and
the arguments of its calls. The comment `# <- culprit` marks the line at fault.
"""

import importlib.util
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from jitlings import diagnose

HELD_OUT = Path(__file__).with_name("diagnose_heldout.txt")


def load(file):
    spec = importlib.util.spec_from_file_location(file.stem, file)
    module = sys.modules[file.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def in_folder(folder):
    """Each program's name, cause, lines at fault, broken form and fixed form."""

    def driver(fn, calls):
        return lambda: [fn(*args) for args in calls]

    for file in sorted(folder.resolve().glob("[!_]*.py")):
        program = load(file)
        text = file.read_text(encoding="utf-8").splitlines()
        marked = [(str(file), n) for n, line in enumerate(text, 1) if "# <- culprit" in line]
        yield file.stem, program.CAUSE, marked, driver(*program.broken()), driver(*program.fixed())


def held_out():
    """The same for the held-out programs, each form written out as a file of its own."""
    with tempfile.TemporaryDirectory() as folder:
        for entry in HELD_OUT.read_text(encoding="utf-8").split("\n=== ")[1:]:
            heading, *lines = entry.splitlines()
            name, cause, expected = heading.split(" ", 2)
            broken, fixed = Path(folder, f"{name}.py"), Path(folder, f"{name}_fixed.py")
            forms = {
                broken: [line for line in lines if not line.startswith("+")],
                fixed: [line for line in lines if not line.startswith(("-", "!"))],
            }
            for file, form in forms.items():
                file.write_text("".join(f"{line[2:]}\n" for line in form), encoding="utf-8")
            numbered = enumerate(forms[broken], 1)
            marked = [(str(broken), n) for n, line in numbered if line.startswith(("!", "*"))]
            yield name, cause, marked, load(broken).main, load(fixed).main
            # Checked last, so that it warms no cache for the diagnosis.
            result = np.ravel(load(fixed).main())
            np.testing.assert_allclose(result, json.loads(expected), atol=1e-4, err_msg=name)


def timed_findings(fn):
    start = time.perf_counter()
    return diagnose(fn).findings, time.perf_counter() - start


def main(programs):
    total = causes = lines = false_alarms = 0
    seconds = []
    for name, cause, marked, *forms in programs:
        (found, broken_s), (alarms, fixed_s) = map(timed_findings, forms)
        first = found[0] if found else None
        has_cause = first is not None and first.cause == cause
        has_line = first is not None and (first.file, first.line) in marked
        total += 1
        causes += has_cause
        lines += has_line
        false_alarms += bool(alarms)
        seconds += [broken_s, fixed_s]
        if not (has_cause and has_line):
            said = f"{first.cause}, line {first.line}: {first.source}" if first else "nothing"
            print(f"{name}: {cause}, line {[n for _, n in marked]}; found {said}")
        if alarms:
            print(f"{name}: the fixed program got {alarms[0].cause}: {alarms[0].source}")

    if not total:
        sys.exit("There are no programs in that folder.")
    print(f"right cause first         {causes} of {total} ({causes / total:.0%})   target 90%")
    print(f"line at fault             {lines} of {total} ({lines / total:.0%})   target 70%")
    print(f"findings on correct code  {false_alarms} of {total}   target 0")
    print(f"median time               {statistics.median(seconds):.2f} s   target under 2 s")


if __name__ == "__main__":
    main(in_folder(Path(sys.argv[1])) if len(sys.argv) > 1 else held_out())
