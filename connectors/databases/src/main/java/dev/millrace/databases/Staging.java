package dev.millrace.databases;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The staging tables of one load, which share the start of their names. Their columns are numbered, so that a user's merge
 * rule cannot mistake them for the target's.
 */
record Staging(String prefix) {
    /** The column that numbers the rows in the order of their arrival. */
    static final String ROW_NUMBER = "millrace_row";

    /** The column that says where a row came from: the number of its source in the high bits, and its line in the low. */
    static final String ORIGIN = "millrace_place";

    static final int LINE_BITS = 40;

    private static final Pattern TABLE = Pattern.compile("millrace_(\\w+)_\\p{XDigit}+_\\p{XDigit}+");
    private static final Pattern COLUMN = Pattern.compile("millrace_(\\d{1,4})\\b");

    static Staging of(String owner, String table) {
        return new Staging("millrace_" + owner + "_" + Integer.toHexString(table.hashCode()) + "_");
    }

    /** Finds the set to which a staging table belongs. */
    static Staging containing(String name) {
        return new Staging(name.substring(0, name.lastIndexOf('_') + 1));
    }

    static Optional<String> ownerOf(String name) {
        return TABLE.matcher(name).results().map(match -> match.group(1)).findFirst();
    }

    /** Rewrites a message about a staging table as one about the target. */
    static String inNamesOf(Target target, String message) {
        List<String> names = target.names();
        return COLUMN.matcher(TABLE.matcher(message).replaceAll(Matcher.quoteReplacement(target.name())))
                .replaceAll(column -> {
                    int index = Integer.parseInt(column.group(1));
                    return Matcher.quoteReplacement(index < names.size() ? names.get(index) : column.group());
                });
    }

    static String column(int index) {
        return "millrace_" + index;
    }

    static List<String> columns(int count) {
        return IntStream.range(0, count).mapToObj(Staging::column).toList();
    }

    String newName() {
        return prefix + Long.toHexString(ThreadLocalRandom.current().nextLong());
    }

    /** Creates a staging table with the target's types, and returns its name. */
    String create(Session session, Target target) throws SQLException {
        String name = newName();
        Dialect dialect = session.dialect();
        List<TargetColumn> columns = target.columns();
        String list = IntStream.range(0, columns.size())
                .mapToObj(i -> target.exists()
                        ? "t." + dialect.quote(columns.get(i).name()) + " AS " + column(i)
                        : column(i) + " " + bareType(columns.get(i).definition()))
                .collect(Collectors.joining(", "));
        dialect.createStaging(
                session,
                session.table(name),
                list,
                Optional.of(target.table()).filter(any -> target.exists()),
                target.mode().merges());
        return name;
    }

    /** Strips keys and other constraints from a column definition, since only the target enforces them. */
    static String bareType(String definition) {
        return definition.replaceFirst(
                "(?is)\\s+(PRIMARY|UNIQUE|NOT\\s+NULL|AUTO_INCREMENT|CHECK|REFERENCES|CONSTRAINT)\\b.*", "");
    }

    /** Takes the lock on these tables. The server may still be at work on the commit of a run that was killed. */
    void lock(Session session) throws SQLException {
        session.dialect().lock(session, prefix);
        session.commit();
    }

    void dropIf(Session session, Predicate<String> unwanted) throws SQLException {
        List<String> tables = session.tables();
        session.commit();
        for (String name : tables) {
            if (name.startsWith(prefix) && unwanted.test(name)) {
                drop(session, name);
            }
        }
    }

    /** Drops a table in a transaction of its own, since one transaction can lock only so many. */
    static void drop(Session session, String name) throws SQLException {
        session.dialect().dropTable(session, name);
        session.commit();
    }
}
