package dev.millrace.records.liquid;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses the expressions inside one output or tag. A syntax error throws {@link IllegalArgumentException}. */
final class Markup {
    private static final Pattern WORD = Pattern.compile(
            "\\G\\s*+('[^']*+'|\"[^\"]*+\"|-?\\d++(?:\\.\\d++)?|[a-zA-Z_][\\w-]*+\\??|==|!=|<>|<=|>=|\\.\\.|\\S)");
    private static final Set<String> OPERATORS = Set.of("==", "!=", "<>", "<", ">", "<=", ">=", "contains");

    private final List<String> words;
    private int position;
    private int depth;

    Markup(String text) {
        words = WORD.matcher(text).results().map(word -> word.group(1)).toList();
    }

    private String peek(int ahead) {
        return position + ahead < words.size() ? words.get(position + ahead) : "";
    }

    boolean hasMore() {
        return position < words.size();
    }

    /** Consumes the next word if it is the given one, and returns whether it was. */
    boolean accept(String word) {
        boolean found = peek(0).equals(word);
        position += found ? 1 : 0;
        return found;
    }

    void expect(String word) {
        if (!accept(word)) {
            throw unexpected("`" + word + "`");
        }
    }

    void expectEnd() {
        if (hasMore()) {
            throw unexpected("the end of the tag");
        }
    }

    /** Creates a syntax error. It quotes only punctuation, because any other word may be part of a password. */
    private IllegalArgumentException unexpected(String wanted) {
        String found = peek(0).matches("\\p{Punct}+") ? "`" + peek(0) + "`" : hasMore() ? "something else" : "nothing";
        return new IllegalArgumentException("this is not valid Liquid: expected " + wanted + ", but found " + found);
    }

    /** Whether a name and a colon are next. */
    boolean atLabel() {
        return peek(1).equals(":");
    }

    String name() {
        if (!peek(0).matches("[a-zA-Z_].*")) {
            throw unexpected("a name");
        }
        return words.get(position++);
    }

    /** Parses the variable name of an {@code assign} or a {@code capture}, which may be quoted. */
    String target() {
        return isQuoted(peek(0)) ? unquote(words.get(position++)) : name();
    }

    private static boolean isQuoted(String word) {
        return word.length() > 1 && (word.startsWith("'") || word.startsWith("\""));
    }

    private static String unquote(String word) {
        return word.substring(1, word.length() - 1);
    }

    int position() {
        return position;
    }

    /** Returns the words from an earlier position up to the current one, joined without spaces. */
    String since(int start) {
        return String.join("", words.subList(start, position));
    }

    /** Parses a literal, a range or a variable. */
    Expression value() {
        Limits.DEPTH.check(++depth);
        Expression value;
        if (accept("(")) {
            Expression first = value();
            expect("..");
            Expression last = value();
            expect(")");
            value = context -> Range.of(first.evaluate(context), last.evaluate(context));
        } else if (atLiteral()) {
            Object literal = literal(words.get(position++));
            value = context -> literal;
        } else {
            value = variable();
        }
        depth--;
        return value;
    }

    private boolean atLiteral() {
        return isQuoted(peek(0))
                || peek(0).matches("-?\\d.*")
                || (peek(0).matches("nil|null|true|false|empty|blank") && !peek(1).matches("[.\\[]"));
    }

    private static @Nullable Object literal(String word) {
        if (isQuoted(word)) {
            return unquote(word);
        }
        return switch (word) {
            case "nil", "null" -> null;
            case "true", "false" -> Boolean.valueOf(word);
            case "empty", "blank" -> "";
            default -> {
                Limits.DIGITS.check(word.length());
                yield word.contains(".") ? Double.valueOf(word) : (Object) new BigInteger(word);
            }
        };
    }

    private Expression variable() {
        Expression root = accept("[") ? index() : constant(name());
        Expression variable = context -> context.get(Values.text(root.evaluate(context)));
        for (int steps = 0; peek(0).equals(".") || peek(0).equals("["); steps++) {
            Limits.DEPTH.check(steps);
            Expression parent = variable;
            if (accept(".")) {
                String name = name();
                variable = context -> Values.member(parent.evaluate(context), name);
            } else {
                expect("[");
                Expression key = index();
                variable = context -> Values.index(parent.evaluate(context), key.evaluate(context));
            }
        }
        return variable;
    }

    private static Expression constant(String text) {
        return context -> text;
    }

    private Expression index() {
        Expression key = value();
        expect("]");
        return key;
    }

    /** Parses a value and its filters for an assignment, where the value may be unset. */
    Expression filtered() {
        return apply(value(), filters());
    }

    /**
     * Parses a value and its filters for an output. An unset variable is an error unless a {@code default} filter
     * follows.
     */
    Expression output() {
        if (!hasMore()) {
            return constant("");
        }
        int start = position;
        boolean isLiteral = atLiteral();
        Expression value = value();
        String name = since(start);
        List<Filters.Call> filters = filters();
        if (isLiteral || filters.stream().anyMatch(filter -> filter.name().equals("default"))) {
            return apply(value, filters);
        }
        return apply(
                context -> {
                    Object found = value.evaluate(context);
                    if (found == null) {
                        throw new IllegalArgumentException(
                                name + " is not set; set it, or write {{ " + name + " | default: \"...\" }}");
                    }
                    return found;
                },
                filters);
    }

    private static Expression apply(Expression input, List<Filters.Call> filters) {
        return context -> {
            Object value = input.evaluate(context);
            for (Filters.Call filter : filters) {
                value = filter.apply(value, context);
            }
            return value;
        };
    }

    private List<Filters.Call> filters() {
        List<Filters.Call> filters = new ArrayList<>();
        while (accept("|")) {
            String name = name();
            List<Expression> arguments = new ArrayList<>();
            Map<String, Expression> keywords = new HashMap<>();
            for (boolean more = accept(":"); more; more = accept(",")) {
                if (atLabel()) {
                    keywords.put(label(), value());
                } else {
                    arguments.add(value());
                }
            }
            filters.add(new Filters.Call(name, arguments, keywords));
        }
        return filters;
    }

    /** Parses a name and the colon after it. */
    String label() {
        String name = name();
        expect(":");
        return name;
    }

    /**
     * Parses comparisons joined by {@code and} and {@code or}, which have equal precedence and group from the right.
     */
    Expression condition() {
        List<Expression> terms = new ArrayList<>(List.of(comparison()));
        List<Boolean> decidedBy = new ArrayList<>();
        while (peek(0).equals("and") || peek(0).equals("or")) {
            decidedBy.add(name().equals("or"));
            terms.add(comparison());
        }
        return context -> {
            for (int i = 0; ; i++) {
                boolean result = Values.isTrue(terms.get(i).evaluate(context));
                if (i == decidedBy.size() || result == decidedBy.get(i)) {
                    return result;
                }
            }
        };
    }

    private Expression comparison() {
        Expression left = operand();
        if (!OPERATORS.contains(peek(0))) {
            return left;
        }
        String operator = words.get(position++);
        Expression right = operand();
        return context -> Values.test(left.evaluate(context), operator, right.evaluate(context));
    }

    /** Parses one side of a comparison, where {@code empty} and {@code blank} are keywords and not empty strings. */
    Expression operand() {
        if (atLiteral() && peek(0).matches("empty|blank")) {
            Values.Keyword keyword = name().equals("empty") ? Values.Keyword.EMPTY : Values.Keyword.BLANK;
            return context -> keyword;
        }
        return value();
    }
}
