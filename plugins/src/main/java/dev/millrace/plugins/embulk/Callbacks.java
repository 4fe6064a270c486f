package dev.millrace.plugins.embulk;

import dev.millrace.api.page.PageWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Runs Millrace's code on behalf of a plugin, which can pass on only unchecked exceptions. The first failure is kept, so that
 * a plugin that catches it and carries on cannot make a task with missing rows look whole.
 */
final class Callbacks {
    /** Carries a failure of Millrace's own through a plugin's code. */
    static final class Failed extends UncheckedIOException {
        Failed(IOException cause) {
            super(cause);
        }
    }

    /** Millrace's code, with a result. */
    interface Work<T> {
        T get() throws IOException;
    }

    private volatile @Nullable IOException failure;

    <T> T call(Work<T> work) {
        try {
            rethrow();
            return work.get();
        } catch (IOException e) {
            failure = e;
            throw new Failed(e);
        }
    }

    void run(PageWriter.Step step) {
        call(() -> {
            step.write();
            return true;
        });
    }

    /** Throws the failure of an earlier callback, if there was one. */
    void rethrow() throws IOException {
        IOException first = failure;
        if (first != null) {
            throw first;
        }
    }
}
