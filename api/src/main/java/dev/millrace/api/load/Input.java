package dev.millrace.api.load;

import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Where a load's rows come from. Creating an input has no side effects. The coordinator asks it for a {@link Plan}, has each
 * of the plan's tasks read, and tells the plan when the output has committed.
 */
public interface Input {
    /** Why the input is read. */
    enum Purpose {
        PREVIEW,
        FULL_RUN,
        INCREMENTAL_RUN
    }

    Plan plan(Purpose purpose) throws IOException;

    /**
     * Names the option, such as {@code after_select}, by which {@link Plan#committed} modifies the source. Recovery must not
     * run it, since the source may hold newer rows by then.
     */
    default Optional<String> lastStep() {
        return Optional.empty();
    }

    /**
     * Whether only {@link Plan#committed} gives the diff. After a crash just before that call, the next incremental run then stops,
     * since it would load the same rows again.
     */
    default boolean givesDiffLate() {
        return false;
    }

    /**
     * Says why the executors of a cluster cannot read this input, if they cannot. An input that gives no reason must implement
     * {@link #attach}.
     *
     * @param sharesDisk whether the executors run on this machine
     */
    default Optional<String> whyNotRemote(boolean sharesDisk) {
        return Optional.of("only the process that plans the run can read it");
    }

    /**
     * Opens the input in a process that reads tasks and has no plan.
     *
     * @param shared what {@link Plan#shared} gave the coordinator
     */
    default TaskReader attach(Purpose purpose, Data shared) throws IOException {
        throw new UnsupportedOperationException("this input cannot be attached to");
    }

    /**
     * Works out the options that the seed lacks.
     *
     * @param budget how many bytes it may read
     * @param guessers the names of the guess plugins to ask
     */
    default GuessResult guess(long budget, List<String> guessers) throws IOException {
        return new GuessResult(Map.of(), List.of("This input has nothing to guess"));
    }

    /** Reads tasks, possibly several at once. */
    interface TaskReader extends Closeable {
        Schema schema();

        /** Reads one of the {@linkplain Plan#tasks tasks} into a consumer, and returns the task's report. */
        Data read(Data task, PageConsumer consumer) throws IOException;

        /** Answers one of the questions that {@link Plan#split} asks. */
        default Data survey(Data question) throws IOException {
            return Data.NONE;
        }

        @Override
        default void close() throws IOException {}
    }

    /** Has a cluster's executors answer questions side by side, through {@link TaskReader#survey}. */
    interface Surveyor {
        List<Data> ask(List<Data> questions) throws IOException;
    }

    /** The tasks of one run. Methods that take reports get one for each task, in the order of the tasks. */
    interface Plan extends TaskReader {
        /** Describes each task. A resumed run skips a task if an equal one has succeeded. Tasks are stored, so they must hold no secrets. */
        List<Data> tasks();

        /** Replaces large tasks with tasks of about this many bytes, where it can. Only a run on a cluster calls it. */
        default void split(long taskBytes, Surveyor surveyor) throws IOException {}

        /** Returns what planning has found out that all tasks need, for {@link Input#attach}. */
        default Data shared() {
            return Data.NONE;
        }

        /** Whether equal tasks under the same options always give the same rows, so that a repeated load can be recognized. */
        default boolean isRepeatable() {
            return false;
        }

        /** Returns how many bytes a task will report as progress, or 0 if that is not known. */
        default long bytes(Data task) {
            return 0;
        }

        /** Names the files that the tasks read, if the input reads files. */
        default List<String> files() {
            return List.of();
        }

        /** Throws a config error if these tasks must not be loaded into that output. */
        default void checkOutput(Output output) {}

        /** Returns the input's part of the diff, which the next run needs. It must have no side effects. */
        default Data diff(List<Data> reports) {
            return Data.NONE;
        }

        /** Is called once the output has committed. Returns any part of the diff that is known only now. */
        default Data committed(List<Data> reports) throws IOException {
            return Data.NONE;
        }
    }
}
