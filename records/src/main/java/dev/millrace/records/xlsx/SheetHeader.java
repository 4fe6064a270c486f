package dev.millrace.records.xlsx;

import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadValue;
import dev.millrace.records.csv.CsvHeader;
import java.io.IOException;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The header of a sheet.
 *
 * @param positions the sheet's column for each name that was looked for, where A is 0
 */
public record SheetHeader(SheetRow row, Map<String, Integer> positions) {
    /** The search covers this many rows that are not empty. */
    private static final int MAX_ROWS = 100;

    /** Reads up to the first row that has all of the names. The rows above it are a title. An empty sheet has no header. */
    public static Optional<SheetHeader> find(SheetReader sheet, List<String> names) throws IOException {
        SheetHeader best = null;
        for (int i = 0; i < MAX_ROWS; i++) {
            SheetRow row = sheet.next();
            if (row == null) {
                break;
            }
            SheetHeader header = match(row, names);
            if (header.positions().keySet().containsAll(names)) {
                return Optional.of(header);
            }
            best = best == null || header.positions().size() > best.positions().size() ? header : best;
        }
        if (best != null) {
            throw best.mismatch(sheet.name(), names);
        }
        return Optional.empty();
    }

    /** A name is found as it is spelt, or else regardless of case, blanks and underscores. */
    private static SheetHeader match(SheetRow row, List<String> names) {
        Map<String, Integer> positions = new HashMap<>();
        Set<Integer> taken = new HashSet<>();
        for (UnaryOperator<String> key : List.<UnaryOperator<String>>of(String::strip, SheetHeader::fold)) {
            Map<String, Integer> free = new HashMap<>();
            row.cells().forEach((column, cell) -> {
                if (!taken.contains(column)) {
                    free.putIfAbsent(key.apply(cell.text()), column);
                }
            });
            names.forEach(name -> positions.computeIfAbsent(name, any -> free.remove(key.apply(name))));
            taken.addAll(positions.values());
        }
        return new SheetHeader(row, positions);
    }

    private static String fold(String name) {
        return CsvHeader.keys(List.of(Normalizer.normalize(name, Normalizer.Form.NFC)))
                .get(0);
    }

    private BadDataException mismatch(String sheet, List<String> names) {
        String missing = names.stream()
                .filter(name -> !positions.containsKey(name))
                .findFirst()
                .orElseThrow();
        return new BadDataException(
                sheet + " has no header with a column named " + missing + "; row " + row.number()
                        + " has " + BadValue.quote(String.join(",", row.texts()))
                        + ". Mend the name, choose another sheet, give the column's letter as in column: C, or set header: false");
    }
}
