package dev.ferry.bench;

import dev.ferry.api.Emitter;
import dev.ferry.examples.Words;

/** Splitting text into words: the method alone, on strings that are ready. */
public final class Splits extends Technique implements Emitter<Words.Word> {
  private final Words words = new Words();
  private String[] texts;
  private boolean publishing;
  private int written;
  public long consumed;

  @Override
  public void reset() {
    texts = allTexts();
  }

  @Override
  public void run(int first, int end) {
    for (int row = first; row < end; row++) {
      words.evaluate(texts[row], this);
    }
  }

  @Override
  public void emit(Words.Word word) {
    consumed += word.pos() + word.word().length();
    if (publishing) {
      UNSAFE.putInt(null, out + 4L * written, word.pos());
      putText(written++, word.word());
    }
  }

  @Override
  public void publish() {
    publishing = true;
    written = 0;
    run(0, rows);
    publishing = false;
  }
}
