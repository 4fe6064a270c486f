package dev.millrace.bulk.output;

import dev.millrace.bulk.Names;
import java.util.function.IntFunction;

/**
 * Where the parts of a file output go.
 *
 * @param folder holds the hidden files
 * @param paths gives the final path of each part by its number
 */
record PartNames(String folder, IntFunction<String> paths) {
    String path(int number) {
        return paths.apply(number);
    }

    boolean isNumbered() {
        return !path(0).equals(path(1));
    }

    /** Names the lock and the backups. It is the same for every config that gives its parts these names. */
    String digest() {
        return Names.digest(path(0).substring(folder.length()));
    }

    String inFolder(String name) {
        return (folder.endsWith("/") ? folder : folder + "/") + name;
    }

    /** The folder of the final names, which differs from {@link #folder} if the sequence format holds a slash. */
    String finalFolder() {
        return path(0).substring(0, path(0).lastIndexOf('/'));
    }

    /** Whether a path differs from the first part's only in its decimal or hexadecimal numbers. */
    boolean resemblesPart(String path) {
        String number = "[0-9a-f]+";
        return path.replaceAll(number, "0").equals(path(0).replaceAll(number, "0"));
    }
}
