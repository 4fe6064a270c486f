package dev.millrace.simulator.machine;

import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What happened in one run: a digest by which two runs can be compared, a tally, and the full story on request. */
public final class Trace {
    private final @Nullable Consumer<String> lines;
    private final Set<String> provoked = new TreeSet<>();
    private Supplier<String> thread = () -> "";
    private LongSupplier nanos = () -> 0;
    private long digest;

    /** Creates a trace that hands each line to a consumer, if there is one. */
    public Trace(@Nullable Consumer<String> lines) {
        this.lines = lines;
    }

    void follow(Processor processor) {
        thread = processor::threadName;
        nanos = processor::now;
    }

    /** Records a step of the run. */
    public void step(String action, String subject) {
        digest = digest * 31 + Objects.hash(nanos.getAsLong(), thread.get(), action, subject);
        remark(() -> action + " " + subject);
    }

    /** Adds a line that does not count toward the digest. */
    public void remark(Supplier<String> text) {
        if (lines != null) {
            lines.accept(
                    String.format(Locale.ROOT, "%10.6f %-14s %s", nanos.getAsLong() / 1e9, thread.get(), text.get()));
        }
    }

    /** Notes that the run reached a situation that the seeds are meant to reach. */
    public void provoked(String situation) {
        provoked.add(situation);
        step("*", situation);
    }

    public Set<String> provoked() {
        return provoked;
    }

    public long digest() {
        return digest;
    }
}
