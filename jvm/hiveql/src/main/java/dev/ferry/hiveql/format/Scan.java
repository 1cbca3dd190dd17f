package dev.ferry.hiveql.format;

import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** Files that Hive's classes read. The first {@code stored} of the columns are in the files. */
record Scan(List<TypeInfo> types, int stored, List<Piece> pieces, Set<String> warned) {}
