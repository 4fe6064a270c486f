package dev.millrace.tables;

import dev.millrace.api.Batch;
import dev.millrace.api.Rejects;
import dev.millrace.api.page.Page;
import java.util.Optional;

/**
 * The rows that an {@link EventParser} made of a batch.
 *
 * @param events for each row, the index in the batch of the event that it came from
 * @param rejects the events that could not be parsed, if there are any
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record EventRows(Batch batch, Page page, int[] events, Optional<Rejects> rejects) {}
