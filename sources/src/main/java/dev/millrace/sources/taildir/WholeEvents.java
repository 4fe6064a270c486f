package dev.millrace.sources.taildir;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;

/** The whole events at the start of a buffer of lines. The lines after them are read again when more have come. */
interface WholeEvents {
    /** What the end of the buffer is taken to end. Each constant includes the ones before it. */
    enum Ending {
        NOTHING,
        /** An event of several lines gets no more lines. */
        EVENT,
        /** An unfinished line gets no more text. */
        LINE
    }

    /** Returns the index in the buffer at which reading goes on. It is not positive if no event is to be put yet. */
    int end();

    /** Returns the offset in the stream from which each event would be read again. */
    HeaderValues offsets();

    /** Builds the events. This may overwrite the buffer, so it must be the last call. */
    Batch toBatch(long arrival);
}
