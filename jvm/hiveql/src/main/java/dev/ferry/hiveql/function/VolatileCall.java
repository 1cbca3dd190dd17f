package dev.ferry.hiveql.function;

import org.apache.hadoop.hive.ql.udf.UDFType;

/** hive_volatile, which runs once for every row. */
@UDFType(deterministic = false)
public final class VolatileCall extends ValueCall {}
