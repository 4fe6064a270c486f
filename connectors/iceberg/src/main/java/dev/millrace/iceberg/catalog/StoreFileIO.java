package dev.millrace.iceberg.catalog;

import dev.millrace.storage.Location;
import dev.millrace.storage.NewFile;
import dev.millrace.storage.Requests;
import dev.millrace.storage.StagingStore;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.UploadStore;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * Gives Iceberg its files through Millrace's stores. Unlike Hadoop's local file system, they sync a file and its name, so a power
 * cut cannot leave a commit without its files. Iceberg creates this by its name, and calls it from several threads.
 */
public final class StoreFileIO implements FileIO {
    private static final int BUFFER = 32 << 10;

    private final transient Map<String, Store> stores = new HashMap<>();
    private Map<String, String> properties = Map.of();

    /** A path in its store. */
    public record Place(Store store, String path) {}

    @Override
    public void initialize(Map<String, String> given) {
        properties = given;
    }

    @Override
    public Map<String, String> properties() {
        return properties;
    }

    /** Finds a location, whose store stays open until this is closed. */
    public synchronized Place place(String location) throws IOException {
        Location parsed = Stores.locate(location);
        Store store = stores.get(parsed.root());
        if (store == null) {
            store = Stores.open(parsed.root(), StoreOptions.DEFAULT.withS3(FileIoOptions.s3(properties)));
            stores.put(parsed.root(), store);
        }
        return new Place(store, store.absolute(parsed.path()));
    }

    private <T> T at(String location, Requests.Call<Place, T> call) {
        try {
            return call.apply(place(location));
        } catch (FileNotFoundException | NoSuchFileException e) {
            throw new NotFoundException(e, "%s does not exist", location);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public InputFile newInputFile(String location) {
        return new StoredFile(location, -1);
    }

    @Override
    public InputFile newInputFile(String location, long length) {
        return new StoredFile(location, length);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return new StoredFile(location, -1);
    }

    @Override
    public void deleteFile(String location) {
        at(location, place -> {
            delete(place.store(), place.path());
            return true;
        });
    }

    /** Deletes a file in a store that {@link #place} has given. */
    public static void delete(Store store, String path) throws IOException {
        if (store instanceof UploadStore uploads) {
            uploads.delete(path);
            return;
        }
        synchronized (store) {
            ((StagingStore) store).delete(path);
        }
    }

    /** Iceberg gives each file a name of its own, so none is ever replaced. */
    private static PositionOutputStream create(Place place) throws IOException {
        Store store = place.store();
        if (store instanceof UploadStore uploads) {
            return new Writing(uploads.create(place.path()), () -> {}, () -> {});
        }
        StagingStore files = (StagingStore) store;
        synchronized (store) {
            NewFile file = files.create(place.path());
            Closeable syncName = () -> {
                synchronized (store) {
                    files.syncNames();
                }
            };
            return new Writing(new BufferedOutputStream(file, BUFFER), syncName, file::abandon);
        }
    }

    @Override
    public synchronized void close() {
        for (Store store : stores.values()) {
            try {
                store.close();
            } catch (IOException ignored) {
                // Each file that counts has been closed by itself.
            }
        }
        stores.clear();
    }

    private final class StoredFile implements InputFile, OutputFile {
        private final String location;
        private final long knownLength;

        StoredFile(String location, long knownLength) {
            this.location = location;
            this.knownLength = knownLength;
        }

        @Override
        public String location() {
            return location;
        }

        @Override
        public long getLength() {
            return knownLength > 0
                    ? knownLength
                    : at(
                            location,
                            place -> place.store()
                                    .find(place.path())
                                    .orElseThrow(() -> new NoSuchFileException(location))
                                    .length());
        }

        @Override
        public boolean exists() {
            return at(location, place -> place.store().find(place.path()).isPresent());
        }

        @Override
        public SeekableInputStream newStream() {
            return at(location, place -> new Reading(place.store().openToRead(place.path())));
        }

        @Override
        public PositionOutputStream create() {
            return at(location, StoreFileIO::create);
        }

        @Override
        public PositionOutputStream createOrOverwrite() {
            return create();
        }

        @Override
        public InputFile toInputFile() {
            return this;
        }
    }
}
