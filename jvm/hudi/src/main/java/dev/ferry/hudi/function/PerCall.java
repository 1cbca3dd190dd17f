package dev.ferry.hudi.function;

import dev.ferry.api.Call;
import dev.ferry.api.SqlType;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/**
 * One value for each bound call, which all its instances share. A call is known by its list of
 * argument types, which is the same object in each of its set-ups and lasts as long as it does.
 */
final class PerCall<T> {
  private final Map<WeakReference<List<SqlType>>, T> values = new HashMap<>();

  synchronized T get(Call call, Callable<T> make) throws Exception {
    values.keySet().removeIf(key -> key.refersTo(null));
    for (Map.Entry<WeakReference<List<SqlType>>, T> entry : values.entrySet()) {
      if (entry.getKey().refersTo(call.argumentTypes())) {
        return entry.getValue();
      }
    }
    T made = make.call();
    values.put(new WeakReference<>(call.argumentTypes()), made);
    return made;
  }
}
