package dev.millrace.storage.ledger;

import java.io.IOException;

/** The place of one ledger at a destination. */
public interface LedgerStore {
    /** Computes the next ledger from the present one. It may be called several times. */
    interface Change {
        Ledger apply(Ledger present) throws IOException;
    }

    /** Returns the text by which other agents find this place, without secrets or white space. */
    String location();

    /** Returns a ledger that has every change that was made before the call. It is empty if there is none. */
    Ledger read() throws IOException;

    /**
     * Applies a change atomically, and returns the result. It writes nothing if the ledger stays the same.
     *
     * @throws IOException if the change threw it, or if the outcome is unknown
     */
    Ledger update(Change change) throws IOException;
}
