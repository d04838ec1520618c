import pytest


@pytest.fixture
def report(capsys):
    """Prints a measurement, which no test asserts on."""

    def show(line):
        with capsys.disabled():
            print(f"\n{line}")

    return show
