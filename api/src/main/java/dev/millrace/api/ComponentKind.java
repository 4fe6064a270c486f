package dev.millrace.api;

import java.util.Locale;

/** The kinds of an agent's components. Each prints in lower case, as messages show it. */
public enum ComponentKind {
    SOURCE,
    CHANNEL,
    SINK;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
