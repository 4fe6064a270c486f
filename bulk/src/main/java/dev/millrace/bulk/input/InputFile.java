package dev.millrace.bulk.input;

import dev.millrace.api.load.SeekableStream;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.records.text.LimitedStream;
import dev.millrace.records.text.TextFile;
import dev.millrace.records.text.TextInput;
import dev.millrace.records.text.TextParser;
import dev.millrace.storage.Location;
import dev.millrace.storage.ObjectStore;
import dev.millrace.storage.Store;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Optional;

/** One listed file, and the ways to read it and to compare it with what was loaded of it. */
final class InputFile {
    /** Two writes within one tick of a file system's clock leave the same times. */
    private static final long FINE_TICK_MILLIS = 20;

    private static final long COARSE_TICK_MILLIS = 2000;

    /** A file whose last line has no end is watched until it is this old, to see whether it is being written. */
    private static final Duration QUIET_PERIOD = Duration.ofSeconds(1);

    /** A writer that is known to end its lines has this long to end the last one. */
    private static final Duration UNFINISHED_LINE_TIMEOUT = Duration.ofMinutes(1);

    /** How a file compares with the bytes that were loaded of it. */
    enum Change {
        NONE,
        GREW,
        SHRANK,
        REWRITTEN,
        /** It is longer, but there is no checksum to show that it only grew. */
        LONGER
    }

    private final Store store;
    private final FileTask listed;
    private final String path;
    private final String stamp;

    /** Takes the stamp now, since it must be older than any byte that is read. */
    InputFile(Store store, String root, FileTask listed) throws IOException {
        this.store = store;
        this.listed = listed;
        path = listed.pathIn(store, root);
        stamp = stamp();
    }

    private String stamp() throws IOException {
        long changed = listed.modified();
        if (store.root().equals(Location.LOCAL)) {
            try {
                // Programs that copy a file can set its modification time, but not the time of that change.
                changed = ((FileTime) Files.getAttribute(Path.of(path), "unix:ctime")).toMillis();
            } catch (NoSuchFileException e) {
                return LoadedFile.UNKNOWN; // Opening the file will say what is wrong.
            }
        }
        long tick = changed % 1000 == 0 ? COARSE_TICK_MILLIS : FINE_TICK_MILLIS;
        return Math.abs(System.currentTimeMillis() - changed) < tick
                ? LoadedFile.UNKNOWN
                : listed.modified() + "/" + changed;
    }

    String name() {
        return listed.path();
    }

    SeekableStream open() throws IOException {
        return store.openToRead(path);
    }

    /** Compares the file with its entry. It reads the file only if the size or the stamp has changed. */
    Change compareWith(LoadedFile loaded) throws IOException {
        boolean sameSize = listed.size() == loaded.size();
        if (sameSize
                && (!loaded.hasChecksum() || (!stamp.equals(LoadedFile.UNKNOWN) && stamp.equals(loaded.stamp())))) {
            return Change.NONE;
        }
        // The listed size proves nothing, since HDFS leaves out the last block of a file that is open.
        try (ChecksumStream in = new ChecksumStream(open(), loaded.size())) {
            in.readUpTo(loaded.size() + 1);
            if (in.size() < loaded.size()) {
                return Change.SHRANK;
            }
            if (loaded.hasChecksum() && !loaded.checksum().equals(in.prefixChecksum())) {
                return Change.REWRITTEN;
            }
            if (in.size() == loaded.size()) {
                return Change.NONE;
            }
            return loaded.hasChecksum() || loaded.size() == 0 ? Change.GREW : Change.LONGER;
        }
    }

    /** Returns the entry of an unchanged file with its current stamp. An entry without a checksum gets one. */
    LoadedFile restamp(LoadedFile loaded) throws IOException {
        return loaded.hasChecksum()
                ? new LoadedFile(loaded.size(), loaded.checksum(), stamp, loaded.heldBack())
                : describe(loaded.size());
    }

    /** Returns an entry that counts the file's first bytes as loaded. */
    LoadedFile describe(long size) throws IOException {
        try (ChecksumStream in = new ChecksumStream(open(), 0)) {
            in.readUpTo(size);
            return new LoadedFile(in.size(), in.checksum(), stamp, 0);
        }
    }

    /** Reads the file from its beginning. */
    LoadedFile readAll(Decoding decoding, PageConsumer consumer) throws IOException {
        return decoding.readsInPlace() && listed.size() > 0
                ? readInPlace(decoding, consumer)
                : read(LoadedFile.ofSize(0), TextFile.Start.BEGINNING, decoding, consumer);
    }

