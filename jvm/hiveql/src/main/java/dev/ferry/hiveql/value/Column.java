package dev.ferry.hiveql.value;

import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** A name, in lower case, and Hive's type. */
public record Column(String name, TypeInfo type) {}
