package dev.millrace.sinks.hdfs;

import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.path.TemplateValues;
import dev.millrace.sinks.files.FileName;
import dev.millrace.sinks.files.Layout;
import dev.millrace.sinks.files.Markers;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Flume's names for HDFS files: a bucket for each expanded path and prefix, and {@code PREFIX.COUNTER} in it. */
final class BucketLayout implements Layout {
    private static final int MAX_CACHED_CHARS = 1 << 20;

    private final PathSettings names;
    private final Clock clock;
    private final boolean allowsColon;
    private final String base;
    private final String belowBase;
    private final PathTemplate below;
    private final Map<String, Bucket> buckets = new HashMap<>();
    private int cachedChars;
    private long counter;

    BucketLayout(PathSettings names, UnaryOperator<String> absolute, boolean allowsColon, Clock clock) {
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
    public int[] classify(TemplateValues events) {
        return below.classify(events);
    }

    @Override
    public Bucket select(TemplateValues events, int event) {
        below.select(events, event);
        Bucket bucket = buckets.get(below.text());
        if (bucket == null) {
            bucket = SafePath.bucket(base, below.text(), allowsColon);
            if (cachedChars > MAX_CACHED_CHARS) {
                buckets.clear();
                cachedChars = 0;
            }
            cachedChars += below.text().length() + bucket.folder().length();
            buckets.put(below.text(), bucket);
        }
        return bucket;
    }

    @Override
    public Optional<Markers.Partitions> partitions() {
        return names.successDelay().map(delay -> {
            // A partition is the shallowest folder whose path holds all the time escapes.
            String folders = belowBase.substring(0, belowBase.lastIndexOf('/') + 1);
            String partition = folders.substring(0, folders.indexOf('/', PathTemplate.timeLength(folders)) + 1);
            return new Markers.Partitions(
                    new PathTemplate(partition, names.time(), clock),
                    text -> SafePath.bucket(base, text, allowsColon).folder(),
                    delay);
        });
    }

    @Override
    public OptionalInt headerDepth() {
        String[] levels = belowBase.split("/", -1);
        return IntStream.range(0, levels.length - 1) // The last level is the file's name.
                .filter(level -> !PathTemplate.headersIn(levels[level]).isEmpty())
                .findFirst();
    }

    @Override
    public String baseFolder() {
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
