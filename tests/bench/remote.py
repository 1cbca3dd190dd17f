"""A function in another process: in a worker, warm or not, and behind an Arrow Flight server."""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np
import pyarrow as pa
from pyarrow import flight

import ferry
from records import FERRY, JARS, QUICK, Record, race

BATCH = 65536
ROWS = BATCH * (2 if QUICK else 64)


def open_plus(containment):
    properties = {"containment": containment}
    plus = ferry.Scalar("dev.ferry.bench.Functions#plus", JARS / "bench.jar", properties=properties)
    return plus.bind([pa.int64()] * 2).open()


class Server(flight.FlightServerBase):
    """Runs the same Java method through ferry, so that only the transport differs."""

    def do_exchange(self, context, descriptor, reader, writer):
        writer.begin(pa.schema({"sum": pa.int64()}))
        with open_plus("thread") as plus:
            for chunk in reader:
                writer.write_batch(pa.record_batch({"sum": plus(*chunk.data.columns)}))


def serve_flight():
    server = Server("grpc://127.0.0.1:0")
    print(server.port, flush=True)
    sys.stdin.read()
    os._exit(0)


def race_flight():
    random = np.random.default_rng(1)
    table = pa.table({name: random.integers(1 << 40, size=ROWS) for name in "ab"})
    batches = table.to_batches(BATCH)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, __file__, "flight"], **pipes) as server:
        client = flight.connect(f"grpc://127.0.0.1:{int(server.stdout.readline())}")
        writer, reader = client.do_exchange(flight.FlightDescriptor.for_command(b"plus"))
        writer.begin(table.schema)

        def remotely(batch):
            writer.write_batch(batch)
            return reader.read_chunk().data.column(0)

        with open_plus("process") as plus:
            contenders = {
                "ferry, process": lambda: [plus(*batch.columns)[-1] for batch in batches],
                "Arrow Flight": lambda: [remotely(batch)[-1] for batch in batches],
            }
            race("flight", 0, ROWS, contenders, 15, warm_up=10)
        writer.close()


def print_first_result():
    column = pa.array([1])
    start = time.perf_counter()
    assert open_plus("thread")(column, column)[0].as_py() == 2
    print(time.perf_counter() - start)


def race_first_results(socket):
    contenders = {
        "thread": {},
        "its own worker": {"FERRY_CONTAINMENT": "process", "FERRY_WORKER": "off"},
        "warm `ferry worker`": {"FERRY_CONTAINMENT": "process", "FERRY_WORKER": socket},
    }
    command = [sys.executable, __file__, "first"]
    with subprocess.Popen([FERRY, "worker", "--socket", socket], stderr=subprocess.PIPE) as server:
        server.stderr.readline()
        for name, variables in contenders.items():
            runs = range(1 if QUICK else 6)
            times = [subprocess.check_output(command, env=os.environ | variables) for _ in runs]
            Record("first result", 0, name, "ms", [1000 * float(t) for t in times[-5:]]).print()
        server.terminate()


if __name__ == "__main__":
    if "flight" in sys.argv:
        serve_flight()
    elif "first" in sys.argv:
        print_first_result()
    else:
        race_flight()
        with tempfile.TemporaryDirectory() as folder:
            race_first_results(f"{folder}/socket")
