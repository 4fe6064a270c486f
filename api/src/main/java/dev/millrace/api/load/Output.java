package dev.millrace.api.load;

import dev.millrace.api.page.PageWriter;
import dev.millrace.api.page.Schema;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Where a load's rows go. Making one has no side effects. */
public interface Output {
    /** What a failed or repeated run does to the destination. */
    enum Guarantee {
        /** Rows arrive as they are written, so some may repeat. */
        AT_LEAST_ONCE,
        /** Rows are staged, and a commit adds them. */
        STAGED,
        /** Rows are staged, and unless the run is incremental a commit replaces an earlier run's. */
        REPLACING
    }

    /**
     * One run, as an output sees it.
     *
     * @param owner the same for each run of a config, and safe in a name
     */
    record Job(Schema schema, int tasks, String owner, boolean incremental) {}

    default Guarantee guarantee() {
        return Guarantee.AT_LEAST_ONCE;
    }

    /** Names what is written to, without secrets. One config can have several, through its template. */
    default String destination() {
        return "";
    }

    /** Whether the output would give this name, an absolute local path or a URI, to one of its files. */
    default boolean writesTo(String file) {
        return false;
    }

    Load begin(Job job) throws IOException;

    /** Removes all that this owner has staged. It needs no schema, since a run that was killed leaves no record of one. */
    default void discardStaged(String owner) throws IOException {}

    /** The output during one run. */
    interface Load extends Closeable {
        /** Begins a task. Unless the load is serial, several may be open at once. */
        Writer open(int task) throws IOException;

        /** Whether tasks must follow each other. */
        default boolean isSerial() {
            return false;
        }

        /** Whether what a task of a failed run staged is still there. */
        default boolean holds(Data report) throws IOException {
            return true;
        }

        /** Removes what this owner has staged, in any run, except for these reports. */
        default void discardAllBut(List<Data> reports) throws IOException {}

        /**
         * Makes the staged rows final, and gives the output's part of the diff. After a crash or a failure it is called again,
         * and must then have positive proof of what the earlier call did. Once the coordinator has recorded the commit, it
         * calls {@link #discardAllBut} with no reports, so that proof can go.
         *
         * @throws Refused if nothing was changed
         * @throws InDoubt if an earlier call may have taken effect, and nothing is left that could tell
         */
        default Data commit(List<Data> reports) throws IOException {
            return Data.NONE;
        }

        /** Takes back what can be identified of a commit that is {@link InDoubt}, so that its rows can be loaded again. */
        default void rollBack(List<Data> reports) throws IOException {}

        /** The files that {@link #commit} has published, if the output writes files. */
        default List<String> files() {
            return List.of();
        }

        @Override
        default void close() throws IOException {}
    }

    /** The writer of one task. Closing it without a report gives the task up. */
    interface Writer extends PageWriter, Closeable {
        /** Follows {@link #finish}: all rows are durable, and this is what the commit needs to know of them. */
        default Data report() {
            return Data.NONE;
        }

        @Override
        default void close() throws IOException {}
    }

    /** The destination did not take a commit, and is as it was. */
    final class Refused extends IOException {
        public Refused(String message) {
            super(message);
        }
    }

    /** A commit can be neither proved nor finished, and trying again will not help. Only {@code cleanup} gives it up. */
    final class InDoubt extends IOException {
        public InDoubt(String message) {
            super(message);
        }
    }
}
