package dev.millrace.api.load;

import java.util.List;
import java.util.Map;

/**
 * What {@code millrace guess} found out about an input.
 *
 * @param options the options to add to the input, such as {@code decoders} and {@code parser}
 * @param notes what the user should know about them, such as a second possible reading
 */
public record GuessResult(Map<String, Object> options, List<String> notes) {}
