package dev.ferry.hiveql.table;

import dev.ferry.hiveql.format.FileFormat;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Storage;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/** ADD COLUMNS, REPLACE COLUMNS and CHANGE COLUMN. No file changes. */
final class ColumnChanges {
  private static final String CHECK = "hive.metastore.disallow.incompatible.col.type.changes";

  private ColumnChanges() {}

  static List<Field> apply(String kind, Node action, Storage storage, HiveConf conf) {
    List<Field> old = storage.columns();
    List<Field> columns = new ArrayList<>(kind.equals("REPLACECOLS") ? List.of() : old);
    boolean moves = positionIn(action) != null;
    if (kind.equals("RENAMECOL")) {
      change(columns, action);
    } else {
      columns.addAll(Clauses.fields(action.child(0)));
    }
    if (FileFormat.of(storage) == FileFormat.ORC && (moves || columns.size() < old.size())) {
      throw new Refusal("ORC's columns go by position, so none can be moved or dropped");
    }
    for (int i = 0; conf.getBoolean(CHECK, true) && i < Math.min(old.size(), columns.size()); i++) {
      if (!isCompatible(old.get(i), columns.get(i))) {
        throw new Refusal(
            "the column %s would have type %s where the files hold %s. SET %s=false allows that"
                .formatted(columns.get(i).name(), columns.get(i).type(), old.get(i).type(), CHECK));
      }
    }
    return columns;
  }

  private static Node positionIn(Node action) {
    return action.find("KW_FIRST", "TOK_ALTERTABLE_CHANGECOL_AFTER_POSITION");
  }

  private static boolean isCompatible(Field from, Field to) {
    return from.type().equals(to.type())
        || (from.typeInfo() instanceof PrimitiveTypeInfo one
            && to.typeInfo() instanceof PrimitiveTypeInfo other
            && (one.getPrimitiveCategory() == other.getPrimitiveCategory()
                || TypeInfoUtils.implicitConvertible(one, other)));
  }

  private static void change(List<Field> columns, Node action) {
    action.children().forEach(Clauses::refuseConstraint);
    int at = indexOf(columns, action.child(0));
    Field old = columns.remove(at);
    Field given = Clauses.field(action.child(1), action.child(2), action.find("StringLiteral"));
    Node position = positionIn(action);
    if (position != null) {
      at = position.size() == 0 ? 0 : indexOf(columns, position.child(0)) + 1;
    }
    columns.add(
        at, given.comment() != null ? given : new Field(given.name(), given.type(), old.comment()));
  }

  private static int indexOf(List<Field> columns, Node name) {
    int at = Field.names(columns).indexOf(name.name());
    if (at < 0) {
      throw new Refusal(name, "Invalid column reference " + name.name());
    }
    return at;
  }
}
