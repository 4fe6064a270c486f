package dev.millrace.sources.taildir;

import dev.millrace.api.Column;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/** The files of one folder whose names match a pattern, and the headers that their events get. */
record FileGroup(String name, Path folder, Pattern names, Map<String, Column> headers) {
    boolean matches(Path file) {
        return folder.equals(file.getParent())
                && names.matcher(file.getFileName().toString()).matches();
    }
}
