package dev.millrace.agent.interceptor;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Cursor;
import dev.millrace.api.Interceptor;
import java.io.IOException;
import java.util.function.Predicate;

/** Wraps a function on batches as an interceptor, and declares which headers it may change. */
record Editing(Predicate<String> headers, Interceptor change) implements Interceptor {
    static Interceptor eachEvent(Predicate<String> headers, Cursor.Editor editor) {
        return new Editing(headers, (batch, context) -> Cursor.edit(batch, context, editor));
    }

    @Override
    public Batch intercept(Batch batch, Context context) throws IOException {
        return change.intercept(batch, context);
    }

    @Override
    public boolean mayChange(String header) {
        return headers.test(header);
    }
}
