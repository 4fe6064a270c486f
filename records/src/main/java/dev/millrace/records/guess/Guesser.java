package dev.millrace.records.guess;

import java.io.IOException;
import java.util.Map;

/** A plugin that guesses an input's options, as {@code guess -g NAME} asks for. */
public interface Guesser {
    /** Gives options to add, such as a {@code parser}; none if it does not know the format. */
    Map<String, ?> guess(Map<String, ?> input, byte[] sample) throws IOException;
}
