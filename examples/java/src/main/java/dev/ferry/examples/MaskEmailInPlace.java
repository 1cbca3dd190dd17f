package dev.ferry.examples;

import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Name;
import dev.ferry.api.SkipNulls;
import dev.ferry.api.TextView;
import dev.ferry.api.TextWriter;

/** As {@link MaskEmail}, on the engine's own bytes, so that it makes no garbage. */
@Name("mask_email_in_place")
@Description("Hides all but the first character of an email address's name, making no garbage.")
@Deterministic
@SkipNulls
public class MaskEmailInPlace {
  public void evaluate(TextView email, TextWriter out) {
    int at = email.indexOf((byte) '@');
    if (at <= 0) {
      out.append(email);
      return;
    }
    int kept = 1;
    // In UTF-8, a byte of the form 10xxxxxx continues a character.
    while ((email.byteAt(kept) & 0xC0) == 0x80) {
      kept++;
    }
    out.append(email, 0, kept)
        .repeat((byte) '*', email.codePointCount(kept, at))
        .append(email, at, email.length());
  }
}
