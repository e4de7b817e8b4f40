"""Generated inputs, the comparison with a reference, and the check on key reuse."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax, random

from jitlings.errors import JitlingsError
from jitlings.grading import calling
from jitlings.grading.kit import (
    Draw,
    Failure,
    does_not_grow,
    fits_in,
    jit,
    matches,
    uses_keys_once,
    working_bytes,
)


def vector(draw, size):
    return (draw.floats(size),)


def failure_of(check, *args, **options):
    with pytest.raises(Failure) as caught:
        check(*args, **options)
    return caught.value


class TestDraw:
    @pytest.mark.parametrize("plain", [0, 1])
    @pytest.mark.parametrize("size", [3, 7, 200])
    def test_values_have_no_symmetry(self, size, plain):
        for trial in range(10):
            draw = Draw("seed", trial, 10, plain)
            x, y = draw.floats(size), draw.number()
            assert len({*np.abs(x), abs(y), 0, 0.5, 1, 2}) == size + 5
            assert -9 < x.min() < 0 < x.max() < 9
            assert plain or np.diff(x).min() < 0 < np.diff(x).max()

    def test_single_values_cover_their_range_over_the_trials(self):
        draws = [Draw("seed", trial, 4) for trial in range(4)]
        assert sorted(draw.choice("abcd") for draw in draws) == [*"abcd"]
        assert sorted(draw.integer(0, 3) for draw in draws) == [0, 1, 2, 3]
        assert sorted(draw.number(100, 500) // 100 for draw in draws) == [1, 2, 3, 4]

    def test_the_values_are_the_same_everywhere(self):
        draw = Draw("seed")
        assert [draw.floats(3).tolist(), draw.integer(), draw.choices([5, 7], 3).tolist()] == [
            [4.125, -6.375, 1.375],
            27,
            [5, 7, 5],
        ]

    def test_shapes_and_dtypes(self):
        draw = Draw()
        made = draw.floats(2, 0), draw.integers(3), draw.choices([True, False], 4), draw.key(5)
        assert [(x.shape, str(x.dtype)) for x in made] == [
            ((2, 0), "float32"),
            ((3,), "int32"),
            ((4,), "bool"),
            ((5,), "key<fry>"),
        ]


class TestMatches:
    def test_shows_the_smallest_size_that_fails_with_whole_numbers(self):
        seen = []

        def first_two(x):
            seen.append(x)
            return x[:2].sum()

        failure = failure_of(matches, first_two, np.sum, vector, sizes=(9, 3, 1))
        assert failure.call == f"first_two({seen[-1].tolist()})"
        assert (seen[-1].shape, seen[-1].dtype) == ((3,), "float32")
        assert (seen[-1] % 1 == 0).all()

    def test_keeps_fractions_that_the_failure_needs(self):
        failure = failure_of(matches, round, float, lambda draw: (draw.number(),))
        assert float(failure.expected) % 1

    def test_an_edge_is_tried(self):
        edges = [(np.zeros(2, "float32"),)]
        failure = failure_of(matches, np.all, lambda x: True, vector, sizes=[3], edges=edges)
        assert failure.call == "all([0.0, 0.0])"

    def test_traces_once_for_each_shape(self, monkeypatch):
        shapes = []
        monkeypatch.setattr(calling, "stays_traced", lambda fn, x: shapes.append(x.shape))
        matches(jit(jnp.negative), np.negative, vector, sizes=(1, 4))
        assert shapes == [(1,), (4,)]

    def test_a_callback_fails(self):
        answer = jit(lambda x: jax.pure_callback(np.negative, x, x))
        assert "calls back" in failure_of(matches, answer, np.negative, vector, sizes=[2]).problem

    def test_several_steps_are_told_as_a_story(self):
        options = {"edges": [(3, 4)], "story": "add {0}, then {1}"}
        failure = failure_of(matches, max, lambda a, b: a + b, lambda draw: (5, 6), **options)
        assert (failure.call, failure.expected, failure.actual) == ("add 3, then 4", "7", "4")

    def test_the_answer_gets_converted_copies_and_the_reference_64_bits(self):
        def spoil(tree):
            tree["x"].clear()
            return "float64"

        edge = ({"x": np.ones(2, "float32")},)
        matches(spoil, lambda tree: tree["x"].dtype.name, lambda draw: edge, convert=list)
        assert edge[0]["x"].tolist() == [1, 1]

    @pytest.mark.parametrize(
        ("reference", "inputs", "said"),
        [
            (lambda x: 1 / 0, lambda draw: (1,), "`reference`.*ZeroDivisionError"),
            (abs, lambda draw: draw.floats(2), "come in a tuple"),
            (abs, lambda draw: (draw.number(3, 3),), "no finite range"),
        ],
    )
    def test_a_fault_of_the_check_is_not_the_answers(self, reference, inputs, said):
        with pytest.raises(JitlingsError, match=said):
            matches(abs, reference, inputs)


def scanned(step, key):
    return lax.scan(step, key, jnp.arange(3))[1]


def split_each_step(key, _):
    key, used = random.split(key)
    return key, random.normal(used)


def indexed(key):
    keys = random.split(key, 3)
    return lax.fori_loop(0, 3, lambda i, total: total + random.normal(keys[i]), 0.0)


RIGHT = {
    "split": partial(scanned, split_each_step),
    "fold_in": partial(scanned, lambda key, i: (key, random.normal(random.fold_in(key, i)))),
    "indexed": indexed,
    "halves": lambda key: [random.normal(random.split(key)[i]) for i in (0, 1)],
    "branches": lambda key: lax.cond(jnp.ones(()) > 0, random.normal, random.uniform, key),
    "library": lambda key: jax.vmap(lambda k: random.permutation(k, 5))(random.split(key)),
}
WRONG = {
    "and again": lambda key: random.normal(key) + random.uniform(key) / 4,
    "is also split": lambda key: random.normal(key) + random.normal(random.split(key)[0]),
    "also split": partial(scanned, lambda key, _: (random.split(key)[0], random.normal(key))),
    "every pass": partial(scanned, lambda key, _: (key, random.normal(random.split(key)[1]))),
}


@pytest.mark.parametrize("make_key", [random.key, random.PRNGKey])
class TestUsesKeysOnce:
    @pytest.mark.parametrize("name", RIGHT)
    def test_a_right_answer_passes(self, name, make_key):
        assert uses_keys_once(RIGHT[name], make_key(0)) is None

    @pytest.mark.parametrize("said", WRONG)
    def test_reuse_is_named_with_its_line(self, said, make_key):
        failure = failure_of(uses_keys_once, WRONG[said], make_key(0))
        assert failure.cause == "key-reuse"
        assert said in failure.problem
        assert "on line" in failure.problem

    def test_an_answer_that_cannot_be_traced_whole_is_watched(self, make_key):
        jitted = jax.jit(WRONG["and again"])
        failure = failure_of(uses_keys_once, lambda key: float(jitted(key)), make_key(0))
        assert failure.cause == "key-reuse"


class TestMemory:
    GIBIBYTE = jax.ShapeDtypeStruct((2**14, 2**14), "float32")

    def test_a_result_counts_unless_it_reuses_a_donated_argument(self):
        assert working_bytes("", jnp.sin, self.GIBIBYTE) == 2**30
        assert working_bytes("", jit(jnp.sin, donate_argnums=0), self.GIBIBYTE) == 0

    def test_a_temporary_array_counts(self):
        def corner(x):
            return jnp.sort(x)[0, 0]

        fits_in(4096, "corner(x)", corner, self.GIBIBYTE)
        failure = failure_of(fits_in, 1000, "corner(x)", corner, self.GIBIBYTE)
        assert failure.call == "corner(x)" and failure.expected.startswith("1,000 MiB at most")

    def test_an_error_is_the_answers(self):
        failure = failure_of(working_bytes, "float(x)", float, self.GIBIBYTE)
        assert isinstance(failure.__cause__, TypeError)


def test_a_scan_that_is_wholly_unrolled_grows():
    def total(unroll):
        return lambda xs: lax.scan(lambda so_far, x: (so_far + x, None), 0.0, xs, unroll=unroll)

    sizes = {"4 items": (np.ones(4),), "40 items": (np.ones(40),)}
    does_not_grow(total(unroll=2), sizes)
    assert failure_of(does_not_grow, total(unroll=True), sizes).cause == "unrolled-loop"
