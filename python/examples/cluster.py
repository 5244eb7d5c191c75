"""The training set of training_set.py, spread over a Dask cluster. Each task writes a file of its own.

`python cluster.py COUNT FOLDER ADDRESS` uses the scheduler at that address, whose workers must all see the folder.
Without an address it starts two workers on this machine. Running it again computes only what is missing.
"""

import sys
from pathlib import Path

import training_set
from distributed import Client

SAMPLES_PER_FILE = 500


def write_part(numbers: range, folder: Path) -> Path:
    path = folder / f"bars-{numbers.start:07}-{numbers.stop:07}.h5"
    # A file gets its name only when it is whole, and an unfinished one resumes by itself.
    if not path.exists():
        training_set.write(numbers, str(path))
    return path


def main(count: int, folder: Path, address: str | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    size = min(SAMPLES_PER_FILE, (count + 1) // 2)
    parts = [range(count)[start : start + size] for start in range(0, count, size)]
    client = Client(address) if address else Client(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with client:
        client.upload_file(training_set.__file__)
        for path in client.gather(client.map(write_part, parts, folder=folder)):
            print(path.name)


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]).absolute(), sys.argv[3] if len(sys.argv) > 3 else None)
