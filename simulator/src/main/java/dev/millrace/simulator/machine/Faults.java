package dev.millrace.simulator.machine;

/** Decides the fate of each call to a disk. It may also delay the calling thread, or kill its process. */
public interface Faults {
    /** The calls that can fail. Looking up a name or its attributes never does. */
    enum Call {
        OPEN,
        READ,
        LIST,
        CREATE,
        WRITE,
        TRUNCATE,
        SYNC,
        LINK,
        RENAME,
        DELETE
    }

    /** How a call ends. */
    enum Fate {
        SUCCEEDS,
        /** It fails without any effect. */
        FAILS,
        /** It fails after it has done part of its work. A sync drops the data that it should have written. */
        FAILS_HALFWAY,
        /** It takes effect and still reports a failure. */
        FAILS_AFTERWARDS
    }

    Fate decide(SimulatedProcess caller, Call call, String path);
}
