package dev.ferry.testing.hive;

import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.udf.UDFType;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/** Subclasses of UDF. */
public final class Simple {
  private Simple() {}

  public static class Tagged extends UDF {
    public String evaluate(int value) {
      return "int";
    }

    public String evaluate(LongWritable value) {
      return "long";
    }

    public String evaluate(String left, Text right) {
      return "strings";
    }

    public String evaluate(List<String> items) {
      return "list of " + items;
    }
  }

  public static class Join extends UDF {
    private final Text joined = new Text();

    public Text evaluate(Text... parts) {
      joined.set(Arrays.toString(parts));
      return joined;
    }
  }

  public static class Half extends UDF {
    public double evaluate(double value) {
      return value / 2;
    }
  }

  public static class Point {
    int x;
    List<String> tags = List.of("a");
  }

  public static class MakePoint extends UDF {
    public Point evaluate(IntWritable x) {
      Point point = new Point();
      point.x = x.get();
      return point;
    }
  }

  /** As written for Doris, with a type that Hive does not know. */
  public static class NextDay extends UDF {
    public LocalDate evaluate(LocalDate day) {
      return day.plusDays(1);
    }
  }

  @UDFType(stateful = true)
  public static class RowNumber extends UDF {
    private long rows;

    public long evaluate() {
      return ++rows;
    }
  }

  public static class Logs extends UDF {
    public String evaluate(String text) throws ReflectiveOperationException {
      Object logger =
          Class.forName("org.slf4j.LoggerFactory")
              .getMethod("getLogger", String.class)
              .invoke(null, "test");
      Class.forName("org.slf4j.Logger").getMethod("error", String.class).invoke(logger, text);
      return text;
    }
  }
}
