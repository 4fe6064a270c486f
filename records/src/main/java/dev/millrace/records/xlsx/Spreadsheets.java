package dev.millrace.records.xlsx;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Optional;
import java.util.regex.Pattern;

/** Recognises spreadsheets by their first bytes, without loading the library that reads them. */
public final class Spreadsheets {
    /** This many of a file's first bytes are enough. */
    static final int HEAD = 128;

    /** The container of Office before 2007, in which an encrypted workbook is kept too. */
    private static final String COMPOUND_FILE = "\u00d0\u00cf\u0011\u00e0";

    /** The header of a zip file's first member, up to the name. */
    private static final String ZIP = "(?s)PK\3\4.{26}";

    private static final Pattern OFFICE = Pattern.compile(
            ZIP
                    + "(\\[Content_Types]\\.xml|(_rels|docProps|customXml|\\[trash])/|xl/(PK|.{0,40}\\.(xml|rels|bin|vml)|worksheets/|media/))");
    private static final Pattern OPEN_DOCUMENT = Pattern.compile(ZIP + "mimetype.*opendocument");

    private Spreadsheets() {}

    /** Whether a file is a workbook, if only one that {@link Workbook} will refuse with advice. */
    public static boolean isSpreadsheet(byte[] head) {
        return OFFICE.matcher(text(head)).lookingAt() || refusal(head).isPresent();
    }

    /** Says why a spreadsheet of another format cannot be read. */
    static Optional<String> refusal(byte[] head) {
        if (text(head).startsWith(COMPOUND_FILE)) {
            return Optional.of("is an old .xls workbook, or is encrypted; save it as .xlsx without a password");
        }
        return Optional.of("is an OpenDocument file; save it as .xlsx")
                .filter(any -> OPEN_DOCUMENT.matcher(text(head)).lookingAt());
    }

    private static String text(byte[] head) {
        return new String(head, 0, Math.min(head.length, HEAD), ISO_8859_1);
    }
}
