package dev.millrace.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.flume.Context;
import org.apache.flume.EventDeliveryException;
import org.apache.flume.Transaction;
import org.apache.flume.conf.Configurable;
import org.apache.flume.sink.AbstractSink;

/** A Flume sink that throws the same exception of its own for a bad event and for a missing folder. */
public final class Picky extends AbstractSink implements Configurable {
    private static final class Refusal extends RuntimeException {}

    private Path file;

    @Override
    public void configure(Context context) {
        if (context.getString("file") == null) {
            throw new IllegalArgumentException("there is no file in " + context);
        }
        file = Path.of(context.getString("file"));
    }

    @Override
    public Status process() throws EventDeliveryException {
        Transaction transaction = getChannel().getTransaction();
        String body = new String(getChannel().take().getBody(), UTF_8);
        try {
            if (body.startsWith("bad") || Files.notExists(file.getParent())) {
                throw new Refusal();
            }
            Files.write(file, List.of(body), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            transaction.commit();
            return Status.READY;
        } catch (IOException | RuntimeException e) {
            transaction.rollback();
            throw new EventDeliveryException(e);
        }
    }
}
