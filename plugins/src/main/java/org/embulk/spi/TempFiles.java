package org.embulk.spi;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** The plugins' temporary files. Their folder is made on first use, and deleted when the process ends. */
final class TempFiles extends TempFileSpace {
    private @Nullable Path folder;

    @Override
    public File createTempFile() {
        return createTempFile("tmp");
    }

    @Override
    public File createTempFile(String extension) {
        return createTempFile("plugin", extension);
    }

    @Override
    public synchronized File createTempFile(String prefix, String extension) {
        try {
            if (folder == null) {
                folder = Files.createTempDirectory("millrace-plugins-");
                Runtime.getRuntime().addShutdownHook(new Thread(this::cleanup));
            }
            return Files.createTempFile(folder, prefix, "." + extension).toFile();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void cleanup() {
        if (folder != null) {
            FileUtils.deleteQuietly(folder.toFile());
            folder = null;
        }
    }
}
