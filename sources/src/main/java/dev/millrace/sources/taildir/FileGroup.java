package dev.millrace.sources.taildir;

import dev.millrace.api.HeaderValues;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/** The files of one folder, or of a tree of them, whose names match a pattern, and the headers that their events get. */
record FileGroup(
        String name,
        Path folder,
        boolean recursive,
        Pattern names,
        Encoding encoding,
        Map<String, HeaderValues> headers) {
    boolean matches(Path file) {
        return (recursive ? file.startsWith(folder) : folder.equals(file.getParent()))
                && names.matcher(file.getFileName().toString()).matches();
    }
}
