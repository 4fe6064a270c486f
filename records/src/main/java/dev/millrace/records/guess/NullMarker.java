package dev.millrace.records.guess;

import java.util.List;

/** A word that often stands for null, as a cell spells it. */
record NullMarker(String word, boolean quoted) {
    /** In the order in which a guess prefers them. */
    static final List<String> WORDS = List.of("NULL", "null", "\\N", "#N/A");
}
