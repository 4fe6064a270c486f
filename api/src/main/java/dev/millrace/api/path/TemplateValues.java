package dev.millrace.api.path;

import dev.millrace.api.HeaderValues;

/** What a {@link PathTemplate} reads from a sequence of events, or of rows. */
public interface TemplateValues {
    int size();

    /** The values for the escape {@code %{name}}. Those of {@link PathTemplate#TIMESTAMP} serve the time escapes. */
    HeaderValues header(String name);

    /** The time, in epoch milliseconds, that serves where the timestamp is missing. */
    long arrival();
}
