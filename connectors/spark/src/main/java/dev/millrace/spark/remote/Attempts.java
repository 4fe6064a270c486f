package dev.millrace.spark.remote;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;

/** Counts the attempts of one job. Spark ends a job while the copies that lost a race are still being killed. */
final class Attempts extends SparkListener {
    /** An executor that is frozen, or an event that Spark has dropped, holds the run up for this long. */
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private int started;
    private int ended;
    private boolean jobHasEnded;

    @Override
    public synchronized void onTaskStart(SparkListenerTaskStart event) {
        started++;
    }

    @Override
    public synchronized void onTaskEnd(SparkListenerTaskEnd event) {
        ended++;
        notifyAll();
    }

    @Override
    public synchronized void onJobEnd(SparkListenerJobEnd event) {
        jobHasEnded = true;
        notifyAll();
    }

    /** Waits until no attempt is running. Returns how many there were, or -1 if that is not known. */
    synchronized int awaitEnd() throws InterruptedException {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        while (!jobHasEnded || ended < started) {
            if (deadline - System.nanoTime() <= 0) {
                return -1;
            }
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return started;
    }
}
