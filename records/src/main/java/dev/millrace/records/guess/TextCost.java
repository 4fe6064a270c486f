package dev.millrace.records.guess;

import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * How unlikely a text is in a language, in bits: each bit more is about half as likely. Text that was decoded with the
 * wrong charset costs more than the right text, because it has rare letters, symbols or capitals inside its words, and
 * mixed scripts. Only differences between the costs of readings of the same bytes mean anything.
 */
final class TextCost {
    private static final double ASCII_LETTER = 4.3;
    private static final double UNIT = 5;
    private static final double COMMON_SYMBOL = 8;
    private static final double RARE_SYMBOL = 17;
    private static final double NO_CHARACTER = 30;
    /** The penalty for a nearly impossible spelling, such as a symbol inside a word. */
    private static final double MISPLACED = 7;

    private static final double RARE = 4;
    private static final double SECOND_CAPITAL = 0.6;
    private static final double NO_ALTERNATION = 1.3;
    private static final double NO_VOWELS_KNOWN = 0.5;

    private static final String SYMBOLS = "\u00a0¥§©®™«»–—‘’“”„…•·№±²³µ½×¿¡ºª\u3000、。・，：；！？（）「」『』【】～－／〒※･｡｢｣،؟";
    private static final String UNITS = "€£°";
    private static final String INSIDE_WORDS = "\u00a0’–—\u3000、。・，：（）「」･";
    private static final String VOWELS = "aeiouyæøœıаеиоуыэюяієъαεηιουω";
    private static final String NEVER_FIRST = "ßðńňěęąůğьыςםןךףץةىｧｨｩｪｫｬｭｮｯｰﾝﾞﾟะัาำิีึืุู็่้๊๋์";
    private static final String ONLY_LAST = "ςםןךףץةى";
    private static final String VOICEABLE_KANA = "ｳｶｷｸｹｺｻｼｽｾｿﾀﾁﾂﾃﾄﾊﾋﾌﾍﾎ";

    /** Rare spellings that a wrong charset makes often, such as ñs for the Polish ńs. */
    private static final Pattern RARE_SPELLING = Pattern.compile(
            String.join(
                    "|",
                    "ñ(?![aeiouáéíóú])",
                    "ń[aeiou]",
                    "õ(?!e)",
                    "[ãø]\\b",
                    "[øæèð]u|[øæè][aeio]",
                    "[aouáú]è|\\bè\\w",
                    "ê[bdgkpz]",
                    "\\bý|\\Bþ",
                    "(?<!\\p{L})[\\p{L}&&[^\\p{ASCII}àèé]](?!\\p{L})",
                    "[aeiou]ů",
                    "[^bdfmnptv]ě",
                    "\\w[±¹]",
                    "\\B’\\p{IsGreek}"),
            Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS);

    /** The properties of one character that affect its cost. */
    private record Glyph(
            char lower, double cost, boolean letter, boolean latin, boolean capital, boolean small, boolean vowel) {
        boolean isSymbol() {
            return !letter && lower > Byte.MAX_VALUE;
        }

        boolean isIn(String characters) {
            return characters.indexOf(lower) >= 0;
        }
    }

    private final Language language;
    private final Map<Character, Glyph> glyphs = new HashMap<>();

    private TextCost(Language language) {
        this.language = language;
    }

    /** Returns the cost of a text in the language that suits it best. */
    static double of(String text, List<Language> languages) {
        double letters = languages.stream()
                .mapToDouble(language -> new TextCost(language).sum(text))
                .min()
                .orElseThrow();
        return letters + RARE * RARE_SPELLING.matcher(text).results().count();
    }

    private double sum(String text) {
        double bits = 0;
        Glyph earlier = describe(' ');
        Glyph before = earlier;
        for (int i = 0; i < text.length(); i++) {
            Glyph glyph = glyphs.computeIfAbsent(text.charAt(i), this::describe);
            bits += glyph.cost()
                    + (glyph.letter() && before.letter()
                            ? withinWord(earlier, before, glyph)
                            : atEdge(earlier, before, glyph));
            earlier = before;
            before = glyph;
        }
        return bits;
    }

    private static double withinWord(Glyph earlier, Glyph before, Glyph glyph) {
        boolean misplaced = before.latin() != glyph.latin()
                || (before.small() && glyph.capital())
                || (earlier.capital() && before.capital() && glyph.small())
                || before.isIn(ONLY_LAST)
                || (glyph.isIn("ﾞﾟ") && !before.isIn(VOICEABLE_KANA));
        double bits = (misplaced ? MISPLACED : 0) + (before.capital() && glyph.capital() ? SECOND_CAPITAL : 0);
        if (!glyph.capital() && !glyph.small()) {
            return bits + NO_VOWELS_KNOWN;
        }
        // Japanese or Chinese may stand right beside Latin letters, but another alphabet hardly ever does.
        bits += before.latin() != glyph.latin() ? RARE : 0;
        return bits + (before.vowel() == glyph.vowel() ? NO_ALTERNATION : 0);
    }

    private static double atEdge(Glyph earlier, Glyph before, Glyph glyph) {
        boolean splitsWord = earlier.letter() && before.isSymbol() && !before.isIn(INSIDE_WORDS);
        return glyph.letter() && (splitsWord || glyph.isIn(NEVER_FIRST)) ? MISPLACED : 0;
    }

    private Glyph describe(char character) {
        char lower = character == 'İ' ? character : Character.toLowerCase(character);
        boolean letter = Character.isLetter(character) || Character.getType(character) == Character.NON_SPACING_MARK;
        letter &= SYMBOLS.indexOf(character) < 0;
        char bare = Normalizer.normalize(String.valueOf(Character.toLowerCase(character)), Normalizer.Form.NFD)
                .charAt(0);
        return new Glyph(
                lower,
                cost(lower, letter),
                letter,
                Character.UnicodeScript.of(character) == Character.UnicodeScript.LATIN,
                letter && Character.isUpperCase(character),
                letter && Character.isLowerCase(character),
                VOWELS.indexOf(bare) >= 0 && lower != 'й');
    }

    private double cost(char lower, boolean letter) {
        if (lower <= Byte.MAX_VALUE) {
            return letter ? ASCII_LETTER : lower >= '@' ? COMMON_SYMBOL : 0;
        }
        if (UNITS.indexOf(lower) >= 0) {
            return UNIT;
        }
        if (SYMBOLS.indexOf(lower) >= 0 || (lower >= '０' && lower <= 'ｚ')) {
            return COMMON_SYMBOL;
        }
        if (letter) {
            return language.letterCost(lower);
        }
        int type = Character.getType(lower);
        return lower == 0xfffd || type == Character.CONTROL || type == Character.PRIVATE_USE
                ? NO_CHARACTER
                : RARE_SYMBOL;
    }
}
