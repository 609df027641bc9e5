"""Keep a state file of the present format: `python -m tests.format.keep`.

Run it once for each new format. A file that a release has written is never made again.
"""

import gzip
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.daemons import PIPED, daemon, publishing, usual
from tests.servers import free_port
from vigild.daemon.database import VERSION

FOLDER = Path(__file__).parent
SETTINGS = PIPED + 'by = ["device"]\n'


def main():
    """A labelled fault, an archived stream, one in its warm-up, and alerts that no broker has taken."""
    with TemporaryDirectory() as name, daemon(Path(name), publishing(free_port()) + SETTINGS) as running:
        for device in "pump", "gone":
            running.warm_up(device=device)
        running.send(*(sample | {"device": "young"} for sample in usual(10)))
        running.upset(2, device="pump")
        running.warm_up(device="pump")
        running.json("label", "jam", "--incident", 1, "--note", "Clear it.", "--stream", "s/pump")
        running.json("retire", "s/gone")
        running.json("backup", backup := Path(name, "backup.db"))
        (FOLDER / f"{VERSION}.db.gz").write_bytes(gzip.compress(backup.read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
