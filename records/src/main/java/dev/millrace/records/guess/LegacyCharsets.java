package dev.millrace.records.guess;

import static java.util.Comparator.comparingDouble;

import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadValue;
import java.nio.charset.Charset;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Chooses among the charsets that came before Unicode, by decoding some words with each and weighing the results with
 * {@link TextCost}. Detectors that count letter sequences of prose fail on the few names and places that a table has.
 */
final class LegacyCharsets {
    /** A decoding wins if it is this many bits cheaper than every other, which makes it about 16 times as likely. */
    private static final double MARGIN = 4;

    /** A decoding that costs more than this for each byte is no text in any language known here. */
    private static final double MAX_BITS_PER_BYTE = 12;

    private static final int MAX_OFFERED = 5;
    private static final int SHOWN_WORDS = 6;

    /** A charset, with its languages and a cost in bits for how rarely files are saved in it. */
    private record Candidate(String name, double rarity, List<Language> languages) {
        Decoding read(Collection<byte[]> words) {
            Charset charset = Charset.forName(name);
            List<String> decoded =
                    words.stream().map(word -> new String(word, charset)).toList();
            return new Decoding(name, decoded, rarity + TextCost.of(String.join(" ", decoded), languages));
        }
    }

    private record Decoding(String charset, List<String> words, double cost) {}

    /** If two candidates have the same cost and give the same text, the earlier one is chosen. */
    private static final List<Candidate> CANDIDATES = List.of(
            new Candidate("windows-1252", 0, Language.WESTERN),
            new Candidate("ISO-8859-15", 7, Language.WESTERN),
            new Candidate("IBM850", 7, Language.WESTERN),
            new Candidate("x-MacRoman", 9, Language.WESTERN),
            new Candidate("windows-1250", 4, Language.CENTRAL),
            new Candidate("ISO-8859-2", 5, Language.CENTRAL),
            new Candidate("windows-1254", 5, Language.TURKISH),
            new Candidate("windows-1257", 7, Language.BALTIC),
            new Candidate("windows-1251", 2, Language.CYRILLIC),
            new Candidate("KOI8-R", 6, Language.CYRILLIC),
            new Candidate("KOI8-U", 8, Language.CYRILLIC),
            new Candidate("IBM866", 6, Language.CYRILLIC),
            new Candidate("ISO-8859-5", 9, Language.CYRILLIC),
            new Candidate("windows-1253", 6, Language.GREEK),
            new Candidate("ISO-8859-7", 7, Language.GREEK),
            new Candidate("windows-1255", 5, Language.HEBREW),
            new Candidate("windows-1256", 6, Language.ARABIC),
            new Candidate("ISO-8859-6", 10, Language.ARABIC),
            new Candidate("x-windows-874", 7, Language.THAI),
            new Candidate("MS932", 2, Language.JAPANESE),
            new Candidate("EUC-JP", 5, Language.JAPANESE),
            new Candidate("EUC-KR", 2, Language.KOREAN),
            new Candidate("x-windows-949", 2, Language.KOREAN),
            new Candidate("GB18030", 2, Language.SIMPLIFIED_CHINESE),
            new Candidate("Big5", 4, Language.TRADITIONAL_CHINESE),
            new Candidate("x-windows-950", 4, Language.TRADITIONAL_CHINESE));

    private LegacyCharsets() {}

    /**
     * Returns the charset in which some words read clearly best.
     *
     * @param location where the first of the words is, for the message
     * @throws BadDataException if there is none; its message offers the likeliest, each with a sample
     */
    static Charset choose(Collection<byte[]> words, String location) throws BadDataException {
        Set<List<String>> seen = new HashSet<>();
        List<Decoding> decodings = CANDIDATES.stream()
                .filter(candidate -> Charset.isSupported(candidate.name()))
                .map(candidate -> candidate.read(words))
                .sorted(comparingDouble(Decoding::cost))
                .filter(decoding -> seen.add(decoding.words()))
                .toList();
        Decoding best = decodings.get(0);
        boolean isText = best.cost()
                <= MAX_BITS_PER_BYTE
                        * words.stream().mapToInt(word -> word.length + 1).sum();
        if (isText && decodings.stream().skip(1).allMatch(other -> other.cost() >= best.cost() + MARGIN)) {
            return Charset.forName(best.charset());
        }
        List<Decoding> offered = decodings.stream()
                .filter(decoding -> !isText || decoding.cost() < best.cost() + 3 * MARGIN)
                .limit(MAX_OFFERED)
                .toList();
        throw new BadDataException(location + " is not UTF-8, and its letters do not tell which charset it is."
                + " Write the line whose sample reads right under in: parser: in the seed, and guess again:"
                + samples(offered));
    }

    /** Returns a line for each decoding, showing words on which the candidates disagree. */
    private static String samples(List<Decoding> decodings) {
        List<String> best = decodings.get(0).words();
        List<Integer> shown = decodings.stream()
                .skip(1)
                .flatMap(rival -> IntStream.range(0, best.size())
                        .filter(i -> !rival.words().get(i).equals(best.get(i)))
                        .limit(3)
                        .boxed())
                .distinct()
                .limit(SHOWN_WORDS)
                .sorted()
                .toList();
        return decodings.stream()
                .map(decoding -> "\n  charset: " + decoding.charset() + "  # "
                        + BadValue.quote(
                                shown.stream().map(decoding.words()::get).collect(Collectors.joining(" "))))
                .collect(Collectors.joining());
    }
}
