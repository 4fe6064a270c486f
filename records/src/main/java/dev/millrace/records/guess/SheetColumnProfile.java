package dev.millrace.records.guess;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.text.ColumnTypes;
import dev.millrace.records.text.Numbers;
import dev.millrace.records.xlsx.SheetCell;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects the cells of one column of a sheet, and infers the type that holds them all. */
final class SheetColumnProfile {
    /** The first cell of each kind, with its place. */
    private final Map<SheetCell.Kind, String> examples = new EnumMap<>(SheetCell.Kind.class);

    /** The texts of all cells but dates and errors, for a column in which some values were typed as text. */
    private final ColumnProfile texts = new ColumnProfile();

    private @Nullable String mayBeRounded;
    private boolean hasFractions;
    private boolean beyondLong;
    private boolean beyondDouble;

    void add(SheetCell cell, Supplier<String> location) {
        String text = cell.text();
        if (text.isBlank()) {
            return;
        }
        examples.computeIfAbsent(cell.kind(), any -> BadValue.quote(text) + " at " + location.get());
        if (cell.kind() == SheetCell.Kind.NUMBER) {
            addNumber(text, location);
        }
        if (cell.time() == null && cell.kind() != SheetCell.Kind.ERROR && cell.kind() != SheetCell.Kind.UNCALCULATED) {
            byte[] bytes = Bytes.utf8(text);
            texts.add(bytes, 0, bytes.length, true, location);
        }
    }

    private void addNumber(String text, Supplier<String> location) {
        if (text.contains(".")) {
            hasFractions = true;
        } else if (text.replace("-", "").length() > CellKind.SAFE_DIGITS) {
            beyondLong |= new BigInteger(text).bitLength() >= Long.SIZE;
            beyondDouble |= !Numbers.fitsDouble(text);
            if (mayBeRounded == null && text.endsWith("0")) {
                mayBeRounded = text + " at " + location.get();
            }
        }
    }

    /** Returns the column's entry for {@code columns}, and reports doubts as notes. */
    Map<String, Object> decide(String name, boolean findsExactTypes, List<String> notes) {
        Set<SheetCell.Kind> kinds = new HashSet<>(examples.keySet());
        if (kinds.remove(SheetCell.Kind.ERROR)) {
            notes.add("Column " + name + " has errors, such as " + examples.get(SheetCell.Kind.ERROR)
                    + ". The run will stop there; mend them, or set errors_as_null: true");
        }
        if (kinds.remove(SheetCell.Kind.UNCALCULATED)) {
            notes.add("Column " + name + " has " + examples.get(SheetCell.Kind.UNCALCULATED)
                    + ". The run will stop there; open the file in a spreadsheet program and save it");
        }
        if (mayBeRounded != null) {
            notes.add(
                    "Column " + name + " has numbers of more than 15 digits, such as " + mayBeRounded
                            + ", which the spreadsheet may have rounded. Ids keep their digits only in cells formatted as text");
        }
        boolean hasClock = kinds.remove(SheetCell.Kind.DATE_TIME);
        if (kinds.remove(SheetCell.Kind.DATE) || hasClock) {
            Map<String, Object> entry = ofDates(name, kinds, notes);
            return findsExactTypes && !hasClock
                    ? ExactTypes.refine(entry, new DigitCounts(), new ArrayList<>())
                    : entry;
        }
        Map<String, Object> entry = ofValues(name, kinds, notes);
        return findsExactTypes && kinds.equals(Set.of(SheetCell.Kind.NUMBER))
                ? ExactTypes.refine(entry, texts.digits(), new ArrayList<>())
                : entry;
    }

    private Map<String, Object> ofDates(String name, Set<SheetCell.Kind> others, List<String> notes) {
        if (others.isEmpty()) {
            return entry(name, ColumnType.TIMESTAMP);
        }
        Map<String, Object> entry = texts.decide(name, Set.of(), false, note -> {});
        if (ColumnType.TIMESTAMP.toString().equals(entry.get("type"))) {
            return entry;
        }
        notes.add("Column " + name + " stays a string: it has dates, but also " + examples.get(Collections.min(others))
                + ". Mend that cell, name it as null_string, or write type: timestamp with its format");
        return entry(name, ColumnType.STRING);
    }

    private Map<String, Object> ofValues(String name, Set<SheetCell.Kind> kinds, List<String> notes) {
        if (kinds.size() != 1) {
            return texts.decide(name, Set.of(), false, notes::add);
        }
        return switch (kinds.iterator().next()) {
            case NUMBER -> ofNumbers(name, notes);
            case BOOLEAN -> entry(name, ColumnType.BOOLEAN);
            case TIME -> ColumnTypes.entry(new Field(name, new LogicalType.Time(ColumnTypes.MICROSECONDS)));
            default -> ofTexts(name, notes);
        };
    }

    private Map<String, Object> ofNumbers(String name, List<String> notes) {
        texts.serialsNote(name).ifPresent(notes::add);
        if (hasFractions ? beyondDouble : beyondLong) {
            notes.add("Column " + name + " stays a string: no number type holds its largest values whole");
            return entry(name, ColumnType.STRING);
        }
        return entry(name, hasFractions ? ColumnType.DOUBLE : ColumnType.LONG);
    }

    /** The author has stored these cells as text, so 1.10 or 20240131 may be meant as it is spelt. Only plain dates are converted. */
    private Map<String, Object> ofTexts(String name, List<String> notes) {
        List<String> remarks = new ArrayList<>();
        Map<String, Object> typed = texts.decide(name, Set.of(), false, remarks::add);
        Map<String, Object> entry = entry(name, ColumnType.STRING);
        if (typed.equals(entry) || String.valueOf(typed.get("format")).matches(".*%\\w[^%].*")) {
            notes.addAll(remarks);
            return typed;
        }
        notes.add("Column " + name + " stays a string: its values are stored as text, such as "
                + examples.get(SheetCell.Kind.TEXT) + ". To convert them, write:"
                + ColumnProfile.lines(Stream.of(typed)));
        return entry;
    }

    private static Map<String, Object> entry(String name, ColumnType type) {
        return ColumnProfile.entry(name, type, "");
    }
}
