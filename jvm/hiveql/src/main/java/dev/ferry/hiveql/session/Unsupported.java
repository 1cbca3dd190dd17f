package dev.ferry.hiveql.session;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names a statement that Hive's parser took, and that nothing here runs. */
final class Unsupported {
  /** The keywords that a statement begins with. */
  private static final Pattern OPENING =
      Pattern.compile(
          "(?:(?:SHOW|CREATE|DROP|ALTER|START|SET|LOCK|UNLOCK|ABORT|KILL|REPL|DESC|DESCRIBE)\\s+"
              + "(?:(?:TEMPORARY|MATERIALIZED|RESOURCE|SCHEDULED|CURRENT)\\s+)?)?\\w+");

  private static final Pattern OF_TRANSACTIONS =
      Pattern.compile("UPDATE|DELETE|MERGE|COMMIT|ROLLBACK|.*(AUTOCOMMIT|COMPACTIONS)");

  private Unsupported() {}

  static Refusal refusal(Node statement, String text) {
    Matcher opening = OPENING.matcher(text.toUpperCase(Locale.ROOT));
    String name = opening.find() ? opening.group().replaceAll("\\s+", " ") : statement.kind();
    return new Refusal(
        ("ferry hive does not support " + name)
            + (OF_TRANSACTIONS.matcher(name).matches() ? ", as it has no transactions" : ""));
  }
}
