package dev.ferry.hiveql.syntax;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.ParseDriver;
import org.apache.hadoop.hive.ql.parse.ParseException;
import org.objenesis.ObjenesisStd;

/** Calls Hive's parser, whose entry differs by line. */
final class Parser {
  private static final Pattern POSITION = Pattern.compile("line (\\d+):-?\\d+ ");

  private Parser() {}

  static Node parse(String statement, HiveConf conf) {
    try {
      ASTNode tree =
          Line.CURRENT == Line.V4_0
              ? parseWith(conf, statement)
              : new ParseDriver().parse(statement, contextOf(conf));
      while (tree.getToken() == null) {
        tree = (ASTNode) tree.getChild(0);
      }
      return new Node(tree);
    } catch (InvocationTargetException e) {
      throw refusal(e.getCause());
    } catch (ParseException | RuntimeException e) {
      throw refusal(e);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Hive's parser has no entry that ferry knows", e);
    }
  }

  // The parser reads its settings from a Context, whose constructor wants scratch folders.
  private static Context contextOf(HiveConf conf) throws ReflectiveOperationException {
    Context context = new ObjenesisStd(false).newInstance(Context.class);
    Field field = Context.class.getDeclaredField("conf");
    field.setAccessible(true);
    field.set(context, conf);
    return context;
  }

  private static ASTNode parseWith(HiveConf conf, String statement)
      throws ReflectiveOperationException {
    Object result =
        ParseDriver.class
            .getMethod("parse", String.class, Configuration.class)
            .invoke(new ParseDriver(), statement, conf);
    return (ASTNode) result.getClass().getMethod("getTree").invoke(result);
  }

  private static Refusal refusal(Throwable cause) {
    String message = cause instanceof ParseException ? cause.getMessage() : cause.toString();
    Matcher position = POSITION.matcher(message);
    int line = position.find() ? Integer.parseInt(position.group(1)) : 0;
    return new Refusal(line, "ParseException " + position.replaceAll(""), cause);
  }
}
