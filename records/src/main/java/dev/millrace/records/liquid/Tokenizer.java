package dev.millrace.records.liquid;

import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts a template into tokens. It applies whitespace control, and resolves the {@code raw} and {@code liquid} tags. */
final class Tokenizer {
    private static final Pattern OPENING = Pattern.compile("\\{([{%])(-?)");
    private static final Pattern TAG = Pattern.compile("(?s)\\s*+(#|\\w*+)(.*)");
    private static final Pattern END_RAW = Pattern.compile("\\{%-?\\s*+endraw\\s*+-?%}");

    private final List<Token> tokens = new ArrayList<>();
    private final String source;
    private final Origin file;
    private int position;
    private int line = 1;

    private Tokenizer(String source, Origin file) {
        this.source = source;
        this.file = file;
    }

    static List<Token> split(String source, Origin file) {
        return new Tokenizer(source, file).split();
    }

    private List<Token> split() {
        boolean trimStart = false;
        for (Matcher opening = OPENING.matcher(source); opening.find(position); ) {
            addText(opening.start(), trimStart, !opening.group(2).isEmpty());
            boolean isTag = opening.group(1).equals("%");
            String closing = isTag ? "%}" : "}}";
            int end = source.indexOf(closing, opening.end());
            if (end < 0) {
                throw new ConfigException(file.atLine(line), "{" + opening.group(1) + " is not closed with " + closing);
            }
            trimStart = end > opening.end() && source.charAt(end - 1) == '-';
            String markup = source.substring(opening.end(), trimStart ? end - 1 : end);
            Origin start = file.atLine(line);
            take(end + closing.length());
            if (isTag) {
                addTag(markup, start);
            } else {
                tokens.add(new Token(Token.Kind.OUTPUT, "", markup, start));
            }
        }
        addText(source.length(), trimStart, false);
        return tokens;
    }

    private String take(int end) {
        String text = source.substring(position, end);
        line += (int) text.chars().filter(character -> character == '\n').count();
        position = end;
        return text;
    }

    private void addText(int end, boolean trimStart, boolean trimEnd) {
        Origin start = file.atLine(line);
        tokens.add(new Token(Token.Kind.TEXT, "", Values.strip(take(end), trimStart, trimEnd), start));
    }

    private void addTag(String markup, Origin start) {
        Matcher tag = TAG.matcher(markup);
        String name = tag.matches() ? tag.group(1) : "";
        if (name.equals("raw")) {
            Matcher end = END_RAW.matcher(source);
            if (!end.find(position)) {
                throw new ConfigException(start, "raw is not closed with {% endraw %}");
            }
            tokens.add(new Token(Token.Kind.RAW, "", take(end.start()), start));
            take(end.end());
        } else if (name.equals("liquid")) {
            List<String> lines = tag.group(2).lines().toList();
            for (int i = 0; i < lines.size(); i++) {
                Matcher inner = TAG.matcher(lines.get(i));
                if (!lines.get(i).isBlank() && inner.matches()) {
                    tokens.add(
                            new Token(Token.Kind.TAG, inner.group(1), inner.group(2), file.atLine(start.line() + i)));
                }
            }
        } else {
            tokens.add(new Token(Token.Kind.TAG, name, tag.group(2), start));
        }
    }
}
