package dev.millrace.api.config;

/** Ends the making of a component whose problems have been reported. Get one from {@link Settings#invalid}. */
public final class InvalidSettings extends RuntimeException {
    InvalidSettings() {
        super("the settings are not valid", null, false, false);
    }
}
