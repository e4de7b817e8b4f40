"""Match a text against the catalogue's messages and symptoms."""

import builtins
import math
import re
from collections import Counter

from jitlings.diagnosis.catalogue import Cause, catalogue
from jitlings.diagnosis.report import Clue, Report
from jitlings.errors import JitlingsError

MOST_CAUSES = 3
_CLASS = re.compile(r"^(\w*(?:Error|Exception)|WARNING:tensorflow): ")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_FILLERS = "a an and are as at be but by for from i in is it my of on or that the this to with"


def explain(text: str | BaseException) -> Report:
    """The likely causes of a pasted error message, or of a symptom put in a few words."""
    if isinstance(text, BaseException):
        text = f"{type(text).__name__}: {text}"
    if not isinstance(text, str) or not text.strip():
        raise JitlingsError("explain needs the text of an error, or a few words on the symptom.")
    causes = catalogue().values()
    scores = {cause.id: float(quoted_length(cause, text)) for cause in causes}
    notes = [
        "This is judged from the text alone. `diagnose` looks at the code, and names the line."
    ]
    if not any(scores.values()):
        scores = _resemblances(text)
        notes.insert(0, "No message in the catalogue matches exactly. These are the nearest.")
    best = sorted(filter(scores.__getitem__, scores), key=lambda cause: -scores[cause])
    if not best:
        verdict = "That matches no tracing error that jitlings knows."
        return Report(verdict=verdict, notes=("`diagnose(fn, *args)` looks at the code itself.",))
    clues = {cause: Clue(catalogue()[cause].summary) for cause in best[:MOST_CAUSES]}
    findings = [clue.finding(cause, framework_in(text)) for cause, clue in clues.items()]
    return Report(tuple(findings), notes=tuple(notes))


def framework_in(text: str) -> str:
    signs = r"\btf\.|[Tt]ensor[Ff]low|Tensor\b|AutoGraph|in user code|(main|else) branch|the loop"
    return "tensorflow" if re.search(signs, text) and "jax" not in text.lower() else "jax"


def quoted_length(cause: Cause, text: str) -> int:
    """The length of the longest of a cause's messages that `text` contains, or 0."""
    plain = _plain(text)
    return max((_contained_length(message, plain) for message in cause.messages), default=0)


def _contained_length(message: str, plain_text: str) -> int:
    parts = [_plain(part) for part in _CLASS.sub("", message).split("...")]
    position = 0
    for part in parts:
        position = plain_text.find(part, position)
        if position < 0:
            return 0
        position += len(part)
    return sum(map(len, parts))


def _plain(text: str) -> str:
    """Without what pasting changes: colours, quotes, case, line breaks and particular numbers."""
    text = re.sub(r"(?m)^[>│\s]+", " ", _COLOUR_CODE.sub("", text))
    text = re.sub(r"\d+", "0", re.sub(r"[`'\"‘’“”]", "", text.lower()))
    return " ".join(text.split())


def _resemblances(text: str) -> dict[str, float]:
    """How much of `text` each cause's nearest phrase covers. Rare words count for more."""
    phrases = [
        (cause.id, _words(phrase))
        for cause in catalogue().values()
        for phrase in (cause.title, *cause.messages, *cause.symptoms)
    ]
    counts = Counter(word for _, words in phrases for word in words)

    def weight(words: set[str]) -> float:
        return sum(math.log(len(phrases) / counts.get(word, 1)) for word in words)

    errors = re.findall(r"(?m)^[\w.]*(?:Error|Exception)\b.*", _COLOUR_CODE.sub("", text))
    asked = _words(errors[-1] if errors else text)
    scores: dict[str, float] = {}
    for cause, words in phrases:
        shared = asked & words
        names_the_class = any(word.endswith("error") and word != "error" for word in shared)
        if names_the_class or (len(shared) > 1 and weight(shared) > 0.5 * weight(asked)):
            score = weight(shared) + weight(shared) / weight(words)
            scores[cause] = max(score, scores.get(cause, 0))
    return scores


def _words(text: str) -> set[str]:
    left_out = {*_FILLERS.split(), *(name.lower() for name in vars(builtins) if "Error" in name)}
    words = set(re.findall(r"[a-z]+", text.lower())) - left_out
    return {re.sub(r"(?<=\w{3})(ing|ed|es|e|s)$", "", word) for word in words}
