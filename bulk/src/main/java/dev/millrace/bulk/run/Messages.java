package dev.millrace.bulk.run;

/** Takes what a run has to tell its user. */
public interface Messages {
    /** Says what the run is doing. The user may have turned notes off. */
    void note(String message);

    /** Says that rows may be repeated or missing. It must reach the user at every log level. */
    default void warn(String message) {
        note("Warning: " + message);
    }
}
