from contextlib import closing

from vigild.collectors.host.echo import Echo
from vigild.collectors.host.files import Files


def shown(folder, saves, seconds, interval=1):
    """What becomes of a disk whose true value is the time, when the process writes before some samples."""
    (folder / "self").mkdir()

    def count(total):
        (folder / "self/io").write_text(f"wchar: 7\nwrite_bytes: {total}\ncancelled_write_bytes: 0\n")

    count(0)
    with closing(Files(str(folder))) as proc:
        echo, result = Echo(proc), []
        for time in range(0, seconds, interval):
            if time in saves:
                count(4096 * time)
            values = echo.cancel({"disk_write_bytes": time, "net_rx_bytes": time}, time)
            assert values["net_rx_bytes"] == time
            result.append(values["disk_write_bytes"])
    return result


def test_a_save_and_its_sync_are_hidden(tmp_path):
    assert shown(tmp_path, {2, 9}, 12) == [0, 1, 1, 1, 4, 5, 6, 7, 8, 8, 8, 11]


def test_writing_that_goes_on_hides_only_its_start(tmp_path):
    assert shown(tmp_path, range(2, 12), 12) == [0, 1, 1, 1, 1, 1, 1, 7, 8, 9, 10, 11]


def test_a_slow_stream_loses_one_sample_at_most(tmp_path):
    assert shown(tmp_path, {60, 120, 180}, 300, interval=60) == [0, 0, 120, 180, 240]


def test_a_kernel_without_io_accounting_hides_nothing(tmp_path):
    echo = Echo(Files(str(tmp_path)))
    assert [echo.cancel({"disk_write_bytes": time}, time)["disk_write_bytes"] for time in (0, 1)] == [0, 1]
