package dev.ferry.api;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a table function. It is needed only where the method returns a collection or an array,
 * which is otherwise one LIST value, or to name the column.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface Table {
  /** The name of the only column, where the rows are not records. */
  String column() default "value";
}
