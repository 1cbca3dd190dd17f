package dev.ferry.hiveql.syntax;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.hive.ql.parse.HiveParser;

/** The names and numbers of this line's tokens. The parser's own table of names has gaps closed. */
final class Tokens {
  private static final Map<String, Integer> NUMBERS = new HashMap<>();
  private static final Map<Integer, String> NAMES = new HashMap<>();

  static {
    for (Field field : HiveParser.class.getFields()) {
      if (field.getDeclaringClass() == HiveParser.class && field.getType() == int.class) {
        try {
          NUMBERS.put(field.getName(), field.getInt(null));
        } catch (IllegalAccessException e) {
          throw new LinkageError(field.toString(), e);
        }
      }
    }
    NUMBERS.forEach((name, number) -> NAMES.put(number, name));
  }

  private Tokens() {}

  static int number(String name) {
    return NUMBERS.get(name);
  }

  static String name(int number) {
    return NAMES.getOrDefault(number, "");
  }
}
