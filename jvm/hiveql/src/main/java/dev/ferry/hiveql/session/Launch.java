package dev.ferry.hiveql.session;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The command line: the flags that were given, --hivevar and --hiveconf. */
record Launch(
    Map<String, String> flags, Map<String, String> variables, Map<String, String> settings) {
  /** After its word, the order has a kind, a key and a value for each. */
  static Launch read(List<String> order) {
    Launch launch = new Launch(new HashMap<>(), new LinkedHashMap<>(), new LinkedHashMap<>());
    Map<String, Map<String, String>> kinds =
        Map.of("flag", launch.flags, "variable", launch.variables, "setting", launch.settings);
    for (int i = 1; i < order.size(); i += 3) {
      if (order.get(i + 2) != null) {
        kinds.get(order.get(i)).put(order.get(i + 1), order.get(i + 2));
      }
    }
    return launch;
  }
}
