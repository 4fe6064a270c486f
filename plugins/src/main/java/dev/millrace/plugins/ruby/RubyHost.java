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

/**
 * The interface that {@code host.rb} implements. A failure of Ruby code is an {@link IOException} that names its file and
 * line. A plugin's {@code ConfigError} and a syntax error in the eval filter are a {@code ConfigException} instead.
 */
public interface RubyHost {
    /** Loads a plugin, and runs its {@code transaction} until that yields. */
    Transaction begin(String category, String name, Node.Mapping config, List<Field> input, int tasks, boolean preview)
            throws IOException;

    /** Loads a plugin on an executor, whose instances get the task that its transaction has yielded in the coordinator. */
    Transaction join(
            String category, String name, Node.Mapping config, List<Field> input, String taskJson, List<Field> columns)
            throws IOException;

    /** Calls the {@code guess} of a guess plugin, or that of an input plugin, which gets no sample. */
    Map<String, ?> guess(String category, String name, Node.Mapping config, byte @Nullable [] sample)
            throws IOException;

    /** Compiles the eval filter's code. */
    Script compile(List<Expression> expressions, List<Field> input, Origin origin) throws IOException;

    /** A plugin's {@code transaction}, waiting in its yield. */
    interface Transaction extends Closeable {
        /** Returns the columns that the plugin yielded. */
        List<Field> columns();

        int taskCount();

        /** Returns the task that the plugin yielded, as JSON. */
        String taskJson();

        /** Makes the plugin's instance for a task. A formatter gets a stream, and a plugin that produces rows gets a sink. */
        Instance open(int index, @Nullable RowSink rows, @Nullable OutputStream out) throws IOException;

        /** Lets the yield return the tasks' reports, and returns the plugin's config diff. */
        Map<String, ?> commit(List<Map<String, ?>> reports) throws IOException;

        /** Makes the yield raise an error, unless the transaction was committed. */
        @Override
        void close();
    }

    /** The instance of a plugin that serves one task. */
    interface Instance {
        /** Runs an input, or runs a parser on a file. Returns the task's report. */
        Map<String, ?> read(@Nullable InputStream file) throws IOException;

        void add(Page page) throws IOException;

        /** Calls {@code finish}, {@code commit} and {@code close}, where the plugin has them. Returns the task's report. */
        Map<String, ?> finish() throws IOException;

        /** Calls {@code abort} and {@code close}, unless the instance has finished. */
        void abandon() throws IOException;
    }

    /** Takes rows of nulls, booleans, longs, doubles, strings and instants. A json value is its text. */
    interface RowSink {
        void add(@Nullable Object[] row) throws IOException;
    }

    /**
     * The Ruby code that computes one column of the eval filter.
     *
     * @param source the index of the input column that the code sees as {@code value}, or -1
     */
    record Expression(String code, String file, int line, int source, ColumnType type) {}

    /** The compiled expressions of an eval filter. */
    interface Script {
        /** Makes an evaluator for one task, in which the code may keep instance variables. */
        Evaluator forTask();
    }

    /** Runs the expressions on rows. */
    interface Evaluator {
        /** Returns the value of each expression, as a {@link RowSink} takes them, or a {@link Raised} for one that failed. */
        @Nullable
        Object[] evaluate(Page page, int row);
    }

    /** The error that an expression raised. */
    record Raised(String message) {}
}
