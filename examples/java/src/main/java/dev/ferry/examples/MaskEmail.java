package dev.ferry.examples;

import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Name;
import dev.ferry.api.SkipNulls;

/** Turns {@code ada@example.com} into {@code a**@example.com}. */
@Name("mask_email")
@Description("Hides all but the first character of an email address's name.")
@Deterministic
@SkipNulls
public class MaskEmail {
  public String evaluate(String email) {
    int at = email.indexOf('@');
    if (at <= 0) {
      return email;
    }
    int kept = email.offsetByCodePoints(0, 1);
    return email.substring(0, kept)
        + "*".repeat(email.codePointCount(kept, at))
        + email.substring(at);
  }
}
