package dev.millrace.records.files;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Compression;
import dev.millrace.api.page.BadDataException;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The decoders {@code zip} and {@code tar}. Only {@link Decoders} can apply one, since it gives several files. */
public final class Archive implements Compression {
    public static final Setting<String> EXCLUDE =
            Setting.list("exclude", "[Globs](../../file-input.md#globs) of the members to pass over.");
    private static final Setting<String> INCLUDE =
            Setting.list("include", "Globs of the members to read. By default all but hidden ones are read.");
    private static final Setting<Integer> MAX_MEMBERS = Setting.of(
                    "max_members", ValueType.POSITIVE, "A file with more members fails the run.")
            .byDefault(100_000);

    public static final ComponentType<Compression> ZIP = type("zip");
    public static final ComponentType<Compression> TAR = type("tar");

    /** Stands between the path of an archive and that of its member. */
    public static final String SEPARATOR = "!/";

    private static final int MAX_WARNINGS = 5;

    private final Settings options;
    private final boolean isZip;
    private final Predicate<String> included;
    private final Predicate<String> excluded;
    private final Set<String> warnings = new HashSet<>();

    private Archive(Settings options, boolean isZip) {
        this.options = options;
        this.isZip = isZip;
        included = Glob.anyOf(options, INCLUDE);
        excluded = Glob.anyOf(options, EXCLUDE);
    }

    private static ComponentType<Compression> type(String format) {
        return new ComponentType<>(
                Compression.class,
                List.of(format),
                "Reads each member of a " + format
                        + " [archive](../../file-input.md#archives) as a file. It is no encoder.",
                List.of(INCLUDE, EXCLUDE, Expansion.SETTING, MAX_MEMBERS),
                options -> new Archive(options, format.equals("zip")));
    }

    /** Finds the type of archive that begins with these bytes. */
    public static Optional<ComponentType<Compression>> detect(byte[] head) {
        return Codec.detect(head).equals(Optional.of(Codec.ZIP))
                ? Optional.of(ZIP)
                : Optional.of(TAR).filter(any -> TarReader.isTar(head));
    }

    boolean needsSeek() {
        return isZip;
    }

    Expansion expansion() {
        return Expansion.of(options);
    }

    MemberReader open(InputStream in, String name) throws IOException {
        return isZip ? new ZipReader(in, name) : new TarReader(in, name);
    }

    void checkCount(String name, int members) throws BadDataException {
        int most = options.get(MAX_MEMBERS);
        if (members > most) {
            throw new BadDataException(
                    name + " has more than " + most + " members. If you trust it, raise " + MAX_MEMBERS.key());
        }
    }

    /** Decides whether a member is read, and warns of one that is passed over unasked although it may hold rows. */
    boolean wants(MemberReader.Member member, String name) {
        List<String> names = List.of(member.path().split("/", -1));
        if (names.stream().anyMatch(HiddenNames::isBookkeeping)
                || excluded.test(member.path())
                || (options.isSet(INCLUDE) && !included.test(member.path()))) {
            return false;
        }
        if (member.isLink()) {
            warn(name + " is a link, and is passed over");
            return false;
        }
        boolean isHidden = !options.isSet(INCLUDE)
                && IntStream.range(0, names.size())
                        .anyMatch(i ->
                                !names.get(i).equals("..") && HiddenNames.isHidden(names.get(i), i < names.size() - 1));
        if (isHidden) {
            warn(name + " is passed over as hidden. To read it, set " + INCLUDE.key() + " in the decoder");
        }
        return !isHidden;
    }

    /** A run may go through an archive more than once, and on several threads. */
    synchronized void warn(String message) {
        if (warnings.size() < MAX_WARNINGS && warnings.add(message)) {
            options.warn(Settings.TYPE, message);
        }
    }

    @Override
    public InputStream decode(InputStream in) {
        throw new UnsupportedOperationException("an archive is not one stream");
    }

    @Override
    public OutputStream encode(OutputStream out) {
        throw new UnsupportedOperationException("an archive is not one stream");
    }
}
