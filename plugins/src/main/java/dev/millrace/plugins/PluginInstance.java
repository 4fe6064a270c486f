package dev.millrace.plugins;

import dev.millrace.api.page.Page;
import java.io.IOException;

/** The instance of a filter or a formatter plugin that serves one task or file. It gets the pages in order. */
public interface PluginInstance {
    void add(Page page) throws IOException;

    /** Makes the plugin pass on all that it has held back. */
    void finish() throws IOException;
}
