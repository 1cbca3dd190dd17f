package dev.ferry.hudi.write;

import dev.ferry.api.SqlType;
import dev.ferry.hudi.table.Operation;
import dev.ferry.hudi.table.Setting;
import dev.ferry.hudi.table.Settings;
import dev.ferry.hudi.value.Member;
import dev.ferry.hudi.value.Schemas;
import dev.ferry.hudi.value.ToAvro;
import dev.ferry.runtime.error.Failure;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.hudi.common.model.HoodieRecord;

/** How the columns of a batch become a table's. The only change of schema is a new column. */
public final class Columns {
  private static final String ONLY_ADDS = "A write can add columns, and change none";

  private final Schema schema;
  private final List<UnaryOperator<Object>> converters = new ArrayList<>();

  /** For each of the batch's columns, its place in the table, or -1 if it is not stored. */
  private final int[] places;

  private final List<String> absent = new ArrayList<>();
  private final int deleteFlag;

  /**
   * @param stored null for a new table
   * @param batch a STRUCT
   * @param inferred the columns whose types were inferred from JSON
   */
  public Columns(Schema stored, SqlType batch, Settings settings, Collection<String> inferred) {
    List<String> names = batch.names();
    deleteFlag = names.stream().map(Columns::lower).toList().indexOf("_hoodie_is_deleted");
    if (deleteFlag >= 0 && !batch.child(deleteFlag).equals(SqlType.BOOLEAN)) {
      throw Failure.mismatch(
          "column _hoodie_is_deleted is " + batch.child(deleteFlag) + ", not BOOLEAN");
    }
    boolean onlyKeys = stored != null && settings.operation() == Operation.DELETE;
    schema = onlyKeys ? stored : widened(stored, batch, settings.get(Setting.NAME));
    places = new int[names.size()];
    List<String> naming = namingColumns(settings);
    List<Schema.Field> unfilled = new ArrayList<>(schema.getFields());
    for (int i = 0; i < places.length; i++) {
      Schema.Field field = Schemas.find(schema, names.get(i));
      if (field != null && !unfilled.remove(field)) {
        throw Failure.mismatch("column " + names.get(i) + " is there twice");
      }
      boolean isUsed = field != null && (!onlyKeys || naming.contains(lower(field.name())));
      places[i] = isUsed ? field.pos() : -1;
      converters.add(
          isUsed ? converter(batch.child(i), field, inferred.contains(names.get(i))) : null);
    }
    for (Schema.Field field : unfilled) {
      if (naming.contains(lower(field.name()))) {
        throw Failure.mismatch(
            "the input lacks the column " + field.name() + ", by which the table finds a row");
      }
      if (!isHidden(field.name()) && !field.name().equals(HoodieRecord.HOODIE_IS_DELETED_FIELD)) {
        absent.add(field.name());
      }
    }
    boolean mayDelete = onlyKeys || deleteFlag >= 0 || !settings.is(Setting.DELETE_FIELD, "");
    if (!mayDelete) {
      checkWhole();
    }
  }

  /** Whether a column is Hudi's own, or holds an aggregate's partial state. */
  public static boolean isHidden(String name) {
    return isHudis(name) || lower(name).startsWith("_ferry_state_");
  }

  private static boolean isHudis(String name) {
    return HoodieRecord.HOODIE_META_COLUMNS_WITH_OPERATION.contains(lower(name));
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  private static List<String> namingColumns(Settings settings) {
    List<String> paths = new ArrayList<>(settings.columns(Setting.KEY));
    if (!settings.hasGlobalKeys() || settings.operation() != Operation.DELETE) {
      paths.addAll(settings.columns(Setting.PARTITION));
    }
    return paths.stream().map(path -> lower(Member.columnOf(path))).toList();
  }

  private Schema widened(Schema stored, SqlType batch, String table) {
    List<String> names = new ArrayList<>();
    List<SqlType> types = new ArrayList<>();
    for (int i = 0; i < batch.names().size(); i++) {
      String name = batch.names().get(i);
      if (i != deleteFlag
          && !isHudis(name)
          && (stored == null || Schemas.find(stored, name) == null)) {
        names.add(name);
        types.add(batch.child(i));
      }
    }
    if (stored == null) {
      return Schemas.record(table, SqlType.struct(names, types));
    }
    List<Schema.Field> fields = new ArrayList<>(stored.getFields());
    for (int i = 0; i < names.size(); i++) {
      fields.add(Schemas.field(names.get(i), types.get(i), stored.getFullName(), names.get(i)));
    }
    return names.isEmpty() ? stored : Schemas.withFields(stored, fields);
  }

  private static UnaryOperator<Object> converter(
      SqlType from, Schema.Field to, boolean isInferred) {
    UnaryOperator<Object> converter = ToAvro.of(from, to.schema(), to.name(), isInferred);
    if (converter == null) {
      throw Failure.mismatch(
          "column %s is %s in the input, and %s in the table. %s"
              .formatted(to.name(), from, Schemas.toSql(to.schema(), to.name()), ONLY_ADDS));
    }
    return converter;
  }

  /** The table's schema once the batch is in it. */
  public Schema schema() {
    return schema;
  }

  /** Refuses a batch that lacks a column, as only one of deletes may. */
  void checkWhole() {
    if (!absent.isEmpty()) {
      throw Failure.mismatch(
          "the input lacks the table's column%s %s. %s"
              .formatted(absent.size() > 1 ? "s" : "", String.join(", ", absent), ONLY_ADDS));
    }
  }

  boolean isFlaggedDeleted(Object[] row) {
    return deleteFlag >= 0 && Boolean.TRUE.equals(row[deleteFlag]);
  }

  /** With {@code skipsNulls}, a NULL is no fault even where the table allows none. */
  public GenericData.Record record(Object[] row, boolean skipsNulls) {
    GenericData.Record record = new GenericData.Record(schema);
    for (int i = 0; i < places.length; i++) {
      if (places[i] >= 0 && (row[i] != null || !skipsNulls)) {
        record.put(places[i], converters.get(i).apply(row[i]));
      }
    }
    return record;
  }
}
