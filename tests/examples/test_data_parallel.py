import re

import pytest
import torch

from examples import data_parallel as example


@pytest.fixture(scope="module")
def in_pytorch():
    """The losses and the weights of one process that has the whole batch."""
    weights, inputs, targets = example.weights_and_data()
    weights = [torch.from_dlpack(each).requires_grad_() for each in weights]
    optimizer, losses = torch.optim.SGD(weights, lr=example.RATE), []
    linear = torch.nn.functional.linear
    for _ in range(example.STEPS):
        x = linear(torch.from_dlpack(inputs), *weights[:2])
        x = linear(linear(x.tanh(), *weights[2:4]).tanh(), *weights[4:])
        loss = torch.nn.functional.mse_loss(x, torch.from_dlpack(targets))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses, [each.detach() for each in weights]


def test_two_ranks_learn_what_one_process_does(in_pytorch):
    losses, weights = in_pytorch
    first, second = example.train_on(2)
    assert first.losses == second.losses == pytest.approx(losses, rel=1e-4)
    assert [each.tolist() for each in first.weights] == [each.tolist() for each in second.weights]
    torch.testing.assert_close(list(map(torch.from_dlpack, first.weights)), weights)
    assert 1 < len(list(example.in_buckets(first.weights))) < len(weights)


def test_script(run_python, in_pytorch):
    run = run_python("examples/data_parallel.py")
    assert run.returncode == 0, run.stderr
    last = [float(each) for each in re.findall(r" to (\S+)", run.stdout)]
    assert last == pytest.approx([in_pytorch[0][-1]] * 3, abs=2e-5)
