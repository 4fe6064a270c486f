package org.embulk.spi;

import dev.millrace.plugins.embulk.ConfigTree;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.embulk.config.ConfigDiff;
import org.embulk.config.ConfigSource;
import org.embulk.config.TaskReport;
import org.embulk.config.TaskSource;
import org.embulk.spi.time.Timestamp;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a plugin reaches through {@link Exec}. A process runs one load, so all its plugins share one start time. */
@SuppressWarnings("deprecation") // Plugins still call the older methods.
public final class HostSession extends ExecSession implements BufferAllocator {
    public static final int BUFFER_SIZE = 32 << 10;
    public static final HostSession RUN = new HostSession(false);
    public static final HostSession PREVIEW = new HostSession(true);

    @SuppressWarnings("TimeInStaticInitializer") // The class is loaded with the first plugin of the load.
    private static volatile Instant start = Instant.now().truncatedTo(ChronoUnit.MILLIS);

    private static final TempFileSpace TEMP_FILES = new TempFiles();

    private final boolean isPreview;

    private HostSession(boolean isPreview) {
        this.isPreview = isPreview;
    }

    /** Gives a cluster's executor the coordinator's start time. */
    public static void setStart(Instant time) {
        start = time;
    }

    /** Makes this the session of the current thread, and of the threads that it starts. */
    public void install() {
        Exec.setThreadLocalSession(this);
    }

    @Override
    public Buffer allocate() {
        return allocate(BUFFER_SIZE);
    }

    @Override
    public Buffer allocate(int minimum) {
        int size = Math.max(BUFFER_SIZE, minimum);
        return new BufferImpl(new byte[size], 0, size);
    }

    @Override
    public ExecSession forPreview() {
        return PREVIEW;
    }

    @Override
    public ConfigSource getSessionExecConfig() {
        return newConfigSource().set("transaction_time", getTransactionTimeString());
    }

    @Override
    public Timestamp getTransactionTime() {
        return Timestamp.ofInstant(start);
    }

    @Override
    public Instant getTransactionTimeInstant() {
        return start;
    }

    @Override
    public String getTransactionTimeString() {
        return getTransactionTime().toString();
    }

    @Override
    public Logger getLogger(String name) {
        return LoggerFactory.getLogger(name);
    }

    @Override
    public Logger getLogger(Class<?> type) {
        return LoggerFactory.getLogger(type);
    }

    @Override
    public BufferAllocator getBufferAllocator() {
        return this;
    }

    @Override
    public PageBuilder getPageBuilder(BufferAllocator allocator, Schema schema, PageOutput output) {
        return new PageBuilderImpl(allocator, schema, output);
    }

    @Override
    public PageReader getPageReader(Schema schema) {
        return new PageReaderImpl(schema);
    }

    @Override
    public TaskReport newTaskReport() {
        return new ConfigTree();
    }

    @Override
    public ConfigDiff newConfigDiff() {
        return new ConfigTree();
    }

    @Override
    public ConfigSource newConfigSource() {
        return new ConfigTree();
    }

    @Override
    public TaskSource newTaskSource() {
        return new ConfigTree();
    }

    @Override
    public TempFileSpace getTempFileSpace() {
        return TEMP_FILES;
    }

    @Override
    public boolean isPreview() {
        return isPreview;
    }

    @Override
    public void cleanup() {}
}
