package dev.ferry.examples;

import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Emitter;
import dev.ferry.api.Name;
import dev.ferry.api.SkipNulls;

/** A table function. A record's components are its columns. */
@Name("words")
@Description("A row for each word of a text, with its position from 1.")
@Deterministic
@SkipNulls
public class Words {
  public record Word(int pos, String word) {}

  public void evaluate(String text, Emitter<Word> rows) {
    int position = 0;
    for (String word : text.split(" ", -1)) {
      if (!word.isEmpty()) {
        rows.emit(new Word(++position, word));
      }
    }
  }
}
