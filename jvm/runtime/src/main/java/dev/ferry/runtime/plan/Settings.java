package dev.ferry.runtime.plan;

import dev.ferry.runtime.bridge.Request;
import dev.ferry.runtime.convert.Conversions;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/**
 * A function's properties. C has checked them.
 *
 * @param properties all of them as given, with keys in lower case
 * @param rounding null unless the property is set
 * @param maxStateBytes zero unless the property is set
 */
public record Settings(
    Map<String, String> properties,
    boolean timed,
    boolean skipsErrors,
    RoundingMode rounding,
    long maxStateBytes) {
  public static Settings read(Request request) {
    Map<String, String> properties = new LinkedHashMap<>();
    for (int left = request.count(); left > 0; left--) {
      properties.put(request.text().toLowerCase(Locale.ROOT), request.text());
    }
    return new Settings(
        Collections.unmodifiableMap(properties),
        request.flag(),
        request.flag(),
        Arrays.asList(null, RoundingMode.HALF_UP, RoundingMode.HALF_EVEN).get(request.count()),
        request.number());
  }

  /** Whether {@code ferry check} or {@code ferry bench} asks for this other way to run a class. */
  public boolean isTrial(String way) {
    return way.equals(properties.get("ferry.trial"));
  }

  /** Conversions that round as the property says, or else as the convention does. */
  public Conversions conversions(RoundingMode usual) {
    return new Conversions(rounding != null ? rounding : usual);
  }
}
