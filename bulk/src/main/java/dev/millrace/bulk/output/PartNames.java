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

    /** The same for every config that gives its parts these names. */
    String digest() {
        return Names.digest(path(0).substring(folder.length()));
    }

    String inFolder(String name) {
        return (folder.endsWith("/") ? folder : folder + "/") + name;
    }
}
