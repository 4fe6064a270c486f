package dev.millrace.databases;

import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.PageFiller;
import dev.millrace.api.page.Schema;
import dev.millrace.records.config.YamlReader;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/**
 * Loads into the table t that can be stopped at any step of their commit.
 *
 * @param connection the options that name the database
 */
record CrashingLoads(String connection) {
    private static final Schema SCHEMA = new Schema(List.of(new Field("id", ColumnType.LONG)));
    static final int NEVER = Integer.MAX_VALUE;

    /** The death of the process, which no handler of the load catches. */
    private static final class Crash extends RuntimeException {}

    /** Looks at a call before it is made, and may wrap its result. */
    private interface Interceptor {
        Object call(String method, Callable<Object> proceed) throws Exception;
    }

    private static <T> T intercept(Class<T> type, T real, Interceptor interceptor) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    try {
                        return interceptor.call(method.getName(), () -> method.invoke(real, arguments));
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    /** Begins a load that loses its connection after some steps. A step is a commit, or any statement but a query. */
    Output.Load begin(String more, int steps, int tasks) throws IOException {
        Settings options = Settings.tree(
                YamlReader.parse("{" + connection + ", table: t, " + more + "}", Origin.GENERATED),
                Registry.load(),
                warning -> {});
        TableOutput real = (TableOutput) options.create(Output.class);
        AtomicInteger left = new AtomicInteger(NEVER);
        UnaryOperator<Connection> crashing = open -> intercept(Connection.class, open, (name, proceed) -> {
            if (name.matches("createStatement|commit") && left.getAndDecrement() == 0) {
                open.close();
                throw new Crash();
            }
            return proceed.call();
        });
        Connector mortal = intercept(Connector.class, real.connector(), (name, proceed) -> {
            Object result = proceed.call();
            return result instanceof Session session
                    ? new Session(session.connector(), session.dialect(), options, crashing.apply(session.connection()))
                    : result;
        });
        Output.Load load = new TableOutput(mortal, real.options(), real.mode())
                .begin(new Output.Job(SCHEMA, tasks, "owner", false));
        left.set(steps);
        return load;
    }

    /** Stages the rows 1 and 2, in a task each. */
    List<Data> stage(String options, int tasks) throws IOException {
        List<Data> reports = new ArrayList<>();
        try (Output.Load load = begin(options, NEVER, tasks)) {
            for (int task = 0; task < 2; task++) {
                try (Output.Writer writer = load.open(task)) {
                    PageFiller pages = new PageFiller(
                            SCHEMA, "in", piece -> writer.encode(piece.read()).write());
                    pages.add((column, cells, row) -> cells.setLong(row, reports.size() + 1));
                    pages.flush();
                    writer.finish();
                    reports.add(writer.report());
                }
            }
        }
        return reports;
    }

    /** Says whether the commit came to its end within that many steps. */
    boolean commit(String options, List<Data> reports, int steps) throws IOException {
        try (Output.Load load = begin(options, steps, reports.size())) {
            load.commit(reports);
            return true;
        } catch (Crash e) {
            return false;
        }
    }
}
