package dev.ferry.hiveql.session;

import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.hadoop.hive.ql.exec.Description;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.udf.UDFLike;
import org.apache.hadoop.hive.serde.serdeConstants;

/** The lines of SHOW FUNCTIONS and DESCRIBE FUNCTION, as Hive words them. */
final class FunctionListings {
  private FunctionListings() {}

  static List<String> show(Node statement, Functions functions) {
    Set<String> names = new TreeSet<>(FunctionRegistry.getFunctionNames());
    names.addAll(functions.stored());
    names.removeAll(serdeConstants.PrimitiveTypes);
    if (statement.size() > 0) {
      names.removeIf(patternOf(statement).asMatchPredicate().negate());
    }
    return List.copyOf(names);
  }

  // Without LIKE it is a regular expression. Hive 4 has SQL's wildcards, and earlier lines a star.
  private static Pattern patternOf(Node statement) {
    String typed = unquoted(statement.last());
    try {
      if (statement.size() == 1) {
        return Pattern.compile(typed);
      }
      String pattern =
          Line.CURRENT == Line.V4_0
              ? UDFLike.likePatternToRegExp(typed.strip()).replace("\\Q|\\E", "|")
              : typed.strip().replace("*", ".*");
      return Pattern.compile(pattern, Pattern.CASE_INSENSITIVE);
    } catch (PatternSyntaxException e) {
      throw new Refusal(statement, "'" + typed + "' is no pattern: " + e.getDescription());
    }
  }

  private static String unquoted(Node name) {
    return name.text().replaceAll("^(['\"`])(.*)\\1$", "$2");
  }

  static List<String> describe(Node statement, Functions functions) throws SemanticException {
    String name = unquoted(statement.child(0));
    boolean extended = statement.size() > 1;
    FunctionInfo info = FunctionRegistry.getFunctionInfo(name);
    Class<?> type = info == null ? null : info.getFunctionClass();
    if (type == null) {
      return List.of("Function '" + name + "' does not exist.");
    }
    Description description = type.getAnnotation(Description.class);
    StringBuilder text = new StringBuilder();
    if (description == null) {
      text.append("There is no documentation for function '").append(name).append("'");
    } else {
      text.append(description.value().replace("_FUNC_", name));
      Set<String> synonyms = extended ? FunctionRegistry.getFunctionSynonyms(name) : Set.of();
      if (!synonyms.isEmpty()) {
        text.append("\nSynonyms: ").append(String.join(", ", synonyms));
      }
      if (extended && !description.extended().isEmpty()) {
        text.append('\n').append(description.extended().replace("_FUNC_", name));
      }
    }
    text.append('\n');
    if (extended) {
      boolean isTemporary = functions.isTemporary(name.toLowerCase(Locale.ROOT));
      text.append("Function class:").append(type.getName()).append("\nFunction type:");
      text.append(info.isBuiltIn() ? "BUILTIN" : isTemporary ? "TEMPORARY" : "PERSISTENT");
    }
    return text.toString().lines().toList();
  }
}
