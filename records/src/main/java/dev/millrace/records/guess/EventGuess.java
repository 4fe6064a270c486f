package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Settings;
import dev.millrace.api.load.GuessResult;
import dev.millrace.records.files.Decoders;
import dev.millrace.records.regex.Preset;
import dev.millrace.records.regex.RegexParser;
import dev.millrace.records.text.Newline;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Guesses the parser for the bodies of some events. */
public final class EventGuess {
    private static final String NAME = "events";

    private EventGuess() {}

    /** The settings are used only to look up parsers in their registry. */
    public static GuessResult of(Settings empty, List<String> bodies) throws IOException {
        Optional<Preset> webLog = Preset.of(bodies);
        Map<String, Object> parser = new LinkedHashMap<>();
        List<String> notes = new ArrayList<>();
        if (webLog.isPresent()) {
            parser.put(Settings.TYPE.key(), "regex");
            parser.put(RegexParser.PATTERN.key(), webLog.get().toString());
        } else {
            List<String> json = bodies.stream().filter(JsonGuess::looksLikeJson).toList();
            boolean isJson = json.size() * 2 > bodies.size();
            byte[] text = String.join("\n", isJson ? json : bodies).getBytes(UTF_8);
            Sample.File file = new Sample.File(NAME, () -> new ByteArrayInputStream(text));
            Sample sample = new Sample(List.of(file), Decoders.NONE, Long.MAX_VALUE);
            Settings seed = empty.ofType(isJson ? "jsonl" : "csv").withDefaults(Map.of("charset", "UTF-8"));
            parser.putAll(Guess.parser(seed, sample, List.of(Guess.EXACT_TYPES), notes));
            parser.keySet().removeAll(List.of("charset", "newline"));
            if (!isJson) {
                parser.put("newline", Newline.LF.name());
            }
        }
        return new GuessResult(Map.of(Guess.PARSER.key(), parser), notes);
    }
}
