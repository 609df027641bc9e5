import csv
import json

import numpy as np
import pytest

from vigild.cli.main import parse

START = 1_700_000_000


class Replays:
    """Runs the command in this process, in a folder of its own."""

    def __init__(self, folder, capsys):
        self.folder = folder
        self._capsys = capsys

    def run(self, *arguments):
        parse(["replay", *map(str, arguments), "--json"])()
        self.summary = json.loads(self._capsys.readouterr().out)

    def __call__(self, *arguments):
        """The output's rows. The summary is kept in `.summary`."""
        self.run(*arguments, "-o", "out.csv")
        with (self.folder / "out.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    def write(self, name, **columns):
        with (self.folder / name).open("w", newline="") as file:
            csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
        return name

    @staticmethod
    def upset(rows=900, seed=0):
        """Columns of two steady features, a minute apart, with one fault two thirds of the way."""
        random = np.random.default_rng(seed)
        a, b = random.uniform(9, 11, rows), random.uniform(19, 21, rows)
        a[rows * 2 // 3 :][:30] += 500
        return {"time": START + 60 * np.arange(rows), "a": a, "b": b}


@pytest.fixture
def replay(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Replays(tmp_path, capsys)
