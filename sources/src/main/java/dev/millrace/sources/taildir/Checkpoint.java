package dev.millrace.sources.taildir;

import dev.millrace.sources.files.FileStat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the channels store as the note of a generation's stream, so that its file can be found after a restart. It has
 * no device number, which a reboot can change. All times are modification times of files.
 *
 * @param firstTime the file's time when it was first seen with content; no copy of it is older
 * @param read the content up to where it has been read
 * @param inOverlong whether that place is inside a line over the limit
 * @param known the content as far as it has been seen
 * @param archived {@link #PLAIN}, {@link #UNFINISHED}, or the size of an archive that has been read to its end
 * @param skipped whether the generation is only kept to recognise its archive, and is not to be read
 * @param handoff the lines that the next generation reads, if any
 */
record Checkpoint(
        long inode,
        long firstTime,
        Fingerprint read,
        boolean inOverlong,
        Fingerprint known,
        long archived,
        boolean skipped,
        Watermark watermark,
        Names names,
        @Nullable Handoff handoff) {
    static final long PLAIN = -1;
    static final long UNFINISHED = 0;

    private static final int FIELDS_1 = 8;
    private static final int FIELDS_2 = 15;
    private static final int FIELDS_3 = 5;

    /** No path can hold this character. */
    private static final String SEPARATOR = "\0";

    /**
     * The time up to which a log's rotated files are accounted for, so that they need not be examined again.
     *
     * @param time every rotated file of the log that is no newer than this has a stream, had one, or is not to be read
     * @param settled whether that holds for all generations before this one, whatever their times
     */
    record Watermark(long time, boolean settled) {
        static final Watermark NONE = new Watermark(0, false);
    }

    /**
     * The paths of a generation.
     *
     * @param log the matching path under which the log is written
     * @param target the file that this path led to, which differs if it is a symbolic link
     * @param origin the last path of the generation that matched a group
     */
    record Names(Path log, Path target, Path origin) {
        static Names of(Path log) {
            return new Names(log, targetOf(log), log);
        }

        /** The file that a symbolic link leads to, or else the path itself. */
        static Path targetOf(Path path) {
            try {
                return Files.isSymbolicLink(path) ? path.toRealPath() : path;
            } catch (IOException dangling) {
                return path;
            }
        }

        /** Whether a file has the name of the log or of its target, or a name that rotation makes from one of them. */
        boolean includes(Path file) {
            Set<String> family = RotatedNames.family(file);
            return family.contains(RotatedNames.name(log)) || family.contains(RotatedNames.name(target));
        }
    }

    /** Returns the checkpoint of a new generation, which is to be read from the fingerprint's offset on. */
    static Checkpoint initial(FileStat file, Fingerprint start, boolean isArchive, Path log) {
        long archived = isArchive ? UNFINISHED : PLAIN;
        return new Checkpoint(
                file.inode(),
                file.modified(),
                start,
                false,
                start,
                archived,
                false,
                Watermark.NONE,
                Names.of(log),
                null);
    }

    /** Version 3 is a handoff followed by a note of version 2, which is written alone where there is no handoff. */
    String encode() {
        String prefix = handoff == null ? "" : "3 " + handoff.from() + " " + handoff.to() + " " + handoff.heir() + " ";
        return prefix + "2 " + inode + " " + firstTime + " " + encode(read) + " " + inOverlong + " " + encode(known)
                + " "
                + archived
                + " " + skipped
                + " " + watermark.time() + " " + watermark.settled() + " " + names.log() + SEPARATOR + names.target()
                + SEPARATOR + names.origin();
    }

    private static String encode(Fingerprint content) {
        return content.offset() + " " + content.head() + " " + content.tail();
    }

    /** Parses a stream's note. Returns null if a source of another type wrote it. */
    static @Nullable Checkpoint decode(String text) {
        String[] fields = text.split(" ", FIELDS_3);
        return fields.length == FIELDS_3 && fields[0].equals("3")
                ? decode(fields[4], new Handoff(Long.parseLong(fields[1]), Long.parseLong(fields[2]), fields[3]))
                : decode(text, null);
    }

    private static @Nullable Checkpoint decode(String text, @Nullable Handoff handoff) {
        boolean isFirstVersion = text.startsWith("1 ");
        int count = isFirstVersion ? FIELDS_1 : FIELDS_2;
        String[] fields = text.split(" ", count);
        if (fields.length != count || !(isFirstVersion || text.startsWith("2 "))) {
            return null;
        }
        long inode = Long.parseLong(fields[1]);
        long firstTime = Long.parseLong(fields[2]);
        Fingerprint read = fingerprint(fields, 3);
        boolean inOverlong = Boolean.parseBoolean(fields[6]);
        if (isFirstVersion) {
            Names names = Names.of(Path.of(fields[7]));
            return new Checkpoint(
                    inode,
                    firstTime,
                    read,
                    inOverlong,
                    read,
                    PLAIN,
                    false,
                    new Watermark(firstTime, read.offset() > 0),
                    names,
                    null);
        }
        String[] paths = fields[14].split(SEPARATOR, -1);
        Names names = new Names(Path.of(paths[0]), Path.of(paths[1]), Path.of(paths[2]));
        Fingerprint known = fingerprint(fields, 7);
        long archived = Long.parseLong(fields[10]);
        boolean skipped = Boolean.parseBoolean(fields[11]);
        Watermark watermark = new Watermark(Long.parseLong(fields[12]), Boolean.parseBoolean(fields[13]));
        return new Checkpoint(inode, firstTime, read, inOverlong, known, archived, skipped, watermark, names, handoff);
    }

    private static Fingerprint fingerprint(String[] fields, int at) {
        return new Fingerprint(
                Long.parseLong(fields[at]), Integer.parseInt(fields[at + 1]), Integer.parseInt(fields[at + 2]));
    }
}
