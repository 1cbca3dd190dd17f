package dev.ferry.hiveql.hudi;

import dev.ferry.hiveql.syntax.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Spells Spark's {@code CREATE TABLE ... USING HUDI} as Hive's parser takes it. Its clauses come in
 * any order, the names of its properties need no quotes, and its partitions need no types.
 */
public final class UsingClause {
  private static final Pattern START = Pattern.compile("(?is)\\s*CREATE\\b.*\\bUSING\\b.*");
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|`[^`]*`|[\\w.-]+|\\S");

  private final String text;
  private final List<MatchResult> tokens;
  private final Map<String, String> clauses = new HashMap<>();
  private final List<String> properties =
      new ArrayList<>(List.of(pair(Definition.PROVIDER, "hudi")));
  private int at;

  private UsingClause(String text) {
    this.text = text;
    tokens = TOKEN.matcher(text).results().toList();
  }

  /** Any other statement comes back as it is. A query after AS stays on its lines. */
  public static String rewrite(String statement) {
    return START.matcher(statement).matches() ? new UsingClause(statement).rewrite() : statement;
  }

  private String word(int index) {
    return index < tokens.size() ? tokens.get(index).group().toUpperCase(Locale.ROOT) : "";
  }

  private int startOf(int index) {
    return index < tokens.size() ? tokens.get(index).start() : text.length();
  }

  private String rewrite() {
    while (!List.of("", "AS", "USING").contains(word(at))) {
      at = word(at).equals("(") ? afterBrackets(at) : at + 1;
    }
    if (!word(at).equals("USING") || !word(at + 1).matches("(ORG\\.APACHE\\.)?HUDI")) {
      return text;
    }
    int using = startOf(at);
    for (at += 2; !List.of("", "AS").contains(word(at)); ) {
      takeClause();
    }
    if (clauses.containsKey("LOCATION")) {
      properties.add(pair("EXTERNAL", "TRUE"));
    }
    String made =
        "%s %s STORED AS INPUTFORMAT '%s' OUTPUTFORMAT '%s' %s TBLPROPERTIES (%s) "
            .formatted(
                clauses.getOrDefault("COMMENT", ""),
                clauses.getOrDefault("PARTITIONED", ""),
                Definition.REAL_TIME_INPUT,
                Definition.OUTPUT,
                clauses.getOrDefault("LOCATION", ""),
                String.join(", ", properties));
    long lost = lines(text.substring(using, startOf(at))) - lines(made);
    return text.substring(0, using) + made + "\n".repeat((int) lost) + text.substring(startOf(at));
  }

  private static long lines(String part) {
    return part.chars().filter(each -> each == '\n').count();
  }

  private int afterBrackets(int opening) {
    if (!word(opening).equals("(")) {
      throw refusal(opening, "expected ( after " + word(opening - 1));
    }
    int index = opening;
    for (int depth = 0; index == opening || depth > 0; index++) {
      if (index == tokens.size()) {
        throw refusal(opening, "a bracket is not closed");
      }
      depth += word(index).equals("(") ? 1 : word(index).equals(")") ? -1 : 0;
    }
    return index;
  }

  private void takeClause() {
    int first = at;
    String name = word(first);
    switch (name) {
      case "COMMENT", "LOCATION" -> at += 2;
      case "OPTIONS", "TBLPROPERTIES" -> {
        at = afterBrackets(first + 1);
        takeProperties(first + 2, at - 1);
      }
      case "PARTITIONED" -> at = afterBrackets(first + 2);
      default -> throw refusal(first, "ferry hive does not support " + name + " after USING HUDI");
    }
    String clause = text.substring(startOf(first), startOf(at));
    if (name.equals("PARTITIONED") && List.of(",", ")").contains(word(first + 4))) {
      String names = clause.substring(clause.indexOf('(')).replaceAll("[\\s`()'\\\\]", "");
      properties.add(pair(Definition.PARTITION, names.toLowerCase(Locale.ROOT)));
      clause = "";
    }
    if (clauses.put(name, clause) != null) {
      throw refusal(first, name + " is there twice");
    }
  }

  /** Each is a name, perhaps an equals sign, and a value. */
  private void takeProperties(int from, int to) {
    for (int index = from; index < to; ) {
      int value = index + (word(index + 1).equals("=") ? 2 : 1);
      if (value >= to || (value + 1 < to && !word(value + 1).equals(","))) {
        throw refusal(index, "expected NAME = 'VALUE' at " + tokens.get(index).group());
      }
      properties.add(literal(index) + "=" + literal(value));
      index = value + 2;
    }
  }

  private String literal(int index) {
    String token = tokens.get(index).group();
    return token.startsWith("'") || token.startsWith("\"")
        ? token
        : "'" + token.replaceAll("[`'\\\\]", "") + "'";
  }

  private static String pair(String name, String value) {
    return "'" + name + "'='" + value + "'";
  }

  private Refusal refusal(int index, String message) {
    return new Refusal(1 + (int) lines(text.substring(0, startOf(index))), message, null);
  }
}
