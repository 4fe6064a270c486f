package dev.millrace.sinks.hdfs;

import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.path.TemplateValues;
import dev.millrace.api.path.TimeRule;
import dev.millrace.sinks.files.FileName;
import dev.millrace.sinks.files.Layout;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Flume's names for HDFS files: a bucket for each expanded path and prefix, and {@code PREFIX.COUNTER} in it. */
final class BucketLayout implements Layout {
    private static final int MAX_REMEMBERED_CHARS = 1 << 20;

    /**
     * The naming settings.
     *
     * @param template the folder and the file prefix, without the file system's root
     */
    record Names(
            String template,
            TimeRule time,
            String suffix,
            String inUsePrefix,
            String inUseSuffix,
            Optional<Duration> successDelay) {}

    private final Names names;
    private final Clock clock;
    private final boolean allowsColon;
    private final String base;
    private final String belowBase;
    private final PathTemplate below;
    private final Map<String, Bucket> buckets = new HashMap<>();
    private int rememberedChars;
    private long counter;

    /** The operator makes a path absolute. */
    BucketLayout(Names names, UnaryOperator<String> absolute, boolean allowsColon, Clock clock) {
        this.names = names;
        this.clock = clock;
        this.allowsColon = allowsColon;
        String template = names.template();
        int split = template.lastIndexOf('/', PathTemplate.literalLength(template) - 1) + 1;
        this.base = absolute.apply(template.substring(0, split)).replaceFirst("/$", "");
        this.belowBase = template.substring(split);
        this.below = new PathTemplate(belowBase, names.time(), clock);
    }

    @Override
    public int run(TemplateValues events, int from) {
        return below.run(events, from);
    }

    @Override
    public Bucket bucket() {
        Bucket bucket = buckets.get(below.text());
        if (bucket == null) {
            bucket = SafePath.bucket(base, below.text(), allowsColon);
            if (rememberedChars > MAX_REMEMBERED_CHARS) {
                buckets.clear();
                rememberedChars = 0;
            }
            rememberedChars += below.text().length() + bucket.folder().length();
            buckets.put(below.text(), bucket);
        }
        return bucket;
    }

    @Override
    public Optional<Partitions> partitions() {
        return names.successDelay().map(delay -> {
            String folders = belowBase.substring(0, belowBase.lastIndexOf('/') + 1);
            PathTemplate partition = new PathTemplate(
                    folders.substring(0, folders.indexOf('/', PathTemplate.timeLength(folders)) + 1),
                    names.time(),
                    clock);
            return new Partitions() {
                @Override
                public Partition of(TemplateValues events, int event) {
                    partition.select(events, event);
                    String folder =
                            SafePath.bucket(base, partition.text(), allowsColon).folder();
                    return new Partition(folder, partition.end() + delay.toMillis());
                }

                @Override
                public long eventTime(TemplateValues events, int event) {
                    return partition.eventTime(events, event);
                }
            };
        });
    }

    @Override
    public String top() {
        return base;
    }

    @Override
    public FileName nextName(Bucket bucket) {
        counter = Math.max(counter + 1, clock.millis());
        return new FileName(bucket.stem() + ".", counter, names.suffix());
    }

    @Override
    public String inUseName(FileName name) {
        return names.inUsePrefix() + name + names.inUseSuffix();
    }
}
