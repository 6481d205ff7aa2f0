"""The LSTM and GRU ops of the former tf.contrib.rnn."""

import tensorflow as tf

from op_table.schema import FLOAT32, Accuracy, Row, between, call, data

TYPES = ("float32", "float16")
STEPS, BATCH, FEATURES, UNITS = 4, 3, 5, 6


def small(*shape):
    return between(-0.7, 0.7, *shape)


def lstm_inputs(*steps, rows=FEATURES + UNITS):
    """x, cs_prev, h_prev, w, wci, wcf, wco and b."""
    states = [data(BATCH, UNITS)] * 2
    peepholes = [small(UNITS)] * 3
    return (
        data(*steps, BATCH, FEATURES),
        *states,
        small(rows, 4 * UNITS),
        *peepholes,
        small(4 * UNITS),
    )


def zero_beyond_last_step(op):
    """The CPU leaves the gates of the steps that it skips unset."""

    def reference(seq_len_max, **arguments):
        results = op(seq_len_max=seq_len_max, **arguments)
        skipped = [[0, STEPS - seq_len_max], [0, 0], [0, 0]]
        return [tf.pad(result[:seq_len_max], skipped) for result in results]

    return reference


def row(op, samples, invalid=(), dtypes=TYPES, gradient=False, rare=True, **options):
    return Row(op, dtypes, samples, invalid, Accuracy.SUMMED, gradient, rare=rare, **options)


def sequence_rows(version):
    forward = getattr(tf.raw_ops, f"BlockLSTM{version}")
    results = [small(STEPS, BATCH, UNITS)] * 9
    return [
        row(
            f"BlockLSTM{version}",
            [
                call(STEPS - 1, *lstm_inputs(STEPS), use_peephole=True, cell_clip=1.0),
                call(STEPS, *lstm_inputs(STEPS)),
            ],
            [call(STEPS, *lstm_inputs(STEPS, rows=4)), call(STEPS, *lstm_inputs())],
            reference=zero_beyond_last_step(forward),
        ),
        row(
            f"BlockLSTMGrad{version}",
            [
                call(STEPS - 1, *lstm_inputs(STEPS), *results, use_peephole=True),
                call(STEPS, *lstm_inputs(STEPS), *results, use_peephole=False),
            ],
        ),
    ]


def gru_inputs(rows=FEATURES + UNITS):
    """x, h_prev, w_ru, w_c, b_ru and b_c."""
    weights = small(rows, 2 * UNITS), small(rows, UNITS), small(2 * UNITS), small(UNITS)
    return data(BATCH, FEATURES), data(BATCH, UNITS), *weights


ROWS = [
    row(
        "LSTMBlockCell",
        [
            call(*lstm_inputs(), use_peephole=True, forget_bias=0.5),
            call(*lstm_inputs(), cell_clip=-1),
        ],
        [call(*lstm_inputs(rows=4))],
        rare=False,
    ),
    row(
        "LSTMBlockCellGrad",
        [call(*lstm_inputs(), *[small(BATCH, UNITS)] * 8, peephole) for peephole in (True, False)],
    ),
    *sequence_rows(""),
    *sequence_rows("V2"),
    row("GRUBlockCell", [call(*gru_inputs())], [call(*gru_inputs(rows=4))], FLOAT32),
    row("GRUBlockCellGrad", [call(*gru_inputs(), *[small(BATCH, UNITS)] * 4)], dtypes=FLOAT32),
]
