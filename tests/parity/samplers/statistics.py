"""Every kind of order of a norm, and variances that keep all the digits of float64."""

import itertools
import math
from collections.abc import Iterator

from codegen.model import Op

from ..call import Call, Outcome, Refusal
from ..expectation import expected
from ..records import float64_reference, sampler
from ..sampling.draw import Draw
from ..schema import Args, dtypes_of

ORDERS = (2, 1, 0, math.inf, -math.inf, -1, 3, 0.5, -2.5)


@sampler("linalg_vector_norm")
def orders(op: Op, draw: Draw) -> Iterator[Args]:
    for order, dim in itertools.product(ORDERS, ([0], [1], None)):
        for dtype in dtypes_of(op):
            yield {"self": draw.tensor((9, 35), dtype), "ord": order, "dim": dim}
        special = draw.sprinkled(draw.tensor((9, 35)), [0, math.inf, math.nan], one_in=20)
        for tensor in (special, draw.tensor((0, 3))):
            yield {"self": tensor, "ord": order, "dim": dim}


@float64_reference("var.correction", "std.correction", "var_mean.correction")
def around_the_mean(call: Call) -> Outcome:
    """PyTorch's running mean loses digits of the variance where values are close together."""
    usual = expected(call)
    if isinstance(usual, Refusal):
        return usual
    centred = expected(call.with_args(self=call["self"] - call["self"].mean(call["dim"], True)))
    return centred if isinstance(centred, Refusal) else [centred[0], *usual[1:]]
