package dev.millrace.databases;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Expressions that a query selects after the user's columns, each computed from one of them. Only MySQL needs any: see
 * {@link MySqlReads}.
 */
final class ExtraColumns {
    /** What the user's query is called where another selects from it. */
    static final String SUBQUERY = "millrace";

    private static final String MATERIALIZE =
            "/*+ NO_MERGE(" + SUBQUERY + ") NO_DERIVED_CONDITION_PUSHDOWN(" + SUBQUERY + ") */ ";
    private static final int MAX_NAME = 64;

    /** An ORDER BY that no LIMIT follows, which a server may drop from a subquery. */
    private static final Pattern UNLIMITED_ORDER =
            Pattern.compile("(?is)\\border\\s+by\\b(?!.*\\b(limit\\s+\\d|fetch\\s+(first|next)\\b))");

    /** A query's locking clause, or else its end. A LIMIT goes before it. */
    private static final Pattern LOCK_OR_END =
            Pattern.compile("(?i)\\b(for\\s+(update|share)|lock\\s+in\\s+share\\s+mode)[\\w\\s]*\\z|\\z");

    /** Hints that change no result, and that a subquery may not have. */
    private static final Pattern OUTER_HINTS = Pattern.compile(
            "(?i)^(\\s*select\\s+(distinct\\s+)?)((sql_(no_)?cache|sql_buffer_result|sql_calc_found_rows|high_priority)\\s+)+");

    private record Extra(int column, UnaryOperator<String> expression) {}

    private final Dialect dialect;
    private final List<String> names;
    private final List<Extra> extras = new ArrayList<>();
    private boolean materializes;

    /** Takes the names of the user's columns. */
    ExtraColumns(Dialect dialect, List<String> names) {
        this.dialect = dialect;
        this.names = names;
    }

    /** Adds an expression of a column, and gives its index in the result. */
    int add(SourceColumn column, UnaryOperator<String> expression) {
        materializes |= column.form() == SourceColumn.Form.INSTANT;
        extras.add(new Extra(column.index() - 1, expression));
        return names.size() + extras.size();
    }

    /**
     * Whether the server must store the subquery's result before it selects from it. MySQL otherwise reaches a TIMESTAMP of
     * the subquery by way of its local time.
     */
    boolean materializes() {
        return materializes;
    }

    /** Selects the user's columns and the extra ones from a query whose order does not matter. */
    String selectFrom(String query) {
        return "SELECT " + selectList(names) + " FROM (" + asSubquery(query) + "\n) " + SUBQUERY;
    }

    /** Gives the same rows in the same order, with the extra columns. */
    String addTo(String query) {
        if (extras.isEmpty()) {
            return query;
        }
        String ordered = UNLIMITED_ORDER.matcher(query).find()
                ? LOCK_OR_END.matcher(query).replaceFirst("\nLIMIT " + Long.MAX_VALUE + " $0")
                : query;
        long usableNames = names.stream()
                .filter(name -> name.length() <= MAX_NAME)
                .map(name -> name.toLowerCase(Locale.ROOT))
                .distinct()
                .count();
        if (usableNames == names.size()) {
            return selectFrom(ordered);
        }
        // WITH can rename the columns, but MySQL before 8.0 does not have it.
        List<String> numbered =
                IntStream.range(0, names.size()).mapToObj(i -> "c" + i).toList();
        return "WITH " + SUBQUERY + " (" + String.join(", ", numbered) + ") AS (" + asSubquery(ordered) + "\n) SELECT "
                + selectList(numbered) + " FROM " + SUBQUERY;
    }

    /** The query without what only an outermost one may have. */
    String asSubquery(String query) {
        return extras.isEmpty() ? query : OUTER_HINTS.matcher(query).replaceFirst("$1");
    }

    private String selectList(List<String> columns) {
        return extras.stream()
                .map(extra -> ", " + extra.expression().apply(dialect.quote(columns.get(extra.column()))))
                .collect(Collectors.joining("", (materializes ? MATERIALIZE : "") + SUBQUERY + ".*", ""));
    }
}
