package dev.ferry.hiveql.warehouse;

import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.value.Column;
import java.util.List;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/** A column as it is declared. The comment may be null. */
public record Field(String name, String type, String comment) {
  /** Hive's comment on a column that has none, and that only its SerDe knows. */
  public static final String INFERRED = "from deserializer";

  public TypeInfo typeInfo() {
    return TypeInfoUtils.getTypeInfoFromTypeString(type);
  }

  public Column column() {
    return new Column(name, typeInfo());
  }

  public static List<Field> membersOf(TypeInfo struct) {
    return membersOf(Carriers.writable(struct));
  }

  public static List<Field> membersOf(ObjectInspector struct) {
    return ((StructObjectInspector) struct)
        .getAllStructFieldRefs().stream()
            .map(
                each ->
                    new Field(
                        each.getFieldName(),
                        each.getFieldObjectInspector().getTypeName(),
                        each.getFieldComment()))
            .toList();
  }

  public static List<String> names(List<Field> fields) {
    return fields.stream().map(Field::name).toList();
  }

  public static List<Column> columns(List<Field> fields) {
    return fields.stream().map(Field::column).toList();
  }
}
