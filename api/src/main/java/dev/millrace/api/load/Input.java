package dev.millrace.api.load;

import dev.millrace.api.page.Feed;
import dev.millrace.api.page.Schema;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where a load's rows come from. Making one has no side effects. */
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

    /** Works out the options that the seed lacks, from up to that many bytes, with some guess plugins. */
    default GuessResult guess(long budget, List<String> guessers) throws IOException {
        return new GuessResult(Map.of(), List.of("This input has nothing to guess"));
    }

    /** The work of one run. */
    interface Plan extends Closeable {
        Schema schema();

        /** A task that succeeded is not done again by a resumed run that plans an equal one. */
        List<Data> tasks();

        /** The sum of what all tasks will report as progress, or 0 if it is not known. */
        default long bytes() {
            return 0;
        }

        /** Reads one task, and gives its report. Several tasks may be read at once. */
        Data read(int task, Feed feed) throws IOException;

        /** What the next run must know. It has no side effects. */
        default Data diff(List<Data> reports) {
            return Data.NONE;
        }

        /** The output has all the rows. Gives more of the diff, if that is known only now. */
        default Data committed(List<Data> reports) throws IOException {
            return Data.NONE;
        }

        @Override
        default void close() throws IOException {}
    }
}
