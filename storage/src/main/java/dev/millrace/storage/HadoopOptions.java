package dev.millrace.storage;

import java.time.Duration;

/**
 * How to talk to HDFS.
 *
 * @param callTimeout zero waits for ever
 */
public record HadoopOptions(Duration callTimeout) {
    public static final HadoopOptions DEFAULT = new HadoopOptions(Duration.ofSeconds(30));
}
