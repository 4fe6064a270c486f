package dev.millrace.plugins.ruby;

import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the Ruby half implements. A failure of Ruby code is an {@link IOException} that names its file and line, except that a plugin's {@code ConfigError} and a syntax error in the eval filter are a {@code ConfigException}. */
public interface RubyHost {
    /** Loads a plugin, and runs its {@code transaction} until that yields. */
    Transaction begin(String category, String name, Node.Mapping config, List<Field> input, int tasks, boolean preview)
            throws IOException;

    /** Asks an input plugin, which gets no sample, or a guess plugin. */
    Map<String, ?> guess(String category, String name, Node.Mapping config, byte @Nullable [] sample)
            throws IOException;

    /** Compiles the eval filter's code. */
    Script compile(List<Expression> expressions, List<Field> input, Origin origin) throws IOException;

    /** A plugin's {@code transaction}, waiting in its yield. */
    interface Transaction extends Closeable {
        /** The columns that it yielded. */
        List<Field> columns();

        int taskCount();

        /** The task that it yielded, as JSON. */
        String taskJson();

        /** Makes the plugin's instance for a task. Formatters get a stream, and those that give rows a sink. */
        Instance open(int index, @Nullable RowSink rows, @Nullable OutputStream out) throws IOException;

        /** Lets the yield return the tasks' reports, and gives the diff. */
        Map<String, ?> commit(List<Map<String, ?>> reports) throws IOException;

        /** Unless it was committed, the yield raises. */
        @Override
        void close();
    }

    /** A plugin's instance. */
    interface Instance {
        /** Runs an input, or a parser on a file. Gives the report. */
        Map<String, ?> read(@Nullable InputStream file) throws IOException;

        void add(Page page) throws IOException;

        /** Calls {@code finish}, {@code commit} and {@code close}, where the plugin has them. Gives the report. */
        Map<String, ?> finish() throws IOException;

        /** Unless it has finished, calls {@code abort} and {@code close}. */
        void abandon() throws IOException;
    }

    /** Takes rows of nulls, booleans, longs, doubles, strings and instants. A json value is its text. */
    interface RowSink {
        void add(@Nullable Object[] row) throws IOException;
    }

    /**
     * The code that gives one column.
     *
     * @param source the input's column that is its {@code value}, or -1
     */
    record Expression(String code, String file, int line, int source, ColumnType type) {}

    /** Compiled code. */
    interface Script {
        /** An object for one task, in which the code may keep instance variables. */
        Evaluator forTask();
    }

    /** Runs the code. */
    interface Evaluator {
        /** Gives the value of each expression, as a {@link RowSink} takes them, or a {@link Raised} for one that failed. */
        @Nullable
        Object[] evaluate(Page page, int row);
    }

    /** What Ruby raised. */
    record Raised(String message) {}
}
