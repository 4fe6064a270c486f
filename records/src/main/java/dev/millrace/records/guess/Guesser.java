package dev.millrace.records.guess;

import java.io.IOException;
import java.util.Map;

/** A plugin that guesses an input's options, as {@code guess -g NAME} asks for. */
public interface Guesser {
    /** Returns options to add, such as a {@code parser}, or an empty map if the format is not recognised. If it gives {@code decoders} and no parser, the guessing starts again on the sample as they decode it. */
    Map<String, ?> guess(Map<String, ?> input, byte[] sample) throws IOException;
}
