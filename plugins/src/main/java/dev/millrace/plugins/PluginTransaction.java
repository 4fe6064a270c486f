package dev.millrace.plugins;

import java.io.Closeable;
import java.io.IOException;

/** The transaction of a filter or a formatter plugin. It lasts for the whole run, and its tasks report nothing. */
public interface PluginTransaction extends Closeable {
    /** Tells the plugin that the run has succeeded. */
    void commit() throws IOException;

    /** Tells the plugin that the run has failed, unless the transaction is committed. */
    @Override
    void close();
}
