"""Run Java functions over Arrow data at close to native speed."""

from typing import Unpack, cast

from . import _native
from ._aggregate import Aggregate
from ._bound import (
    Accumulator,
    BoundAggregate,
    BoundScalar,
    BoundTable,
    ScalarInstance,
    TableInstance,
)
from ._duckdb import attach, connect
from ._engines import offer_engines
from ._errors import BadValueError, Error, JavaError, MismatchError, NotFoundError
from ._files import API_JAR, EXAMPLES_JAR, EXTENSION
from ._function import Function, Info, Options, Signature
from ._hudi import read_hudi
from ._jdk import offer_jdk
from ._locations import Jars, fetch
from ._rows import Scalar, TableFunction

__version__ = _native.version
offer_jdk()
offer_engines()

__all__ = [
    "API_JAR",
    "EXAMPLES_JAR",
    "EXTENSION",
    "Accumulator",
    "Aggregate",
    "BadValueError",
    "BoundAggregate",
    "BoundScalar",
    "BoundTable",
    "Error",
    "Function",
    "Info",
    "JavaError",
    "MismatchError",
    "NotFoundError",
    "Options",
    "Scalar",
    "ScalarInstance",
    "Signature",
    "TableFunction",
    "TableInstance",
    "attach",
    "connect",
    "fetch",
    "load",
    "read_hudi",
]


def load(
    class_name: str, jars: Jars = (), **options: Unpack[Options]
) -> Scalar | Aggregate | TableFunction:
    """Loads a class as the kind of function that it says it is."""
    function = Function(class_name, jars, **options)
    families = {"scalar": Scalar, "aggregate": Aggregate, "table": TableFunction}
    function.__class__ = families[function.info.kind]
    return cast(Scalar | Aggregate | TableFunction, function)
