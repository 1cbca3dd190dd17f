package dev.ferry.hiveql.format;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A type that DESCRIBE gives. {@code kind} is LIST, MAP, STRUCT or the whole of a plain type. */
record DuckType(String kind, List<String> names, List<DuckType> parts) {
  private static final Pattern NAME = Pattern.compile("\"((?:[^\"]|\"\")*+)\" |([^ ]+) ");
  private static final Pattern PLAIN = Pattern.compile("[^,()\\[]+(\\([^)]*\\))?");

  static DuckType parse(String text) {
    return new Reader(text).type();
  }

  private static final class Reader {
    private final String text;
    private int at;

    Reader(String text) {
      this.text = text;
    }

    private boolean take(String expected) {
      boolean found = text.startsWith(expected, at);
      at += found ? expected.length() : 0;
      return found;
    }

    private Matcher take(Pattern pattern) {
      Matcher found = pattern.matcher(text).region(at, text.length());
      if (!found.lookingAt()) {
        throw new IllegalArgumentException("cannot read the type " + text);
      }
      at = found.end();
      return found;
    }

    DuckType type() {
      DuckType type =
          take("STRUCT(")
              ? members("STRUCT")
              : take("MAP(")
                  ? members("MAP")
                  : new DuckType(take(PLAIN).group(), List.of(), List.of());
      while (take("[]")) {
        type = new DuckType("LIST", List.of(), List.of(type));
      }
      return type;
    }

    private DuckType members(String kind) {
      List<String> names = new ArrayList<>();
      List<DuckType> parts = new ArrayList<>();
      do {
        if (kind.equals("STRUCT")) {
          Matcher name = take(NAME);
          names.add(name.group(1) != null ? name.group(1).replace("\"\"", "\"") : name.group(2));
        }
        parts.add(type());
      } while (take(", "));
      take(")");
      return new DuckType(kind, names, parts);
    }
  }
}
