package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.GuessResult;
import dev.millrace.records.Compressions;
import dev.millrace.records.text.Newline;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.text.TextInput;
import dev.millrace.records.xlsx.Spreadsheets;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Guesses the options {@code decoders} and {@code parser} of an input from a sample of its files. */
public final class Guess {
    public static final Setting<String> PARSER =
            Setting.mapping("parser", "The [parser](parsers.md). `millrace guess` can fill it in.");

    /** The guess plugin that adds decimals, dates and nested types to Embulk's six. An output that stores them asks for it. */
    public static final String EXACT_TYPES = "exact_types";

    private static final String ALL_STRINGS = "csv_all_strings";

    private static final String BUILT_IN =
            "gzip|bzip2|zstd|json|csv|charset|newline|" + ALL_STRINGS + "|" + EXACT_TYPES;

    private Guess() {}

    /** Guesses the options that the input's config leaves open. */
    public static GuessResult of(Settings input, List<Sample.File> files, long budget, List<String> guessers)
            throws IOException {
        List<String> notes = new ArrayList<>();
        DecoderGuess decoders = new DecoderGuess(input, new Sample(files, Compressions.decoders(input), budget), notes);
        Map<String, Object> found = new LinkedHashMap<>();
        List<String> plugins =
                guessers.stream().filter(name -> !name.matches(BUILT_IN)).toList();
        do {
            decoders.detect();
        } while (askPlugins(input, plugins, decoders, found));
        if (!found.containsKey(PARSER.key())) {
            found.put(PARSER.key(), parser(input.section(PARSER), decoders.sample(), guessers, notes));
        }
        Map<String, Object> options = decoders.options();
        options.putAll(found);
        return new GuessResult(options, notes);
    }

    /** Asks the plugins until one finds the parser or a decoder. Returns whether there is a new sample to guess from. */
    private static boolean askPlugins(
            Settings input, List<String> plugins, DecoderGuess decoders, Map<String, Object> found) throws IOException {
        for (String name : plugins) {
            Map<String, ?> guess = input.ofType(name)
                    .create(Guesser.class)
                    .guess(input.node().plain(), decoders.sample().head().bytes());
            found.putAll(guess);
            Object entries = found.remove(Compressions.DECODERS.key());
            boolean hasNewSample = entries != null && decoders.addAll(entries);
            if (found.containsKey(PARSER.key())) {
                return false;
            }
            if (hasNewSample) {
                return true;
            }
        }
        return false;
    }

    static Map<String, Object> parser(Settings seed, Sample sample, List<String> guessers, List<String> notes)
            throws IOException {
        Map<String, Object> parser = new LinkedHashMap<>();
        Optional<String> type = seed.find(Settings.TYPE);
        Sample.Head head = sample.head();
        if (type.map("xlsx"::equals).orElseGet(() -> Spreadsheets.isSpreadsheet(head.bytes()))) {
            return new XlsxGuess(seed, sample, guessers.contains(EXACT_TYPES), notes)
                    .guess(guessers.contains(ALL_STRINGS));
        }
        Optional<Map<String, Object>> typed = TypedFileGuess.of(seed, sample, head.bytes(), notes);
        if (typed.isPresent()) {
            return typed.get();
        }
        if (type.filter(name -> !name.matches("csv|json|jsonl")).isPresent()) {
            return parser;
        }
        Charset charset = seed.isSet(TextInput.CHARSET) ? seed.get(TextInput.CHARSET) : CharsetGuess.of(sample, notes);
        String text = new String(
                TextInput.open(new ByteArrayInputStream(head.bytes()), charset).readAllBytes(), UTF_8);
        if (text.startsWith("PK\3\4") || text.chars().filter(each -> each == 0).count() > text.length() / 20 + 2) {
            throw new IOException(head.name()
                    + " is not CSV or JSON text, nor another known format; check its decoders, or exclude it");
        }
        parser.put("charset", CharsetGuess.name(charset));
        parser.put("newline", newline(text).name());
        parser.put("type", type.orElse(JsonGuess.looksLikeJson(text) ? "json" : "csv"));
        if (parser.get("type").equals("csv")) {
            parser.putAll(new CsvGuess(seed, sample, charset, text, guessers.contains(EXACT_TYPES), notes)
                    .guess(guessers.contains(ALL_STRINGS)));
        } else if (parser.get("type").equals("jsonl")) {
            parser.put(
                    TextColumn.COLUMNS.key(),
                    seed.isSet(TextColumn.COLUMNS)
                            ? List.of()
                            : JsonGuess.columns(seed, sample, charset, guessers.contains(EXACT_TYPES), notes));
        } else {
            if (text.stripLeading().startsWith("[")) {
                parser.put("flatten_json_array", true);
            }
            if (!seed.isSet(TextColumn.COLUMNS) && !seed.node().members().containsKey("root")) {
                notes.add(
                        "Each JSON object is loaded whole, as one column named record. For a typed column for each member,"
                                + " write parser: {type: jsonl} under in: in the seed, and guess again");
            }
        }
        return parser;
    }

    private static Newline newline(String text) {
        long feeds = text.chars().filter(each -> each == '\n').count();
        long returns = text.chars().filter(each -> each == '\r').count();
        return feeds == 0 && returns > 0 ? Newline.CR : returns * 2 > feeds ? Newline.CRLF : Newline.LF;
    }
}
