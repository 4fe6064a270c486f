package dev.millrace.api.load;

import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Changes rows between the input and the output. */
public interface Filter {
    /** Fits the filter to its input's columns. */
    Stage bind(Schema input) throws IOException;

    /** A filter at work. Unless it is ordered, any thread may give it any page. */
    interface Stage extends Closeable {
        /** The columns of what it gives. */
        Schema schema();

        /** Gives a page made from this one, so that it keeps the rejected rows. */
        Page apply(Page page) throws IOException;

        /** Whether each task needs a stage of its own, which gets its pages in order. */
        default boolean isOrdered() {
            return false;
        }

        /** Whether it hides private values, so that no message about the input may quote one. */
        default boolean conceals() {
            return false;
        }

        default Stage forTask() throws IOException {
            return this;
        }

        /** Ends a task, and gives the rows that it held back. */
        default Optional<Page> finish() throws IOException {
            return Optional.empty();
        }

        /** The run has succeeded. */
        default void committed() throws IOException {}

        /** The run has ended. */
        @Override
        default void close() throws IOException {}
    }

    /** A stage without state. */
    record Stateless(Schema schema, UnaryOperator<Page> change) implements Stage {
        @Override
        public Page apply(Page page) {
            return change.apply(page);
        }
    }
}
