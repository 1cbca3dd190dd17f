package dev.ferry.hiveql.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ferry.hiveql.session.Outcome.CommandFailure;
import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.syntax.Refusal;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.conf.VariableSubstitution;
import org.apache.hadoop.hive.ql.processors.CommandProcessorResponse;
import org.apache.hadoop.hive.ql.processors.SetProcessor;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Settings and variables: SET, RESET and ${name}. */
final class Variables {
  private static final Pattern HIVES_KEY =
      Pattern.compile("(?s)(?:hiveconf:)?(hive\\.[^=\\s]+)\\s*=(.*)");

  private final SessionState state;
  private final Map<String, String> fromCommandLine;

  Variables(SessionState state, Launch launch) {
    this.state = state;
    fromCommandLine = launch.settings();
    state.getHiveVariables().putAll(launch.variables());
    fromCommandLine.forEach(state.getConf()::set);
    state.setIsSilent(
        launch.flags().containsKey("silent")
            || state.getConf().getBoolean("hive.session.silent", false));
  }

  String substituted(String text) {
    if (!text.contains("${")) {
      return text;
    }
    try {
      return new VariableSubstitution(state::getHiveVariables).substitute(state.getConf(), text);
    } catch (IllegalStateException e) {
      throw new Refusal("a variable's value names itself, or variables nest too deeply");
    }
  }

  /** Takes what follows SET, and gives the lines to print. */
  List<String> set(String rest, Consumer<String> warn) {
    Matcher assigned = HIVES_KEY.matcher(rest);
    if (!assigned.matches() || HiveConf.getConfVars(assigned.group(1)) != null) {
      return runHives(rest);
    }
    // Hive would fail, but scripts outlive releases, and tune what ferry does not have.
    warn.accept("warning: this line of Hive has no setting " + assigned.group(1));
    String value = substituted(assigned.group(2).strip());
    state.getConf().set(assigned.group(1), value);
    state.getOverriddenConfigurations().put(assigned.group(1), value);
    return List.of();
  }

  private List<String> runHives(String rest) {
    if (rest.startsWith("metaconf:")) {
      throw new Refusal("ferry hive does not support metaconf: settings, as it has no metastore");
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    String fault = null;
    try {
      redirect("out", out);
      redirect("err", err);
      // Hive 4 throws where earlier lines answer with a code.
      Object response =
          SetProcessor.class.getMethod("run", String.class).invoke(new SetProcessor(), rest);
      if (Line.CURRENT != Line.V4_0
          && response instanceof CommandProcessorResponse answer
          && answer.getResponseCode() != 0) {
        fault = answer.getErrorMessage() != null ? answer.getErrorMessage() : "";
      }
    } catch (InvocationTargetException e) {
      fault = Objects.toString(e.getCause().getMessage(), "");
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Hive's SET has no entry that ferry knows", e);
    }
    if (fault != null) {
      throw new CommandFailure((out.toString(UTF_8) + err.toString(UTF_8) + fault).strip());
    }
    return out.toString(UTF_8).lines().toList();
  }

  // The type of the streams differs by line.
  private void redirect(String stream, OutputStream to) throws ReflectiveOperationException {
    Field field = SessionState.class.getField(stream);
    field.set(state, field.getType().getConstructor(OutputStream.class).newInstance(to));
  }

  /** Hive's own would set up authorization, which needs a metastore. */
  void reset(String rest) {
    List<String> keys = new ArrayList<>(List.of(rest.split("\\s+", -1)));
    boolean toDefaults = keys.remove("-d");
    Map<String, String> overridden = state.getOverriddenConfigurations();
    HiveConf original = new HiveConf();
    if (!toDefaults) {
      fromCommandLine.forEach(original::set);
    }
    for (String key : rest.isEmpty() ? List.copyOf(overridden.keySet()) : keys) {
      // As in Hive, a key of the user's own has nothing to go back to, and stays.
      if (original.get(key) != null) {
        state.getConf().set(key, original.get(key));
      }
      overridden.remove(key);
    }
  }
}
