package dev.ferry.hiveql.session;

import dev.ferry.hiveql.session.Outcome.CommandFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipFile;
import org.apache.hadoop.hive.conf.HiveConf;

/** The session's jars, files and archives: ADD, DELETE and LIST. */
final class Resources implements AutoCloseable {
  private static final Pattern LOCATION = Pattern.compile("'([^']*)'|\"([^\"]*)\"|(\\S+)");
  private static final Pattern SCHEME = Pattern.compile("(?i)maven:.*|[a-z][a-z0-9+]*:/.*");

  enum Kind {
    JAR,
    FILE,
    ARCHIVE
  }

  /** {@code location} is as it was typed, and {@code name} as a function sees it. */
  record Resource(Kind kind, String location, Path path, String name) {}

  private record Request(Kind kind, List<String> locations) {}

  private final Command command;
  private final HiveConf conf;
  private final Set<Resource> added = new LinkedHashSet<>();
  private final UserClasses classes = new UserClasses();

  Resources(Command command, HiveConf conf) {
    this.command = command;
    this.conf = conf;
  }

  private static Request read(String verb, String rest) {
    String[] parts = rest.split("\\s+", 2);
    String kind = parts[0].toUpperCase(Locale.ROOT).replaceFirst("S$", "");
    if (!kind.matches("JAR|FILE|ARCHIVE")) {
      throw new CommandFailure(verb + " takes JAR, FILE or ARCHIVE, not '" + parts[0] + "'");
    }
    List<String> locations = new ArrayList<>();
    for (Matcher each = LOCATION.matcher(parts.length > 1 ? parts[1] : ""); each.find(); ) {
      locations.add(each.group(each.group(1) != null ? 1 : each.group(2) != null ? 2 : 3));
    }
    return new Request(Kind.valueOf(kind), locations);
  }

  /** Takes what follows ADD, and gives the names of what it added. */
  List<String> add(String rest) {
    Request request = read("ADD", rest);
    if (request.locations.isEmpty()) {
      throw new CommandFailure("ADD " + request.kind + " needs a path");
    }
    List<Resource> found = new ArrayList<>();
    request.locations.forEach(location -> found.addAll(find(request.kind, location)));
    add(found);
    return found.stream().map(Resource::name).toList();
  }

  void add(List<Resource> resources) {
    for (Resource each : resources) {
      if (each.kind != Kind.JAR) {
        added.removeIf(old -> old.kind != Kind.JAR && old.name.equals(each.name));
      }
      added.add(each);
    }
    classes.forget();
  }

  /** What a location stands for, fetched and checked. */
  List<Resource> find(Kind kind, String location) {
    int mark = kind == Kind.JAR ? -1 : location.lastIndexOf('#');
    boolean isUri = SCHEME.matcher(location).matches();
    boolean isRenamed =
        mark >= 0 && location.indexOf('=', mark) < 0 && (isUri || !Files.exists(Path.of(location)));
    String place = isRenamed ? location.substring(0, mark) : location;
    List<Resource> found = new ArrayList<>();
    for (String file : isUri ? fetched(place) : List.of(place)) {
      Path path = Path.of(file).toAbsolutePath().normalize();
      check(kind, path, file);
      String name = isRenamed ? location.substring(mark + 1) : String.valueOf(path.getFileName());
      if (name.contains("/") || List.of("", ".", "..").contains(name)) {
        throw new CommandFailure("'" + name + "' cannot be the name of " + path);
      }
      found.add(new Resource(kind, location, path, name));
    }
    return found;
  }

  private List<String> fetched(String uri) {
    if (uri.regionMatches(true, 0, "file:", 0, "file:".length())) {
      return List.of(uri.replaceFirst("(?i)^file:(//(localhost)?)?", ""));
    }
    return command.fetch(uri);
  }

  private static void check(Kind kind, Path path, String typed) {
    if (!Files.isReadable(path)) {
      throw new CommandFailure(
          typed + (Files.exists(path) ? " cannot be read" : " does not exist"));
    }
    if (kind == Kind.JAR && !Files.isDirectory(path)) {
      try {
        new ZipFile(path.toFile()).close();
      } catch (IOException e) {
        throw new CommandFailure(typed + " is not a jar: " + e.getMessage());
      }
    }
  }

  private List<Resource> named(Request request) {
    return added.stream()
        .filter(each -> each.kind == request.kind)
        .filter(
            each ->
                request.locations.isEmpty()
                    || request.locations.contains(each.location)
                    || request.locations.contains(each.path.toString()))
        .toList();
  }

  void delete(String rest) {
    named(read("DELETE", rest)).forEach(added::remove);
    classes.forget();
  }

  List<String> list(String rest) {
    return named(read("LIST", rest)).stream().map(each -> each.path.toString()).toList();
  }

  List<Resource> jars() {
    return named(new Request(Kind.JAR, List.of()));
  }

  List<String> classNames() {
    return classes.names();
  }

  /**
   * Makes the loader that sees all that was added this thread's and the session's, and gives it.
   */
  ClassLoader enter() {
    ClassLoader loader = classes.loaderFor(added);
    conf.setClassLoader(loader);
    Thread.currentThread().setContextClassLoader(loader);
    return loader;
  }

  @Override
  public void close() {
    classes.close();
  }
}
