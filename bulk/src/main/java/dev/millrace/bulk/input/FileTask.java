package dev.millrace.bulk.input;

import dev.millrace.api.load.Data;
import dev.millrace.storage.Store;
import java.util.Optional;

/**
 * The task of reading one file. Journals and resume files store it.
 *
 * @param path the file's name, spelt as the prefix is
 * @param size as the listing gave it, like {@code modified}
 * @param after the part that earlier runs have loaded, unless the file is read from its beginning
 */
record FileTask(String path, long size, long modified, Optional<LoadedFile> after) {
    static FileTask of(Data task) {
        return new FileTask(
                task.text("path"),
                task.number("size"),
                task.number("modified"),
                task.findText("after").map(LoadedFile::parse));
    }

    /** Returns the path by which the store knows the file. The root is that of the prefix. */
    String pathIn(Store store, String root) {
        return store.absolute(path.substring(root.length()));
    }

    Data toData() {
        return Data.NONE
                .with("path", path)
                .with("size", size)
                .with("modified", modified)
                .with("after", after.map(LoadedFile::text).orElse(null));
    }
}
