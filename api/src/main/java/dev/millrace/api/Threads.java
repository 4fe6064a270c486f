package dev.millrace.api;

/** Creates threads that do not keep the process alive. */
public final class Threads {
    private Threads() {}

    /** Returns a daemon thread that has not been started. */
    public static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        return thread;
    }
}
