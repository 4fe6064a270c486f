package dev.millrace.databases;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The staging tables of one load, one for each task. Their columns are numbered, so that a user's merge rule cannot
 * mistake them for the target's.
 */
record Staging(String prefix) {
    static final String ROW_NUMBER = "millrace_row";

    static Staging of(String owner, String table) {
        return new Staging("millrace_" + owner + "_" + Integer.toHexString(table.hashCode()) + "_");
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

    /** Makes a table with the target's types, and gives its name. */
    String create(Session session, Target target, boolean numbered) throws SQLException {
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
                numbered);
        return name;
    }

    /** Keys and other constraints are the target's business. */
    private static String bareType(String definition) {
        return definition.replaceFirst(
                "(?is)\\s+(PRIMARY|UNIQUE|NOT\\s+NULL|AUTO_INCREMENT|CHECK|REFERENCES|CONSTRAINT)\\b.*", "");
    }

    List<String> list(Session session) throws SQLException {
        return session.tables().stream().filter(name -> name.startsWith(prefix)).toList();
    }

    static long count(Session session, String name) throws SQLException {
        return Long.parseLong(
                session.query("SELECT COUNT(*) FROM " + session.table(name)).get(0));
    }
}