    /** The checksum takes a pass of its own. It describes the parsed bytes, because parsing fails if the file changes. */
    private LoadedFile readInPlace(Decoding decoding, PageConsumer consumer) throws IOException {
        boolean isOpen = store.isOpenForWriting(path);
        try (SeekableStream file = open()) {
            ChecksumStream in = new ChecksumStream(file, 0);
            in.readUpTo(file.length());
            file.seek(0);
            decoding.read(file, name(), consumer);
            return new LoadedFile(in.size(), in.checksum(), isOpen ? LoadedFile.UNKNOWN : stamp, 0);
        }
    }

    /**
     * Reads the records that follow the loaded ones.
     *
     * @param unverified whether the user vouches for the loaded part, so that it need not be as it was
     */
    LoadedFile readRest(LoadedFile loaded, boolean unverified, Decoding decoding, PageConsumer consumer)
            throws IOException {
        long offset = textLength(loaded.size(), decoding) - loaded.heldBack();
        return read(
                unverified ? LoadedFile.ofSize(0) : loaded, new TextFile.Start(offset, unverified), decoding, consumer);
    }

    /** Returns the length of the text that the file's first bytes decode to. */
    private long textLength(long size, Decoding decoding) throws IOException {
        try (InputStream raw = open();
                InputStream decoded = decoding.decoders().decode(new LimitedStream(raw, size), name(), bytes -> {})) {
            return TextInput.open(decoded, ((TextParser) decoding.parser()).charset())
                    .transferTo(OutputStream.nullOutputStream());
        }
    }

    /** Fails unless the file still begins with the expected bytes, if they have a checksum. */
    private LoadedFile read(LoadedFile expected, TextFile.Start start, Decoding decoding, PageConsumer consumer)
            throws IOException {
        boolean isOpen = store.isOpenForWriting(path);
        try (ChecksumStream in = new ChecksumStream(open(), expected.size())) {
            // A parser may close its stream, and the checksum must still reach the end of the file.
            InputStream raw = new LimitedStream(in, Long.MAX_VALUE);
            int heldBack = 0;
            if (decoding.isContinuable() && decoding.parser() instanceof TextParser parser) {
                try (InputStream decoded = decoding.decoders().decode(raw, name(), consumer::advance)) {
                    TextFile file = new TextFile(
                            TextInput.open(decoded, parser.charset()),
                            name(),
                            start,
                            endsItsRecords -> isOpen || isBeingWritten(in, endsItsRecords));
                    parser.read(file, decoding.pathColumns().filling(name(), consumer));
                    heldBack = file.heldBack();
                }
            } else {
                decoding.read(raw, name(), consumer);
            }
            in.readUpTo(Long.MAX_VALUE);
            if (expected.hasChecksum() && !expected.checksum().equals(in.prefixChecksum())) {
                throw new IOException(name() + " was replaced during the run; run again");
            }
            // HDFS changes neither the listed size nor the time of a file that stays open.
            return new LoadedFile(in.size(), in.checksum(), isOpen ? LoadedFile.UNKNOWN : stamp, heldBack);
        }
    }

    private boolean isBeingWritten(ChecksumStream in, boolean endsItsRecords) throws IOException {
        if (store instanceof ObjectStore) {
            return false;
        }
        long age = Math.abs(System.currentTimeMillis() - listed.modified());
        if (in.size() != listed.size() || (endsItsRecords && age < UNFINISHED_LINE_TIMEOUT.toMillis())) {
            return true;
        }
        try {
            Thread.sleep(Math.max(0, QUIET_PERIOD.toMillis() - age));
        } catch (InterruptedException e) {
            throw new InterruptedIOException("the run was interrupted");
        }
        return in.hasGrown();
    }

    /** Whether no writer is known or likely to add to the file, so that its ranges can be read at different times. */
    boolean isAtRest(boolean incremental) throws IOException {
        long age = Math.abs(System.currentTimeMillis() - listed.modified());
        return !store.isOpenForWriting(path)
                && (!incremental || store instanceof ObjectStore || age >= UNFINISHED_LINE_TIMEOUT.toMillis());
    }

    /** Returns a text that changes when the file is replaced or written to. It begins with the file's length and a blank. */
    String version() throws IOException {
        synchronized (store) {
            Optional<Store.Entry> entry = store.find(path);
            boolean hasTime = entry.isPresent() && store.root().equals(Location.LOCAL);
            return entry.map(found -> found.length() + " " + found.identity()).orElse("")
                    + (hasTime ? " " + Files.getLastModifiedTime(Path.of(path)) : "");
        }
    }

    /** Returns the entry of a file that has been loaded whole. */
    LoadedFile loadedWith(String checksum) {
        return new LoadedFile(listed.size(), checksum, stamp, 0);
    }
}
