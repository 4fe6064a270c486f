package dev.millrace.api.load;

import dev.millrace.api.page.PageWriter;
import dev.millrace.api.page.Schema;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Where a load's rows go. Creating an output has no side effects. */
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
     * @param owner identifies the load across its runs, and is safe to use in the name of a staged file or table
     */
    record Job(Schema schema, int tasks, String owner, boolean incremental) {}

    default Guarantee guarantee() {
        return Guarantee.AT_LEAST_ONCE;
    }

    /** Names what is written to, without secrets. One config can have several, through its template. */
    default String destination() {
        return "";
    }

    /** Whether the destination stores types beyond Embulk's six, such as decimals and dates, so that {@code guess} should find them. */
    default boolean storesExactTypes() {
        return false;
    }

    /** Whether small tasks should be combined, because each becomes a file that is best large. */
    default boolean prefersLargeTasks() {
        return false;
    }

    /** Names a file that an earlier run has written to the destination, if the output writes files and one is there. */
    default Optional<String> earlierFile() throws IOException {
        return Optional.empty();
    }

    /** Whether the output would give this name, an absolute local path or a URI, to one of its files. */
    default boolean writesTo(String file) {
        return false;
    }

    /** Begins a run in the coordinator. */
    Load begin(Job job) throws IOException;

    /**
     * Says why the executors of a cluster cannot write to this output, if they cannot. An output that gives no reason must implement
     * {@link #attach}.
     *
     * @param sharesDisk whether the executors run on this machine
     */
    default Optional<String> whyNotRemote(boolean sharesDisk) {
        return Optional.of("only the process that commits the run can write to it");
    }

    /**
     * Joins a run that a coordinator has begun, in a process that only opens writers and never commits. Several processes may
     * attempt one task at once, so each attempt must stage under a name of its own.
     *
     * @param shared what {@link Load#share} gave the coordinator
     */
    default Load attach(Job job, Data shared) throws IOException {
        throw new UnsupportedOperationException("this output cannot be attached to");
    }

    /** Removes all that this owner has staged. It needs no schema, since a run that was killed leaves no record of one. */
    default void discardStaged(String owner) throws IOException {}

    /** The output during one run. */
    interface Load extends Closeable {
        /** Begins a task. Unless the load is serial, several may be open at once. */
        Writer open(int task) throws IOException;

        /** Prepares for tasks that run in other processes, and returns what those need for {@link Output#attach}. */
        default Data share() throws IOException {
            return Data.NONE;
        }

        /**
         * Takes over what other processes have staged for this run, before the commit.
         *
         * @param hadOtherAttempts whether attempts that gave no report may have staged rows too
         */
        default void adopt(List<Data> reports, boolean hadOtherAttempts) {}

        /** Whether tasks must run one at a time, in order. */
        default boolean isSerial() {
            return false;
        }

        /** Whether the rows that a task of a failed run staged still exist, so that a resumed run can skip the task. */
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

    /** The writer of one task. Closing it before {@link #finish} aborts the task. */
    interface Writer extends PageWriter, Closeable {
        /** Describes the staged rows for the commit. It is called after {@link #finish} has made them durable. */
        default Data report() {
            return Data.NONE;
        }

        @Override
        default void close() throws IOException {}
    }

    /** The destination has refused a commit, and is unchanged. */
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
