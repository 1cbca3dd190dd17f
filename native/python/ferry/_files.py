"""The files that are installed with the module."""

from pathlib import Path

_HOME = Path(__file__).parent

API_JAR = _HOME / "share" / "ferry" / "ferry-api.jar"
EXAMPLES_JAR = _HOME / "share" / "ferry" / "examples.jar"
EXTENSION = _HOME / "lib" / "ferry.duckdb_extension"
