"""A local Spark with Hudi's bundle: the judge of ferry's Hudi tables, and its peer in speed."""

import os
import sys

from engine_jars import fetched
from record_engines import installation

BUNDLE = "maven:org.apache.hudi:hudi-spark3.5-bundle_2.12:1.1.1?transitive=false"


def spark_session(ferry, folder, **settings):
    """Installs Spark and the bundle if need be. `settings` are Spark's own."""
    home = installation("spark-3.5")
    [bundle] = fetched(ferry, BUNDLE)
    # Before any other Spark that is on the path.
    sys.path[:0] = [str(home.parent), *map(str, home.glob("python/lib/py4j*.zip"))]
    os.environ |= {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }
    from pyspark.sql import SparkSession

    hudi = {
        "spark.driver.extraClassPath": str(bundle),
        "spark.driver.host": "127.0.0.1",
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
        "spark.kryo.registrator": "org.apache.spark.HoodieSparkKryoRegistrar",
        "spark.sql.extensions": "org.apache.spark.sql.hudi.HoodieSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.hudi.catalog.HoodieCatalog",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": os.cpu_count(),
        "spark.sql.warehouse.dir": str(folder / "spark-warehouse"),
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.log.level": "ERROR",
    }
    return SparkSession.builder.master("local[*]").config(map=hudi | settings).getOrCreate()
