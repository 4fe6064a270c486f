package dev.millrace.records.config;

import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Origin;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.scanner.Scanner;
import org.yaml.snakeyaml.scanner.ScannerImpl;
import org.yaml.snakeyaml.tokens.ScalarToken;
import org.yaml.snakeyaml.tokens.Token;

/**
 * Finds characters that look like a space, or like nothing, where YAML needs a real space. Text pasted from a web page has
 * them. YAML reads them as part of a key, so an indented list would silently stop belonging to its parent.
 *
 * <p>They are legal in quotes, in block scalars, in comments, in a value that follows its key, and in the middle of a key.
 */
final class InvisibleCharacters {
    /** Spaces other than U+0020, format characters such as the zero-width space, and letters that are drawn blank. */
    static final String ANY = "[\\p{Zs}\\p{Cf}\\u115F\\u1160\\u2800\\u3164\\uFFA0&&[^ ]]";

    private static final Pattern ANYWHERE = Pattern.compile(ANY);
    private static final Pattern AS_SEPARATOR = Pattern.compile("^(?:-|[\\w.-]++:)?(" + ANY + ")");
    private static final Pattern AS_INDENT = Pattern.compile("\\n *+(" + ANY + ")");
    private static final Pattern AT_END = Pattern.compile("(" + ANY + ")\\z");

    private InvisibleCharacters() {}

    /** Checks text that is valid YAML. */
    static void check(String yaml, LoaderOptions limits, Origin file) {
        if (!ANYWHERE.matcher(yaml).find()) {
            return;
        }
        int[] codePoints = yaml.codePoints().toArray();
        Scanner scanner = new ScannerImpl(new StreamReader(yaml), limits);
        for (Token previous = scanner.getToken(); !scanner.checkToken(Token.ID.StreamEnd); ) {
            Token token = scanner.getToken();
            if (token instanceof ScalarToken scalar && scalar.getPlain()) {
                int from = token.getStartMark().getIndex();
                String source = new String(codePoints, from, token.getEndMark().getIndex() - from);
                for (Pattern fault : faultsFor(token, previous)) {
                    Matcher found = fault.matcher(source);
                    if (found.find()) {
                        int line = token.getStartMark().getLine()
                                + (int) source.substring(0, found.end()).lines().count();
                        throw new ConfigException(file.atLine(line), "this line has " + advice(found.group(1)));
                    }
                }
            }
            previous = token;
        }
    }

    private static List<Pattern> faultsFor(Token scalar, Token previous) {
        if (previous.getTokenId() == Token.ID.Key) {
            return List.of(AS_SEPARATOR, AT_END);
        }
        boolean followsItsKey = previous.getTokenId() == Token.ID.Value
                && previous.getEndMark().getLine() == scalar.getStartMark().getLine();
        return followsItsKey ? List.of(AS_INDENT) : List.of(AS_SEPARATOR, AS_INDENT);
    }

    /** Names the last such character up to the line of a syntax error, as its likely cause. Empty if there is none. */
    static String hint(String yaml, int errorLine) {
        List<String> lines =
                yaml.replaceFirst("^\uFEFF", "").lines().limit(errorLine).toList();
        for (int line = lines.size(); line > 0; line--) {
            Matcher found = ANYWHERE.matcher(lines.get(line - 1));
            if (found.find()) {
                return "; line " + line + " has " + advice(found.group());
            }
        }
        return "";
    }

    /** Names a character, as in {@code U+00A0 (no-break space)}. */
    static String name(int codePoint) {
        String name = Objects.requireNonNullElse(Character.getName(codePoint), "unassigned");
        return String.format(Locale.ROOT, "U+%04X (%s)", codePoint, name.toLowerCase(Locale.ROOT));
    }

    private static String advice(String character) {
        return "the invisible character " + name(character.codePointAt(0))
                + ", which YAML does not read as a space; type ordinary spaces, or use quotes if it is part of the text";
    }
}
