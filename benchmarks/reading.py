"""Loading against a bare pandas.read_csv, and the memory of the largest studies."""

import gzip
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import kscreen as ks

from harness import peak_megabytes, print_header, print_machine, print_row, timed

LARGEST = [
    (850_000, 200, "columns"),
    (850_000, 200, "rows"),
    (20_000, 5_000, "columns"),
    (20_000, 5_000, "rows"),
]


def write_study(folder, n_features, n_samples, samples_in="columns"):
    random = np.random.default_rng(0)
    samples = [f"S{n}" for n in range(n_samples)]
    features = [f"cg{n:08}" for n in range(n_features)]
    pd.Series(np.resize(["a", "b"], n_samples), samples, name="Class").to_csv(folder / "labels.csv")
    rows, columns = (features, samples) if samples_in == "columns" else (samples, features)
    plain = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    with (folder / "matrix.csv").open("wb") as file:
        file.write(",".join(["id", *columns]).encode() + b"\n")
        for names in np.array_split(rows, 1 + n_features * n_samples // 2**23):
            values = random.random((len(columns), len(names))).round(6)
            pyarrow.csv.write_csv(pa.table([names, *values], ["id", *columns]), file, plain)
    return folder / "matrix.csv", folder / "labels.csv"


def against_pandas(title, matrix, labels, repeats):
    pairs = [
        (
            timed(lambda: pd.read_csv(matrix, index_col=0), 1)[0],
            timed(lambda: ks.load(matrix, labels), 1)[0],
        )
        for _ in range(repeats)
    ]
    theirs, ours = map(median, zip(*pairs, strict=True))
    print_row(title, f"{theirs:.3f}", f"{ours:.3f}", f"{ours / theirs:.2f}")


def load_and_screen(matrix, labels):
    loading, data = timed(lambda: ks.load(matrix, labels), 1)
    screening, _ = timed(lambda: ks.screen(data, "a"), 1)
    peak, size = peak_megabytes(), data.matrix.nbytes / 1e6
    print(f"{loading:.1f} | {screening:.1f} | {size:,.0f} | {peak:,.0f} | {peak / size:.2f}")


def main(folder):
    print_machine()
    print_header("File", "read_csv, s", "ks.load with labels, s", "Ratio")
    data = ks.example("ALL1")
    data.samples.to_csv(labels := folder / "all_labels.csv")
    for copies in (1, 10):
        pd.concat(
            [data.values.T.add_suffix(f"_{n}" * bool(n), axis=0) for n in range(copies)]
        ).to_csv(folder / "all.csv")
        against_pandas(f"ALL x {copies}", folder / "all.csv", labels, 31 // copies + 4)
    against_pandas("20,000 x 80, six decimals", *write_study(folder, 20_000, 80), 15)
    against_pandas("The same, samples in rows", *write_study(folder, 20_000, 80, "rows"), 5)

    print_header("Features x samples", "Load, s", "Screen, s", "Matrix, MB", "Peak, MB", "Ratio")
    ks.screen(data, "T")  # compiles
    for n_features, n_samples, samples_in in LARGEST:
        files = write_study(folder, n_features, n_samples, samples_in)
        # Through a shell, or the child would inherit this process's peak.
        command = ["sh", "-c", '"$@"; true', "sh", sys.executable, __file__, *files]
        measured = subprocess.run(command, capture_output=True, text=True, check=True)
        print_row(
            f"{n_features:,} x {n_samples:,}, in {samples_in}",
            measured.stdout.strip() or measured.stderr,
        )

    print_header("An endless archive of", "Refused after, s")
    for title, line in (
        ("rows", b"g,1,2,3,4,5,6,7,8\n"),
        ("one line", b"0"),
        ("empty lines", b"\n"),
    ):
        member = gzip.compress(line * (2**26 // len(line)))
        (folder / "endless.gz").write_bytes(gzip.compress(b"id,a,b,c,d,e,f,g,h\n") + member * 1000)
        started = time.perf_counter()
        try:
            ks.load(folder / "endless.gz")
        except ks.KscreenError:
            print_row(title, f"{time.perf_counter() - started:.1f}")


if __name__ == "__main__":
    if sys.argv[1:]:
        load_and_screen(*sys.argv[1:])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
