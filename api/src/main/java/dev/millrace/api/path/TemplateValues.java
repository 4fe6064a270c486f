package dev.millrace.api.path;

import dev.millrace.api.HeaderValues;

/** What a {@link PathTemplate} reads from a sequence of events, or of rows. */
public interface TemplateValues {
    int size();

    /** Returns the values for the escape {@code %{name}}. The time escapes read {@link PathTemplate#TIMESTAMP}. */
    HeaderValues header(String name);

    /** Returns the time, in epoch milliseconds, to use for an event without a timestamp. */
    long arrival();
}
