package dev.millrace.storage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import org.slf4j.LoggerFactory;

/**
 * Gives files that root creates to the owner of their folder, so that a command under {@code sudo} does not lock
 * the service user out. Files of any other owner are left alone. No method fails: a file system may have no owners, or
 * may not let root change them.
 *
 * <p>A change of owner opens and closes the file, which drops this process's lock on it. Change it before locking.
 */
public final class Ownership {
    private Ownership() {}

    /** Gives a file or folder that root owns to the owner of its parent folder. */
    public static void inherit(Path path) {
        copy(LocalFiles.parent(path), path);
    }

    /** Applies {@link #inherit} to everything below a folder. Links are not followed. */
    public static void inheritBelow(Path folder) {
        try {
            for (Path entry : LocalFiles.list(folder)) {
                inherit(entry);
                if (Files.isDirectory(entry, NOFOLLOW_LINKS)) {
                    inheritBelow(entry);
                }
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(Ownership.class).debug("Cannot list {}", folder, e);
        }
    }

    /** Gives a file or folder that root owns the owner and group of the model. */
    public static void copy(Path model, Path path) {
        try {
            if (Files.getAttribute(path, "unix:uid", NOFOLLOW_LINKS).equals(0)
                    && Files.exists(model)
                    && !Files.getAttribute(model, "unix:uid").equals(0)) {
                change(model, path);
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(Ownership.class).debug("Cannot give {} to the owner of {}", path, model, e);
        }
    }

    /** Works through a descriptor of the folder, so that the folder's owner cannot swap in a link and gain another file. */
    private static void change(Path model, Path path) throws IOException {
        Path parent = LocalFiles.parent(path);
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(parent)) {
            if (stream instanceof SecureDirectoryStream<Path> folder) {
                PosixFileAttributeView modelView = model.equals(parent)
                        ? folder.getFileAttributeView(PosixFileAttributeView.class)
                        : view(
                                folder,
                                LocalFiles.parent(model).equals(parent) ? model.getFileName() : model.toRealPath());
                PosixFileAttributes wanted = modelView.readAttributes();
                PosixFileAttributeView target = view(folder, path.getFileName());
                PosixFileAttributes present = target.readAttributes();
                if (present.isRegularFile() || present.isDirectory()) {
                    target.setGroup(wanted.group());
                    target.setOwner(wanted.owner());
                }
            }
        }
    }

    private static PosixFileAttributeView view(SecureDirectoryStream<Path> folder, Path entry) {
        return folder.getFileAttributeView(entry, PosixFileAttributeView.class, NOFOLLOW_LINKS);
    }
}
