package dev.millrace.api.source;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.config.ConfigException;
import java.io.IOException;
import java.util.List;

/** A plugin's choice among the channels of a source. A replayed event must go to the same channels as before. */
public interface ChannelSelector {
    /**
     * Applies the selector to a source's channels.
     *
     * @throws ConfigException if it cannot work with them
     */
    Splitter among(List<String> channels);

    /** Divides batches among channels. Several threads may call it. */
    interface Splitter {
        /** Returns each channel's share of a batch, in the order of the channels. Every share has the batch's whole span. */
        List<Batch> split(Batch batch, Context context) throws IOException;
    }
}
