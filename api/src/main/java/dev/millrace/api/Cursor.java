package dev.millrace.api;

import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Iterates over the events of a batch and records edits to them. Only the bodies or headers that change are copied. */
public final class Cursor {
    private final Batch batch;
    private final Map<String, @Nullable String[]> changedHeaders = new LinkedHashMap<>();
    private final Map<Integer, byte[]> changedBodies = new HashMap<>();
    private final BitSet dropped = new BitSet();
    private int event = -1;

    /** Changes the event that a cursor is on. */
    public interface Editor {
        void edit(Cursor event, Context context) throws IOException;
    }

    private Cursor(Batch batch) {
        this.batch = batch;
    }

    /** Runs an editor over a batch. An event on which it throws an unchecked exception becomes a dead letter. */
    public static Batch edit(Batch batch, Context context, Editor editor) throws IOException {
        Cursor cursor = new Cursor(batch);
        Rejects rejects = new Rejects(batch);
        while (++cursor.event < batch.size()) {
            try {
                editor.edit(cursor, context);
            } catch (Rejected | BoundedRegex.LimitExceeded e) {
                rejects.add(cursor.event, String.valueOf(e.getMessage()));
                cursor.drop();
            } catch (RuntimeException | StackOverflowError e) {
                // Only the class, since a message often quotes the event.
                rejects.add(cursor.event, "an interceptor threw " + e.getClass().getName());
                cursor.drop();
            }
        }
        rejects.deadLetter(context);
        return cursor.result();
    }

    /** Thrown by an editor to make its event a dead letter. */
    public static final class Rejected extends RuntimeException {
        /** The reason is one sentence, without event data. */
        public Rejected(String reason) {
            super(reason, null, false, false);
        }
    }

    /** Returns the buffer that holds the original body, at {@link #start()} and with {@link #length()}. */
    public byte[] data() {
        return batch.data();
    }

    public int start() {
        return batch.start(event);
    }

    public int length() {
        return batch.length(event);
    }

    /** Returns the original body, decoded as UTF-8. It does not reflect {@link #setBody}. */
    public String text() {
        return batch.text(event);
    }

    public void setBody(byte[] body) {
        changedBodies.put(event, body);
    }

    public @Nullable String header(String name) {
        @Nullable String[] values = changedHeaders.get(name);
        return values != null ? values[event] : batch.header(name).text(event);
    }

    /** Sets a header of the current event, or removes it if the value is null. */
    public void setHeader(String name, @Nullable String value) {
        @Nullable String[] values = changedHeaders.get(name);
        if (values == null) {
            HeaderValues column = batch.header(name);
            values = new String[batch.size()];
            for (int i = 0; i < values.length; i++) {
                values[i] = column.text(i);
            }
            changedHeaders.put(name, values);
        }
        values[event] = value;
    }

    public void drop() {
        dropped.set(event);
    }

    private Batch result() {
        Batch result = batch;
        if (!changedBodies.isEmpty()) {
            BatchBuilder bodies = new BatchBuilder(batch.size(), batch.bytes());
            for (int i = 0; i < batch.size(); i++) {
                byte[] changed = changedBodies.get(i);
                if (changed == null) {
                    bodies.add(batch.data(), batch.start(i), batch.length(i));
                } else {
                    bodies.add(changed);
                }
            }
            result = bodies.build(batch.arrival()).withHeaders(batch.headers()).derivedFrom(batch, i -> i);
        }
        for (Map.Entry<String, @Nullable String[]> header : changedHeaders.entrySet()) {
            result = result.withHeader(header.getKey(), HeaderValues.ofTexts(header.getValue()));
        }
        return dropped.isEmpty() ? result : result.filter(i -> !dropped.get(i));
    }
}
