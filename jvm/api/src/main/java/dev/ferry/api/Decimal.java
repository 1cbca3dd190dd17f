package dev.ferry.api;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The SQL type of every {@link java.math.BigDecimal} in a result, parameter or record component. On
 * an aggregate it goes on {@code finish}. A declared result type takes its place.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.PARAMETER, ElementType.RECORD_COMPONENT})
public @interface Decimal {
  /** Digits in all, from 1 to 76. */
  int precision();

  /** Digits after the point. */
  int scale();
}
