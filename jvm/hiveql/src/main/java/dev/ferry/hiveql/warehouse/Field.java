package dev.ferry.hiveql.warehouse;

import dev.ferry.hiveql.value.Column;
import java.util.List;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/** A column as it is declared. The comment may be null. */
public record Field(String name, String type, String comment) {
  public TypeInfo typeInfo() {
    return TypeInfoUtils.getTypeInfoFromTypeString(type);
  }

  public Column column() {
    return new Column(name, typeInfo());
  }

  public static List<String> names(List<Field> fields) {
    return fields.stream().map(Field::name).toList();
  }

  public static List<Column> columns(List<Field> fields) {
    return fields.stream().map(Field::column).toList();
  }
}
