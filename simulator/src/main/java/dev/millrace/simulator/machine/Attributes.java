package dev.millrace.simulator.machine;

import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Map;

/** What {@code stat} says about an inode. Every file belongs to one ordinary user, and has no times. */
record Attributes(long inode, boolean isDirectory, long size) implements BasicFileAttributes {
    private static final FileTime NEVER = FileTime.fromMillis(0);
    private static final int USER = 1000;

    static Attributes of(Inode inode) {
        return inode instanceof Inode.Data file
                ? new Attributes(inode.number, false, file.length())
                : new Attributes(inode.number, true, 0);
    }

    Map<String, Object> unixView() {
        return Map.of("ino", inode, "size", size, "uid", USER, "isDirectory", isDirectory);
    }

    @Override
    public FileTime lastModifiedTime() {
        return NEVER;
    }

    @Override
    public FileTime lastAccessTime() {
        return NEVER;
    }

    @Override
    public FileTime creationTime() {
        return NEVER;
    }

    @Override
    public boolean isRegularFile() {
        return !isDirectory;
    }

    @Override
    public boolean isSymbolicLink() {
        return false;
    }

    @Override
    public boolean isOther() {
        return false;
    }

    @Override
    public Object fileKey() {
        return inode;
    }
}
