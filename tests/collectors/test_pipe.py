import asyncio
import gzip
import os
import shutil

import pytest

from tests.collectors.support import collecting, lasting, survey, table, until
from vigild.collectors.pipe import follow
from vigild.collectors.pipe.follow import CHUNK
from vigild.collectors.shared.messages.payloads import MAX_PAYLOAD


def lines(*numbers):
    return "".join(f'{{"v": {number}}}\n' for number in numbers)


def append(path, text):
    with path.open("a") as file:
        file.write(text)


async def got(samples, numbers):
    await until(lambda: len(samples) >= len(numbers))
    return [sample.values["v"] for sample in samples] == numbers


@pytest.fixture
def path(tmp_path):
    (tmp_path / "log").touch()
    return tmp_path / "log"


def following(path, context=None):
    return collecting(table("pipe", path=str(path)), context or survey())


async def test_rotation_loses_no_line_that_the_writer_adds_to_the_old_file(path):
    async with following(path) as samples:
        append(path, lines(1))
        old = path.rename(path.with_suffix(".1"))
        await asyncio.sleep(2 * follow.PAUSE)
        path.touch()
        await asyncio.sleep(2 * follow.PAUSE)
        append(old, lines(2).strip())
        append(path, lines(3))
        assert await got(samples, [1, 2, 3])


@pytest.mark.parametrize("after", [[3], [3, 4], [3, 4, 5]])
async def test_truncation_is_noticed_however_far_the_file_has_grown_again(path, after):
    path.write_text(lines(1, 2))
    async with following(path) as samples:
        assert await got(samples, [1, 2])
        path.write_text(lines(*after))
        assert await got(samples, [1, 2, *after])


async def test_half_a_line_waits_for_the_rest(path):
    async with following(path, context := survey()) as samples:
        append(path, lines(1) + '{"v": 2')
        assert await got(samples, [1])
        append(path, "5}\n")
        assert await got(samples, [1, 25])
    assert not context.drops


async def test_lines_are_not_learned_again_after_a_restart(path):
    path.write_text(lines(1, 2))
    async with following(path, context := survey()) as samples:
        assert await got(samples, [1, 2])
    async with following(path, context) as samples:
        append(path, lines(3))
        assert await got(samples, [3])


async def test_only_the_end_of_a_long_file_is_read(path, monkeypatch):
    monkeypatch.setattr(follow, "BACKLOG", 22)
    path.write_text(lines(*range(10)))
    async with following(path, context := survey()) as samples:
        assert await got(samples, [8, 9])
    assert not context.drops


async def test_an_endless_line_is_counted_once_and_the_next_is_read(path):
    async with following(path, context := survey()) as samples:
        append(path, "x" * 2 * MAX_PAYLOAD + "\n" + lines(1))
        assert await got(samples, [1])
    assert context.drops == {"too_large": 1}


async def test_a_file_saved_on_windows_with_every_kind_of_line_is_read(path):
    path.write_bytes('\ufeff{"v": 1}\r\n\r\n# remark\r\nfan,bay=2 v=2i\r\n 3.5 \r\n'.encode())
    async with following(path, context := survey()) as samples:
        await until(lambda: len(samples) == 3)
    found = [(sample.stream, sample.values) for sample in samples]
    assert found == [("s", {"v": 1}), ("s/fan,bay=2", {"v": 2}), ("s", {"v": 1, "value": 3.5})]
    assert not context.drops


async def test_a_named_pipe_outlasts_its_writers(tmp_path):
    os.mkfifo(path := tmp_path / "fifo")
    async with following(path) as samples:
        for count in (1, 2, 3):
            append(path, lines(count))
            assert await got(samples, [1, 2, 3][:count])


async def test_a_backlog_is_reported_until_its_last_full_chunk_is_read(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    context, lags = survey(), []
    context.behind = lags.append
    async with collecting(table("pipe", path=str(path)), context) as samples:
        with path.open("wb", buffering=0) as writer:
            writer.write(b'{"v": 1}'.ljust(CHUNK - 1).ljust(CHUNK, b"\n") * 3)
            await until(lambda: len(samples) == 3 and lags[-1] == 0)
    assert max(lags) > 0


def grown(path):
    append(path, lines(3, 4))


def renamed(path):
    append(path, lines(3))
    path.rename(path.with_name("earlier"))
    path.write_text(lines(4))


def copied_and_truncated(path):
    append(path, lines(3))
    shutil.copy(path, path.with_suffix(".1"))
    path.write_text(lines(4))


def rotated_twice(path):
    os.utime(path.rename(path.with_suffix(".2")), (1, 1))
    path.with_suffix(".1").write_text(lines(3))
    path.with_suffix(".3").write_text(lines(0))
    os.utime(path.with_suffix(".3"), (0, 0))
    path.write_text(lines(4))


def moved_to_another_disk(path):
    grown(path)
    shutil.copy(path, path.with_name("copy")).replace(path)


@pytest.mark.parametrize(
    "meanwhile", [grown, renamed, copied_and_truncated, rotated_twice, moved_to_another_disk]
)
async def test_lines_written_during_a_restart_are_read_once(path, meanwhile):
    path.write_text(lines(1, 2))
    async with following(path, context := lasting()) as samples:
        assert await got(samples, [1, 2])
    meanwhile(path)
    async with following(path, context) as samples:
        append(path, lines(5))
        assert await got(samples, [3, 4, 5])
    assert not context.drops


async def test_a_restart_in_the_middle_of_a_line_or_after_an_endless_one_loses_nothing(path):
    async with following(path, context := lasting()) as samples:
        append(path, lines(1) + "xyz" * MAX_PAYLOAD + '\n{"v": 2')
        await until(lambda: context.drops)
    append(path, "5}\n")
    async with following(path, context) as samples:
        assert await got(samples, [25])
    assert context.drops == {"too_large": 1}


async def test_a_rotation_that_took_unread_lines_away_is_counted(path):
    path.write_text(lines(1))
    async with following(path, context := lasting()) as samples:
        assert await got(samples, [1])
    path.with_suffix(".1.gz").write_bytes(gzip.compress(lines(1, 2).encode()))
    path.write_text(lines(3))
    async with following(path, context) as samples:
        assert await got(samples, [3])
    assert context.drops == {"unread": 1}


async def test_late_lines_without_times_give_a_counter_no_false_rate(path):
    settings = table("pipe", path=str(path), counters=["litres"])

    def write(totals):
        append(path, "".join(f'{{"v": 1, "litres": {total}}}\n' for total in totals))

    async with collecting(settings, context := lasting()) as samples:
        write([0])
        await until(lambda: samples)
    write(range(1, 1000))
    async with collecting(settings, context) as samples:
        await until(lambda: len(samples) == 999)
        for total in 1000, 1001:
            await asyncio.sleep(0.6)
            write([total])
        await until(lambda: len(samples) == 1001)
    assert 0 < max(sample.values.get("litres_rate", 0) for sample in samples) < 2
