package dev.millrace.records.filter;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Schema;
import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimeParser;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads the {@code where} of the row filter. A mistake throws {@link IllegalArgumentException}. */
final class WhereParser {
    private static final Pattern TOKEN = Pattern.compile(
            "\\G\\s*('(?:[^'\\\\]++|\\\\.|'')*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|-?\\d+(?:\\.\\d+)?|[\\p{L}_][\\p{L}\\d_]*|[<>!=]=|<>|\\S)");
    private static final int MAX_DEPTH = 200;
    private static final List<String> TIME_FORMATS =
            List.of("%F %T.%N %z", "%F %T.%N", "%F %z", "%F", "%FT%T.%N%z", "%s.%N");

    private final Schema schema;
    private final Deque<String> tokens;

    private WhereParser(String text, Schema schema) {
        this.schema = schema;
        tokens = TOKEN.matcher(text)
                .results()
                .map(token -> token.group(1))
                .collect(Collectors.toCollection(ArrayDeque::new));
    }

    static Condition parse(String text, Schema schema) {
        WhereParser parser = new WhereParser(text, schema);
        Condition condition = parser.series(false, 0);
        if (!parser.tokens.isEmpty()) {
            throw new IllegalArgumentException("write AND or OR before " + parser.next());
        }
        return condition;
    }

    /** Terms joined by AND, or such series joined by OR. */
    private Condition series(boolean and, int depth) {
        List<Condition> parts = new ArrayList<>();
        do {
            parts.add(and ? term(depth) : series(true, depth));
        } while (accept(and ? "AND" : "OR"));
        return Condition.join(parts, and);
    }

    private Condition term(int depth) {
        if (depth > MAX_DEPTH) {
            throw new IllegalArgumentException("this nests more than " + MAX_DEPTH + " deep");
        }
        if (accept("NOT")) {
            return term(depth + 1).negated();
        }
        if (accept("(")) {
            Condition inner = series(false, depth + 1);
            expect(")");
            return inner;
        }
        Condition.Operand left = operand();
        if (accept("IS")) {
            boolean not = accept("NOT");
            expect("NULL");
            return not ? Condition.isNull(left).negated() : Condition.isNull(left);
        }
        String operator = next();
        Condition.Operand right = operand();
        return Condition.compare(beside(left, right), operator, beside(right, left));
    }

    private Condition.Operand operand() {
        String token = next();
        if (token.equalsIgnoreCase("TIMESTAMP")
                && !tokens.isEmpty()
                && tokens.getFirst().matches("(?s)['\\d-].*")) {
            return Condition.Operand.of(
                    ColumnType.TIMESTAMP, requireNonNull(operand().literal()));
        }
        if (token.matches("(?s)'.*'|\".*\"")) {
            String text = token.substring(1, token.length() - 1).replaceAll("\\\\(['\"\\\\])|'(')", "$1$2");
            return token.startsWith("'")
                    ? Condition.Operand.of(ColumnType.STRING, text)
                    : Condition.Operand.of(schema, text);
        }
        if (token.matches("(?i)true|false")) {
            return Condition.Operand.of(ColumnType.BOOLEAN, Boolean.valueOf(token));
        }
        if (token.matches("-?\\d+")) {
            return Condition.Operand.of(ColumnType.LONG, Long.valueOf(token));
        }
        return token.matches("-?\\d.*")
                ? Condition.Operand.of(ColumnType.DOUBLE, Double.valueOf(token))
                : Condition.Operand.of(schema, token);
    }

    /** A literal beside a time is a time. It is read only now, since beside a date it is in that date's zone. */
    private Condition.Operand beside(Condition.Operand operand, Condition.Operand other) {
        boolean isTime = operand.type() == ColumnType.TIMESTAMP || other.type() == ColumnType.TIMESTAMP;
        return isTime && operand.column() < 0
                ? time(operand, other.dateZone(schema).orElse(ZoneOffset.UTC))
                : operand;
    }

    private static Condition.Operand time(Condition.Operand literal, ZoneId zone) {
        String text = literal.literal() instanceof Double real
                ? BigDecimal.valueOf(real).toPlainString()
                : String.valueOf(literal.literal());
        return Condition.Operand.of(
                ColumnType.TIMESTAMP,
                TIME_FORMATS.stream()
                        .flatMap(format ->
                                new TimeParser(TimeFormat.of(format), zone, LocalDate.EPOCH).parse(text).stream())
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException(
                                text + " is no time; write one such as '2024-01-31 09:00:00 +0900'")));
    }

    private String next() {
        if (tokens.isEmpty()) {
            throw new IllegalArgumentException("this ends too soon");
        }
        return tokens.removeFirst();
    }

    private boolean accept(String word) {
        return word.equalsIgnoreCase(tokens.peekFirst()) && tokens.remove(tokens.getFirst());
    }

    private void expect(String word) {
        if (!accept(word)) {
            throw new IllegalArgumentException(word + " is missing");
        }
    }
}
