"""An exception, and what can be read from it without running anything again."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any

from jitlings.diagnosis.catalogue import catalogue
from jitlings.diagnosis.matching import framework_in, quoted_length
from jitlings.frameworks import stack
from jitlings.observe import source
from jitlings.observe.frames import Place, is_users, user_frames
from jitlings.observe.source import Node
from jitlings.observe.state import PathValue, Walk, is_users_module
from jitlings.values import error_headline, error_message, is_traced


class CaughtError:
    def __init__(self, error: BaseException) -> None:
        self.error = error
        self.text = str(error)
        self.places = user_frames(error)
        self.place = self.places[-1] if self.places else None
        self.frames = stack.frames_of(error)

    def says(self, cause: str) -> bool:
        """Whether the message is one of those that the catalogue lists for `cause`."""
        return quoted_length(catalogue()[cause], self.text) > 0

    def find(self, pattern: str) -> str:
        """The first group of `pattern` in the message, or nothing."""
        match = re.search(pattern, self.text)
        return match[1] if match else ""

    @cached_property
    def headline(self) -> str:
        return error_headline(self.error)

    @property
    def in_full(self) -> str:
        """Keras puts what went wrong in the middle of its message, so that is said first too."""
        whole = f"{type(self.error).__name__}: {error_message(self.error)}".removesuffix(": ")
        is_buried = not whole.startswith(self.headline[:-2])
        return f"{self.headline}\n\n{error_message(self.error)}" if is_buried else whole

    @cached_property
    def framework(self) -> str:
        owners = [stack.framework_of(frame.f_code.co_filename) for frame in self.frames]
        return next(filter(None, owners), None) or framework_in(self.text)

    @cached_property
    def while_tracing(self) -> bool:
        """Whether a framework had called the user's line that failed."""
        files = {frame: frame.f_code.co_filename for frame in self.frames}
        users = [frame for frame, file in files.items() if is_users(file) or file == "<string>"]
        # A generator that has ended no longer knows its caller, so ask every frame.
        called = any(stack.may_trace(caller) for frame in users for caller in stack.outwards(frame))
        return called or "in user code:" in self.text

    @property
    def involves_tracing(self) -> bool:
        """Whether a traced value, a pytree or a transformation had a part in it."""
        held = (value for frame in self.frames for value in frame.f_locals.values())
        words = r"[Tt]race[dr]|[Ss]ymbolic|KerasTensor|[Pp]y[Tt]ree|vmap|custom_[jv]|tree_|graph"
        is_named = re.search(words, self.text) or any(map(stack.is_tree_function, self.frames))
        return bool(is_named or any(map(is_traced, held)))

    @property
    def is_unrelated(self) -> bool:
        """Whether it is plain, with no second run, that tracing is not why it was raised."""
        is_plain = isinstance(self.error, NameError | ImportError | SyntaxError)
        is_plain &= not isinstance(self.error, UnboundLocalError)  # AutoGraph can bring that about.
        in_a_library = any(stack.library_of(frame.f_code.co_filename) for frame in self.frames)
        # An assertion may have failed on a result that tracing made wrong.
        is_a_test = isinstance(self.error, AssertionError)
        may_be_tracing = self.while_tracing or self.involves_tracing
        return is_plain or not (in_a_library or is_a_test or may_be_tracing)

    def is_like(self, other: "CaughtError") -> bool:
        return self.place == other.place and bool(self.place or self.text == other.text)

    @cached_property
    def node(self) -> Node | None:
        """The user's expression that failed. Under AutoGraph only the statement is known."""
        entry, running = self.error.__traceback__, None
        while entry:
            if is_users(entry.tb_frame.f_code.co_filename):
                running = entry
            entry = entry.tb_next
        if running and self.place and running.tb_lineno == self.place.line:
            return source.node_running(running.tb_frame.f_code, running.tb_lasti) or self.statement
        return self.statement

    @cached_property
    def origin(self) -> list[Place]:
        """Where the operation was written, if it failed later, as JAX transformed it."""
        cause = self.error.__cause__
        return user_frames(cause) if cause and stack.is_from_before_transforming(cause) else []

    @cached_property
    def statement(self) -> Node | None:
        return source.statement_at(self.place)

    @property
    def quoted(self) -> str:
        """The failing code in backticks, or words that can stand for it."""
        node = self.node
        if isinstance(node, ast.For):
            node = node.iter
        elif isinstance(node, ast.Return | ast.Assign | ast.Expr):
            node = node.value
        return f"`{source.text(node)}`" if isinstance(node, ast.expr) else "This line"

    @cached_property
    def values(self) -> list[PathValue]:
        """The objects within reach of the frames, innermost frame first."""
        ours = [f for f in reversed(self.frames) if not stack.library_of(f.f_code.co_filename)]
        return [named for frame in ours[:12] for named in Walk.of_frame(frame).values]

    @cached_property
    def tracers(self) -> list[str]:
        """The paths of those that are traced."""
        return [path for path, value in self.values if is_traced(value)]

    @cached_property
    def codes(self) -> list[CodeType]:
        """The user's functions that are running or within reach."""
        found = [frame.f_code for frame in reversed(self.frames)]
        found += [value.__code__ for _, value in self.values if type(value) is FunctionType]
        return [code for code in dict.fromkeys(found) if is_users(code.co_filename)]

    def functions(self) -> Iterator[Node]:
        for code in self.codes:
            if code.co_name == "<module>":
                yield from (n for n in source.nodes(code.co_filename) if not n.parent.parent)
            elif function := source.function_of(code):
                yield function

    def definition(self, qualified_name: str) -> Node | None:
        own = [code for code in self.codes if code.co_qualname.startswith(qualified_name)]
        return source.definition(qualified_name, [code.co_filename for code in own + self.codes])

    @property
    def type_name(self) -> str:
        """The full name of the type that the message objects to."""
        return self.find(r"type '?<(?:class|enum) '(.+?)'>")

    def user_class(self) -> Node | None:
        """The definition of that type, if it is the user's."""
        parts = self.type_name.split(".")
        tails = [".".join(parts[start:]) for start in range(1, len(parts))]
        found = map(self.definition, tails if tails and is_users_module(parts[0]) else ())
        return next(filter(None, found), None)

    def instances(self, kind: type) -> list[Any]:
        return [value for _, value in self.values if type(value) is kind]

    def mentioned(self, pattern: str) -> list[Place]:
        """The user's lines that the message names. `pattern` finds a file and a line."""
        found = re.findall(pattern, self.text)
        return [Place(file, int(line)) for file, line in found if is_users(file)]
