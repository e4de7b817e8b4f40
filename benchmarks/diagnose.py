"""Score `diagnose` on a folder of programs: python benchmarks/diagnose.py [FOLDER]

Each program sets CAUSE, and has `broken()` and `fixed()`, which return a function and the
arguments of its calls. The comment `# <- culprit` marks the line at fault.
"""

import importlib.util
import statistics
import sys
import time
from pathlib import Path

from jitlings import diagnose

SAMPLES = Path(__file__).parents[1] / "tests" / "diagnosis" / "samples"


def load(file):
    spec = importlib.util.spec_from_file_location(file.stem, file)
    module = sys.modules[file.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def timed_findings(build):
    fn, calls = build()
    start = time.perf_counter()
    report = diagnose(lambda: [fn(*args) for args in calls])
    return report.findings, time.perf_counter() - start


def main(folder):
    files = sorted(file for file in folder.resolve().glob("*.py") if not file.name.startswith("_"))
    if not files:
        sys.exit(f"There are no programs in {folder}.")
    causes = lines = false_alarms = 0
    seconds = []
    for file in files:
        program = load(file)
        text = file.read_text(encoding="utf-8").splitlines()
        marked = [(str(file), n) for n, line in enumerate(text, 1) if "# <- culprit" in line]
        (found, broken_s), (alarms, fixed_s) = map(timed_findings, (program.broken, program.fixed))
        first = found[0] if found else None
        has_cause = first is not None and first.cause == program.CAUSE
        has_line = first is not None and (first.file, first.line) in marked
        causes, lines, false_alarms = (
            causes + has_cause,
            lines + has_line,
            false_alarms + bool(alarms),
        )
        seconds += [broken_s, fixed_s]
        if not (has_cause and has_line):
            said = f"{first.cause}, line {first.line}" if first else "nothing"
            print(f"{file.name}: {program.CAUSE}, line {[n for _, n in marked]}; found {said}")
        if alarms:
            print(f"{file.name}: the fixed program got {alarms[0].cause}, line {alarms[0].line}")

    total = len(files)
    print(f"right cause first         {causes} of {total} ({causes / total:.0%})   target 90%")
    print(f"line at fault             {lines} of {total} ({lines / total:.0%})   target 70%")
    print(f"findings on correct code  {false_alarms} of {total}   target 0")
    print(f"median time               {statistics.median(seconds):.2f} s   target under 2 s")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else SAMPLES)
