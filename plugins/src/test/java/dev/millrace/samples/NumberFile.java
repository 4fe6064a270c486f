package dev.millrace.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.flume.Context;
import org.apache.flume.Event;
import org.apache.flume.EventDeliveryException;
import org.apache.flume.Transaction;
import org.apache.flume.conf.Configurable;
import org.apache.flume.sink.AbstractSink;

/** A Flume sink that appends numbers to a file, a transaction at a time. */
public final class NumberFile extends AbstractSink implements Configurable {
    private Path file;

    @Override
    public void configure(Context context) {
        file = Path.of(context.getString("file"));
    }

    @Override
    public Status process() throws EventDeliveryException {
        Transaction transaction = getChannel().getTransaction();
        transaction.begin();
        try {
            List<String> numbers = new ArrayList<>();
            for (Event event; numbers.size() < 3 && (event = getChannel().take()) != null; ) {
                numbers.add(Integer.toString(Integer.parseInt(new String(event.getBody(), UTF_8))));
            }
            Files.write(file, numbers, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            transaction.commit();
            return Status.READY;
        } catch (IOException | RuntimeException e) {
            transaction.rollback();
            throw new EventDeliveryException(e);
        } finally {
            transaction.close();
        }
    }
}
