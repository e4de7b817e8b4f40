"""Shorten an error to what a reader needs, and to what is the same on every machine."""

import re
import textwrap

_NOISE = {
    r"""[^\s"'(]*ipykernel_\d+[/\\]\d+\.py|<cell \w+>""": "<cell>",
    r"""[^\s"'(]*_generated_file\w+\.py""": "<generated>",
    r"""[^\s"'(]*(site|dist)-packages[/\\]""": "",
    r" at 0x[0-9a-fA-F]+|, id=\d+|\x1b\[[\d;]*m": "",
    r"\n\s*\n\s*\n": "\n\n",
}
_WRAPPER = re.compile(
    r"Graph execution error:|Detected at node .*|<stack traces unavailable>|\d+ root error.*"
    r"|Exception encountered when calling .*|Could not automatically infer .*Error encountered:"
    r"|\{\{function_node \S+\}\}|Error in user-defined function passed to .*? with iterator: \S+"
    r"|\w+: \w+ error calling callback: Traceback .*(\n .*)*"
)


def error_message(error: BaseException | str | None, limit: int | None = None) -> str:
    """The error's own words, without the frames that TensorFlow puts first, paths or addresses."""
    text = str(error)
    if frames := re.search(r"in user code:.*?\n\n(?= {4}\w+: )", text, re.DOTALL):
        text = textwrap.dedent(text[frames.end() :]).partition(": ")[2]
    elif frames := re.search(r"(?s)Graph execution error:.*\n  File .*?\n\n(?=\S)", text):
        text = text[frames.end() :]
    for noise, replacement in _NOISE.items():
        text = re.sub(noise, replacement, text)
    text = text.strip()
    return text if limit is None or len(text) <= limit else f"{text[:limit].rsplit(' ', 1)[0]} …"


def error_headline(error: BaseException | None) -> str:
    """The error's class and its message's first sentences, past what the frameworks add."""
    message = error_message(error)
    own = _WRAPPER.sub("", message).strip() or message
    line, goes_on, _ = own.partition("\n")
    text, *others = re.split(r"(?<=[.!?])(?= +[A-Z])", line.rstrip())
    for sentence in others:
        is_unfinished = goes_on and not sentence.endswith((".", "!", "?", ")"))
        if is_unfinished or len(text + sentence) > 220:
            break
        text += sentence
    text = error_message(re.sub(":$", ".", text), limit=400)
    return f"{type(error).__name__}: {text}".removesuffix(": ")
