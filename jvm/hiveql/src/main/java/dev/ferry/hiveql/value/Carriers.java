package dev.ferry.hiveql.value;

import dev.ferry.hiveql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters.Converter;
import org.apache.hadoop.hive.serde2.typeinfo.ListTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.MapTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.hive.serde2.typeinfo.UnionTypeInfo;

/**
 * The types in which DuckDB holds Hive's values. Its own would lose nanoseconds and NULL map keys.
 *
 * <ul>
 *   <li>char is VARCHAR without the padding, and void is an INTEGER that is NULL.
 *   <li>Both timestamps and interval_day_time are STRUCT(seconds BIGINT, nanos INTEGER). Hive 2.3
 *       counts a timestamp's seconds to its instant, and later lines to its reading in UTC.
 *   <li>interval_year_month is an INTEGER of months.
 *   <li>map is STRUCT(k, v)[], struct is STRUCT(f0, f1...) and uniontype STRUCT(tag, f0, f1...).
 * </ul>
 */
public final class Carriers {
  private static final TypeInfo SECONDS =
      struct(
          List.of("seconds", "nanos"),
          List.of(TypeInfoFactory.longTypeInfo, TypeInfoFactory.intTypeInfo));

  private Carriers() {}

  /** The carrier as DuckDB spells it. */
  public static String sqlType(TypeInfo type) {
    return spell(carrier(type));
  }

  /** What a function returns, or is given, for a value of this type. */
  public static ObjectInspector inspector(TypeInfo type) {
    return writable(carrier(type));
  }

  /** Hive's standard inspector over Writables. */
  public static ObjectInspector writable(TypeInfo type) {
    return TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(type);
  }

  /**
   * Turns what {@code source} reads into what {@link #inspector} does. It is for one thread, and a
   * result lasts only as long as the value that it came from.
   */
  public static UnaryOperator<Object> packer(ObjectInspector source) {
    return Packers.of(source, false);
  }

  /**
   * The same, for a type that was promised before {@code source} was known. If it {@code copies},
   * its results share nothing with the values.
   */
  public static UnaryOperator<Object> packer(
      ObjectInspector source, TypeInfo type, boolean copies) {
    if (carrier(TypeInfoUtils.getTypeInfoFromObjectInspector(source)).equals(carrier(type))) {
      return Packers.of(source, copies);
    }
    Converter converter = ObjectInspectorConverters.getConverter(source, writable(type));
    UnaryOperator<Object> packer = Packers.of(writable(type), copies);
    return value -> packer.apply(converter.convert(value));
  }

  /** Turns what {@link #inspector} reads into what {@link #writable} does. */
  public static UnaryOperator<Object> unpacker(TypeInfo type) {
    return Unpackers.of(type);
  }

  /** A struct with the fields f0, f1 and so on. */
  public static StructTypeInfo row(List<TypeInfo> members) {
    return struct(IntStream.range(0, members.size()).mapToObj(i -> "f" + i).toList(), members);
  }

  private static StructTypeInfo struct(List<String> names, List<TypeInfo> members) {
    return (StructTypeInfo)
        TypeInfoFactory.getStructTypeInfo(new ArrayList<>(names), new ArrayList<>(members));
  }

  /** The types of a list's element, a map's key and value, or the members. */
  public static List<TypeInfo> partsOf(TypeInfo type) {
    return switch (type.getCategory()) {
      case PRIMITIVE -> List.of();
      case LIST -> List.of(((ListTypeInfo) type).getListElementTypeInfo());
      case MAP ->
          List.of(
              ((MapTypeInfo) type).getMapKeyTypeInfo(), ((MapTypeInfo) type).getMapValueTypeInfo());
      case STRUCT -> fields(type, "getAllStructFieldTypeInfos", TypeInfo.class);
      case UNION -> ((UnionTypeInfo) type).getAllUnionObjectTypeInfos();
    };
  }

  public static List<String> namesOf(TypeInfo struct) {
    return fields(struct, "getAllStructFieldNames", String.class);
  }

  // Hive 4 changed the type that these methods return.
  private static <T> List<T> fields(TypeInfo struct, String method, Class<T> element) {
    try {
      List<?> found = (List<?>) StructTypeInfo.class.getMethod(method).invoke(struct);
      return found.stream().map(element::cast).toList();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(method, e);
    }
  }

  /** The name of a PrimitiveCategory, or else of a Category. */
  public static String kindOf(TypeInfo type) {
    return type instanceof PrimitiveTypeInfo leaf
        ? leaf.getPrimitiveCategory().name()
        : type.getCategory().name();
  }

  static TypeInfo carrier(TypeInfo type) {
    List<TypeInfo> parts = partsOf(type).stream().map(Carriers::carrier).toList();
    return switch (kindOf(type)) {
      case "LIST" -> TypeInfoFactory.getListTypeInfo(parts.get(0));
      case "MAP" -> TypeInfoFactory.getListTypeInfo(struct(List.of("k", "v"), parts));
      // DuckDB has no struct without fields.
      case "STRUCT" -> row(parts.isEmpty() ? List.of(TypeInfoFactory.intTypeInfo) : parts);
      case "UNION" -> tagged(row(parts));
      case "CHAR", "VARCHAR" -> TypeInfoFactory.stringTypeInfo;
      case "VOID", "INTERVAL_YEAR_MONTH" -> TypeInfoFactory.intTypeInfo;
      case "TIMESTAMP", "TIMESTAMPLOCALTZ", "INTERVAL_DAY_TIME" -> SECONDS;
      case "UNKNOWN" -> throw new Refusal("a value has no type that Hive knows");
      default -> type;
    };
  }

  private static TypeInfo tagged(StructTypeInfo members) {
    List<String> names = new ArrayList<>(namesOf(members));
    List<TypeInfo> types = new ArrayList<>(partsOf(members));
    names.add(0, "tag");
    types.add(0, TypeInfoFactory.byteTypeInfo);
    return struct(names, types);
  }

  private static String spell(TypeInfo carrier) {
    List<TypeInfo> parts = partsOf(carrier);
    return switch (kindOf(carrier)) {
      case "LIST" -> spell(parts.get(0)) + "[]";
      case "STRUCT" -> {
        List<String> names = namesOf(carrier);
        yield IntStream.range(0, parts.size())
            .mapToObj(i -> '"' + names.get(i) + "\" " + spell(parts.get(i)))
            .collect(Collectors.joining(", ", "STRUCT(", ")"));
      }
      case "STRING" -> "VARCHAR";
      case "BINARY" -> "BLOB";
      default -> carrier.getTypeName();
    };
  }
}
