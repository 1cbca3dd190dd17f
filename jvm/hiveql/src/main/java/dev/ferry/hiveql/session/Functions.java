package dev.ferry.hiveql.session;

import dev.ferry.hiveql.session.Outcome.CommandFailure;
import dev.ferry.hiveql.session.Resources.Kind;
import dev.ferry.hiveql.session.Resources.Resource;
import dev.ferry.runtime.load.Names;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.exec.Registry;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.session.SessionState;

/** The session's registry. It loads a function of the catalog when a statement first names it. */
final class Functions extends Registry {
  private static final String DEFAULT_DATABASE = "default.";

  /** What Hive puts before a name when it looks for a window function. */
  private static final String WINDOW_PREFIX = "@_";

  private final Command command;
  private final SessionState state;
  private final Resources resources;

  /** The class of each function that is registered. A stored one has its database in its name. */
  private final Map<String, String> classNames = new HashMap<>();

  private ClassLoader loader;

  /** Null until the statement asks. */
  private Set<String> stored;

  private Functions(Command command, SessionState state, Resources resources) {
    super(false);
    this.command = command;
    this.state = state;
    this.resources = resources;
  }

  static Functions install(Command command, SessionState state, Resources resources) {
    Functions functions = new Functions(command, state, resources);
    try {
      Field field = SessionState.class.getDeclaredField("registry");
      field.setAccessible(true);
      field.set(state, functions);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Hive's session has no registry that ferry knows", e);
    }
    return functions;
  }

  void beginStatement() {
    stored = null;
    followResources();
  }

  /** Loads every class again if resources have changed, so that it sees those added after it. */
  void followResources() {
    ClassLoader before = loader;
    loader = resources.enter();
    if (loader != before) {
      classNames.forEach(
          (name, className) -> {
            // One whose jar was deleted keeps the class that it has.
            if (loader.getResource(className.replace('.', '/') + ".class") != null) {
              registerFunction(name, classNamed(className));
            }
          });
    }
  }

  /** With its database. */
  String qualified(String name) {
    return name.contains(".") ? name : state.getCurrentDatabase() + "." + name;
  }

  /** Takes a qualified name. */
  static String inCatalog(String name) {
    return name.startsWith(DEFAULT_DATABASE) ? name.substring(DEFAULT_DATABASE.length()) : name;
  }

  /** The qualified names of the catalog's functions. */
  Set<String> stored() {
    if (stored == null) {
      stored = new TreeSet<>();
      for (String name : command.storedFunctions()) {
        stored.add(name.contains(".") ? name : DEFAULT_DATABASE + name);
      }
    }
    return stored;
  }

  boolean isTemporary(String name) {
    return !name.contains(".") && getCurrentFunctionNames().contains(name);
  }

  boolean isBuiltIn(String name) {
    return !name.contains(".")
        && !isTemporary(name)
        && FunctionRegistry.getFunctionNames().contains(name);
  }

  @Override
  public FunctionInfo getFunctionInfo(String asked) throws SemanticException {
    FunctionInfo found = super.getFunctionInfo(asked);
    if (found != null || !command.canAsk()) {
      return found;
    }
    String name = asked.toLowerCase(Locale.ROOT).replace(WINDOW_PREFIX, "");
    String whole = qualified(name);
    if (classNames.containsKey(whole) || !stored().contains(whole) || isBuiltIn(name)) {
      return null;
    }
    loadStored(whole);
    return super.getFunctionInfo(asked);
  }

  private void loadStored(String name) {
    List<String> parts = command.extract(inCatalog(name));
    List<Resource> own = new ArrayList<>();
    for (int i = 1; i < parts.size(); i += 3) {
      Kind kind = Kind.valueOf(parts.get(i).toUpperCase(Locale.ROOT));
      own.add(new Resource(kind, parts.get(i + 2), Path.of(parts.get(i + 2)), parts.get(i + 1)));
    }
    define(name, parts.get(0), own);
  }

  /** Registers a class, having added the resources that it comes with. */
  void define(String name, String className, List<Resource> own) {
    if (!own.isEmpty()) {
      resources.add(own);
      followResources();
    }
    Class<?> type = classNamed(className);
    FunctionInfo made;
    try {
      made = registerFunction(name, type);
    } catch (RuntimeException e) {
      throw new CommandFailure("cannot make an object of " + className + ": " + rootOf(e));
    }
    if (made == null) {
      throw notHives(className);
    }
    classNames.put(name, className);
  }

  void drop(String name) throws HiveException {
    unregisterFunction(name);
    unregisterFunction(WINDOW_PREFIX + name);
    classNames.remove(name);
  }

  /** For RELOAD FUNCTION. */
  void forgetStored() throws HiveException {
    for (String name : List.copyOf(classNames.keySet())) {
      if (name.contains(".")) {
        drop(name);
      }
    }
  }

  private Class<?> classNamed(String className) {
    if (className.contains("#")) {
      throw notHives(className);
    }
    try {
      return Class.forName(className, true, loader);
    } catch (ClassNotFoundException e) {
      throw new CommandFailure(
          resources.jars().isEmpty()
              ? "there is no class " + className + ", and no jar was added"
              : "there is no class " + className + " in the jars" + hintFor(className));
    } catch (LinkageError e) {
      throw new CommandFailure(
          "cannot load %s: %s. Add the jars that it needs, or choose its --hive-version"
              .formatted(className, rootOf(e)));
    }
  }

  private String hintFor(String className) {
    return Names.hint(className, resources.classNames());
  }

  private static CommandFailure notHives(String className) {
    return new CommandFailure(
        className + " is no UDF, UDAF or UDTF of Hive's; `ferry sql` runs the other kinds");
  }

  private static Throwable rootOf(Throwable thrown) {
    return thrown.getCause() == null ? thrown : rootOf(thrown.getCause());
  }
}
