package dev.millrace.api.source;

import dev.millrace.api.config.Setting;

/** Flume's back-off settings for polling sources, which are accepted and ignored. */
public final class Polling {
    private static final String WHY = "An idle source looks again within a fraction of a second.";

    public static final Setting<String> SLEEP_INCREMENT = Setting.ignored("backoffSleepIncrement", WHY);
    public static final Setting<String> MAX_SLEEP = Setting.ignored("maxBackoffSleep", WHY);

    private Polling() {}
}
