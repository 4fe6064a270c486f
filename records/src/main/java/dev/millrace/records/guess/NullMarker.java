package dev.millrace.records.guess;

import java.util.List;

/** A word that often stands for null, as a cell spells it. */
record NullMarker(String word, boolean quoted) {
    /** The known markers, in order of preference. */
    static final List<String> WORDS = List.of("NULL", "null", "\\N", "#N/A");
}
