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
    int kept = 0;
    int characters = 0;
    for (int i = 0; i < at; i++) {
      // In UTF-8, a byte of the form 10xxxxxx continues a character.
      characters += (email.byteAt(i) & 0xC0) == 0x80 ? 0 : 1;
      kept += characters == 1 ? 1 : 0;
    }
    out.append(email, 0, kept)
        .repeat((byte) '*', Math.max(characters - 1, 0))
        .append(email, Math.max(at, 0), email.length());
  }
}
