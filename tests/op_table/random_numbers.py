"""Random numbers, which must be those of the CPU."""

import numpy as np
import tensorflow as tf

from op_table.schema import (
    DTYPE,
    FLOATS,
    INDICES,
    Accuracy,
    Row,
    call,
    data,
    given,
    on_host,
    variable,
)

SHAPES = [[3, 7], np.int64([1030]), np.int32([]), [0, 2]]
PHILOX = 1
THREE_FRY = 2
AUTOMATIC = 3
SEED = data(2, dtype="int64")
KEY = data(1, dtype="uint64")
COUNTER = data(2, dtype="uint64")
ABOUT_TO_CARRY = given(np.uint64([2**64 - 2, 2**32 - 1]), "uint64")
STATE = variable(data(3, dtype="int64"))
STATE_ABOUT_TO_CARRY = variable(given([-2, 5, 7], "int64"))
BAD_STATES = [variable(data(*shape, dtype="int64")) for shape in [(2,), (3, 1)]]

# The dtypes, accuracy and further arguments of each distribution.
UNIFORM = FLOATS, Accuracy.EXACT, {"dtype": DTYPE}
NORMAL = FLOATS, Accuracy.SUMMED, {"dtype": DTYPE}
BOUNDED = INDICES, Accuracy.EXACT, {"minval": on_host(-5), "maxval": on_host(1000)}
FULL = (*INDICES, "uint32", "uint64"), Accuracy.EXACT, {"dtype": DTYPE}


def row(op, distribution, samples, invalid, **options):
    dtypes, accuracy, further = distribution

    def completed(calls):
        return [call(*each.arguments, **each.attributes, **further) for each in calls]

    return Row(op, dtypes, completed(samples), completed(invalid), accuracy, False, **options)


def of_node(op, distribution):
    samples = [call(shape, seed=7, seed2=2**40 + 3) for shape in SHAPES]
    return row(op, distribution, samples, [call([-1]), call([[3]])], stateful=True)


def seeded(op, distribution):
    samples = [call(shape, SEED) for shape in SHAPES] + [call([5], given([-1, 7], "int32"))]
    invalid = [call([-1], SEED), call([3], data(3, dtype="int64"))]
    return row(op, distribution, samples, invalid, rare=True)


def keyed(op, distribution):
    samples = [call(shape, KEY, COUNTER, PHILOX) for shape in SHAPES]
    samples.append(call([40], KEY, ABOUT_TO_CARRY, AUTOMATIC))
    invalid = [
        call([-1], KEY, COUNTER, PHILOX),
        call([3], COUNTER, COUNTER, PHILOX),
        call([3], KEY, KEY, PHILOX),
        call([3], KEY, COUNTER, THREE_FRY),
    ]
    return row(op, distribution, samples, invalid)


def of_variable(op, distribution):
    samples = [call(STATE, PHILOX, shape) for shape in SHAPES]
    samples.append(call(STATE_ABOUT_TO_CARRY, PHILOX, [9]))
    invalid = [call(state, PHILOX, [3]) for state in BAD_STATES]
    return row(op, distribution, samples, invalid, rare=True)


def skip(op, delta_dtype, **options):
    def skipping(state, algorithm=PHILOX):
        return call(state, algorithm, given(2**40 + 5, delta_dtype))

    samples = [skipping(STATE), skipping(STATE_ABOUT_TO_CARRY)]
    invalid = [*map(skipping, BAD_STATES), skipping(STATE, 9)]
    return Row(op, ("int64",), samples, invalid, **options)


def multinomial(op, options, **seeds):
    """Batches are small, since the CPU's numbers depend on how it shares out a large one."""
    samples = [
        call(data(3, 7), 5, **seeds),
        call(data(1, 300), 40, output_dtype=tf.int32, **seeds),
        call(given([[-np.inf, 0, np.nan, 1, -np.inf]]), 30, **seeds),
        call(data(2, 3), 0, **seeds),
    ]
    invalid = [
        call(data(3), 2, **seeds),
        call(data(2, 3), -1, **seeds),
        call(data(2, 0), 1, **seeds),
    ]
    return Row(op, FLOATS, samples, invalid, gradient=False, **options)


SEEDS = [call(data(2)), call(given([-1, -7]))]
BAD_SEEDS = [call(data(3)), call(data(1, 2))]

ROWS = [
    Row("StatelessRandomGetKeyCounter", INDICES, SEEDS, BAD_SEEDS),
    Row("StatelessRandomGetKeyCounterAlg", INDICES, SEEDS, BAD_SEEDS, rare=True),
    Row("StatelessRandomGetAlg", ("int32",), [call()], rare=True),
    of_node("RandomUniform", UNIFORM),
    of_node("RandomStandardNormal", NORMAL),
    of_node("TruncatedNormal", NORMAL),
    of_node("RandomUniformInt", BOUNDED),
    *(
        make(op + version, distribution)
        for make, version in [(seeded, ""), (keyed, "V2")]
        for op, distribution in [
            ("StatelessRandomUniform", UNIFORM),
            ("StatelessRandomNormal", NORMAL),
            ("StatelessTruncatedNormal", NORMAL),
            ("StatelessRandomUniformInt", BOUNDED),
            ("StatelessRandomUniformFullInt", FULL),
        ]
    ),
    of_variable("StatefulUniform", UNIFORM),
    of_variable("StatefulStandardNormalV2", NORMAL),
    of_variable("StatefulTruncatedNormal", NORMAL),
    of_variable("StatefulUniformInt", BOUNDED),
    of_variable("StatefulUniformFullInt", FULL),
    skip("RngSkip", "int64", rare=True),
    skip("RngReadAndSkip", "uint64"),
    multinomial("Multinomial", {"stateful": True, "rare": True}, seed=7, seed2=3),
    multinomial("StatelessMultinomial", {}, seed=SEED),
]
