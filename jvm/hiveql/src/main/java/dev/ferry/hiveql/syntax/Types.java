package dev.ferry.hiveql.syntax;

import org.apache.hadoop.hive.ql.parse.BaseSemanticAnalyzer;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/** Types as a statement writes them. It is a subclass only to reach Hive's own reading of them. */
public abstract class Types extends BaseSemanticAnalyzer {
  private Types() throws SemanticException {
    super(null);
  }

  public static TypeInfo of(Node type) {
    try {
      return TypeInfoUtils.getTypeInfoFromTypeString(getTypeStringFromAST(type.ast()));
    } catch (SemanticException | RuntimeException e) {
      throw Refusal.of(type, e);
    }
  }
}
