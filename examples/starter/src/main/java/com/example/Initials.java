package com.example;

import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.SkipNulls;

/** A scalar function: a public class with an {@code evaluate} method. */
@Description("The first letter of each word.")
@Deterministic
@SkipNulls
public class Initials {
  public String evaluate(String name) {
    StringBuilder initials = new StringBuilder();
    for (String word : name.split(" ")) {
      if (!word.isEmpty()) {
        initials.appendCodePoint(Character.toUpperCase(word.codePointAt(0)));
      }
    }
    return initials.toString();
  }
}
