package dev.millrace.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import org.apache.flume.Context;
import org.apache.flume.Event;
import org.apache.flume.channel.file.FileChannel;
import org.apache.flume.event.EventBuilder;

/**
 * Flume's own file channel, for tests that load it apart from their own libraries. It takes a command, such as {@code put a}, whose
 * second word names a transaction, and the bodies to put. It returns the bodies that it took.
 */
public final class FlumeChannel implements BiFunction<String, List<String>, List<String>> {
    private final FileChannel channel = new FileChannel();

    /** Flume ties a transaction to its thread. */
    private final Map<String, ExecutorService> threads = new HashMap<>();

    private final Set<String> begun = ConcurrentHashMap.newKeySet();

    public FlumeChannel(Map<String, String> settings) {
        channel.setName("c1");
        channel.configure(new Context(settings));
        channel.start();
        if (!channel.isOpen()) {
            throw new IllegalStateException("Flume's channel did not open");
        }
    }

    @Override
    public List<String> apply(String command, List<String> bodies) {
        String[] words = command.split(" ", -1);
        try {
            if (words[0].equals("stop")) {
                channel.stop();
                threads.values().forEach(ExecutorService::shutdown);
            } else if (words[0].equals("checkpoint")) {
                Field log = FileChannel.class.getDeclaredField("log");
                log.setAccessible(true);
                Method checkpoint = log.getType().getDeclaredMethod("writeCheckpoint");
                checkpoint.setAccessible(true);
                checkpoint.invoke(log.get(channel));
            } else {
                return threads.computeIfAbsent(words[1], name -> Executors.newSingleThreadExecutor())
                        .submit(() -> inTransaction(words, bodies))
                        .get();
            }
            return List.of();
        } catch (Exception e) {
            throw new IllegalStateException(command, e);
        }
    }

    private List<String> inTransaction(String[] words, List<String> bodies) {
        var transaction = channel.getTransaction();
        if (begun.add(words[1])) {
            transaction.begin();
        }
        List<String> taken = new ArrayList<>();
        switch (words[0]) {
            case "put" ->
                bodies.forEach(body -> channel.put(EventBuilder.withBody(body, UTF_8, Map.of("copy", "é" + body))));
            case "take" -> {
                for (Event event; taken.size() < Integer.parseInt(words[2]) && (event = channel.take()) != null; ) {
                    taken.add(new String(event.getBody(), UTF_8));
                }
            }
            default -> {
                if (words[0].equals("commit")) {
                    transaction.commit();
                } else {
                    transaction.rollback();
                }
                transaction.close();
                begun.remove(words[1]);
            }
        }
        return taken;
    }
}
