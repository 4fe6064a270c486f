package dev.millrace.api;

/** Threads that do not keep the process alive. */
public final class Threads {
    private Threads() {}

    /** It is not started yet. */
    public static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        return thread;
    }
}
