package dev.millrace.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.page.BadDataException;
import dev.millrace.bulk.run.Counts;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class XlsxTest extends GuessedLoads {
    private static final String MAIN = "xmlns='http://schemas.openxmlformats.org/spreadsheetml/2006/main'";
    private static final String RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    private static final String TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.";
    private static final String RELATIONS =
            "<Relationships xmlns='http://schemas.openxmlformats.org/package/2006/relationships'>";

    /** The styles from 1 on: a date, a date with a time, a time, a duration, a Korean date, a postal code and a unit. */
    private static final String STYLES = "<styleSheet " + MAIN + "><numFmts><numFmt numFmtId='164' formatCode='00000'/>"
            + "<numFmt numFmtId='165' formatCode='[Red]0.0 &quot;days&quot;'/></numFmts><cellXfs>"
            + Stream.of(0, 14, 22, 21, 46, 31, 164, 165)
                    .map(id -> "<xf numFmtId='" + id + "'/>")
                    .collect(Collectors.joining())
            + "</cellXfs></styleSheet>";

    private String properties = "";
    private String afterRows = "";

    /** Writes a workbook from the attributes and then the rows of each sheet. */
    private byte[] book(String... sheets) throws IOException {
        StringBuilder tabs = new StringBuilder();
        StringBuilder relations = new StringBuilder();
        List<Object> parts = new ArrayList<>(List.of(
                "[Content_Types].xml",
                "<Types xmlns='http://schemas.openxmlformats.org/package/2006/content-types'>"
                        + "<Default Extension='rels' ContentType='application/vnd.openxmlformats-package.relationships+xml'/>"
                        + "<Default Extension='xml' ContentType='" + TYPE + "worksheet+xml'/>"
                        + "<Override PartName='/xl/workbook.xml' ContentType='" + TYPE + "sheet.main+xml'/>"
                        + "<Override PartName='/xl/styles.xml' ContentType='" + TYPE + "styles+xml'/>"
                        + "<Override PartName='/xl/texts.xml' ContentType='" + TYPE + "sharedStrings+xml'/></Types>",
                "_rels/.rels",
                RELATIONS + "<Relationship Id='w' Type='" + RELATION
                        + "/officeDocument' Target='xl/workbook.xml'/></Relationships>",
                "xl/styles.xml",
                STYLES,
                "xl/texts.xml",
                "<sst " + MAIN + "><si><r><t>東</t></r><r><t>京_x0021_</t></r><rPh><t>トウキョウ</t></rPh></si></sst>"));
        for (int i = 0; i < sheets.length; i += 2) {
            tabs.append("<sheet " + sheets[i] + " sheetId='" + (i + 1) + "' r:id='s" + i + "'/>");
            relations.append(
                    "<Relationship Id='s" + i + "' Type='" + RELATION + "/worksheet' Target='sheet" + i + ".xml'/>");
            parts.addAll(List.of(
                    "xl/sheet" + i + ".xml",
                    "<worksheet " + MAIN + "><sheetData>" + sheets[i + 1] + "</sheetData>" + afterRows
                            + "</worksheet>"));
        }
        parts.addAll(List.of(
                "xl/workbook.xml",
                "<workbook " + MAIN + " xmlns:r='" + RELATION + "'>" + properties + "<sheets>" + tabs
                        + "</sheets></workbook>",
                "xl/_rels/workbook.xml.rels",
                RELATIONS + relations + "</Relationships>"));
        return Archives.zip(parts.toArray());
    }

    private void putSheet(String... rows) throws IOException {
        put("in/a.xlsx", book("name='Data'", String.join("", rows)));
    }

    /** A cell is a number, a text, or its own XML. */
    private static String row(Object... cells) {
        return Stream.of(cells)
                .map(cell -> cell instanceof Number
                        ? "<c><v>" + cell + "</v></c>"
                        : cell.toString().startsWith("<")
                                ? cell.toString()
                                : "<c t='inlineStr'><is><t>" + cell + "</t></is></c>")
                .collect(Collectors.joining("", "<row>", "</row>"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            <c s='1'><v>45322</v></c>                 | timestamp | 2024-01-31 00:00:00
            <c s='5'><v>45322</v></c>                 | timestamp | 2024-01-31 00:00:00
            <c s='1'><v>59</v></c>                    | timestamp | 1900-02-28 00:00:00
            <c s='2'><v>45322.395833333328</v></c>    | timestamp | 2024-01-31 09:30:00
            <c t='d'><v>2024-01-31T09:30:00Z</v></c>  | timestamp | 2024-01-31 09:30:00
            <c s='3'><v>0.39583333333333331</v></c>   | time      | 09:30:00
            <c s='4'><v>1.5</v></c>                   | string    | 36:00:00
            <c s='6'><v>501</v></c>                   | string    | 00501
            <c s='7'><v>1.1000000000000001</v></c>    | double    | 1.1
            <c><v>20240131</v></c>                    | long      | 20240131
            <c><v>9007199254740993</v></c>            | long      | 9007199254740993
            <c><v>1.23456789012345E+20</v></c>        | string    | 123456789012345000000
            <c><f>1+1</f><v>2</v></c>                 | long      | 2
            <c t='str'><f>A1</f><v>1.10</v></c>       | string    | 1.10
            <c t='str'><f>A1</f><v/></c>              | string    | ""
            <c t='b'><v>1</v></c>                     | boolean   | true
            <c t='s'><v>0</v></c>                     | string    | 東京!
            """)
    void aCellKeepsItsTypeAndValue(String cell, String type, String value) throws IOException {
        putSheet(row("id", "v"), row(1, cell), row(2, cell));
        String config = guess("");
        assertThat(config).contains("{name: v, type: " + type + "}");
        assertThat(load(config)).containsExactly("1," + value, "2," + value);
    }

    @Test
    void guessSaysWhereAColumnMayMeanSomethingElse() throws IOException {
        putSheet(
                row("serial", "text", "card", "day"),
                row(45322, "20240131", 4111111111111110L, "2024-01-31"),
                row(45323, "20240201", 1, "2024-02-01"));
        assertThat(load(guess(""))).first().isEqualTo("45322,20240131,4111111111111110,2024-01-31 00:00:00");
        assertThat(String.join("\n", notes)).contains("serial dates", "stored as text", "may have rounded");
    }

    @Test
    void datesFollowTheWorkbooksSystemAndTheColumnsZone() throws IOException {
        properties = "<workbookPr date1904='1'/>";
        putSheet(row("id", "day"), row(1, "<c s='1'><v>43860</v></c>"), row(2, "01.02.2024"), row(3, "13.02.2024"));
        assertThat(load(guess(", parser: {default_timezone: Asia/Seoul}")))
                .containsExactly("1,2024-01-30 15:00:00", "2,2024-01-31 15:00:00", "3,2024-02-12 15:00:00");
    }

    @Test
    void theHeaderIsFoundInEachFileAndSparseCellsStayInTheirColumns() throws IOException {
        putSheet(
                row("Sales report"),
                "<row/>",
                row("<c/>", "id", "v", "n"),
                row("<c/>", 1, "a", 5),
                row(" "),
                "<row r='9'><c r='B9'><v>2</v></c><c r='D9'><v>6</v></c></row>");
        put("in/b.xlsx", book("name='Other'", row("N", "ID", "V") + row(7.5, 3, "c")));
        put("in/~$a.xlsx", "the lock file of a workbook that is open");
        assertThat(load(guess(""))).containsExactly("1,a,5.0", "2,,6.0", "3,c,7.5");
    }

    @Test
    void columnsWithoutANameOfTheirOwnAreReadByLetter() throws IOException {
        putSheet(row("id", "v", "v"), row(1, "a", "b", 5), row(2, "c", "d", 6));
        assertThat(load(guess(""))).containsExactly("1,a,b,5", "2,c,d,6");
        putSheet(row("<c/>", 1, "a"), row("<c/>", 2, "b"));
        assertThat(load(guess(""))).containsExactly("1,a", "2,b");
    }

    @Test
    void coversAndHiddenSheetsAreReadOnlyOnRequest() throws IOException {
        put(
                "in/a.zip",
                Archives.zip(
                        "a.xlsx",
                        book(
                                "name='Old' state='hidden'", row("id", "v") + row(9, "z"),
                                "name='Cover'", row("Read me"),
                                "name='2024'", row("id", "v") + row(1, "a"))));
        assertThat(load(guess(""))).containsExactly("1,a");
        assertThat(notes).anyMatch(note -> note.contains("only 2024 is read")).anyMatch(note -> note.endsWith(": Old"));
        assertThat(load(guess(", parser: {sheet: Old}"))).containsExactly("9,z");
        assertThat(load(guess(", parser: {sheet: 3}"))).containsExactly("1,a");
        assertThatThrownBy(() -> guess(", parser: {sheet: Cower}")).hasMessageContaining("did you mean Cover?");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            <c t='e'><f>1/0</f><v>#DIV/0!</v></c> | errors_as_null
            <c><f>1+1</f><v></v></c>              | formula is not stored
            <c s='1'><v>60</v></c>                | impossible date
            <c><v>1.5</v></c>                     | 1.5
            <c/><c><v>1</v></c>                   | cell C3 is in none of the columns
            """)
    void aCellThatCannotBeReadIsABadRow(String cell, String reason) throws IOException {
        putSheet(row("id", "n"), row(1, 5));
        String strict = guess("");
        String lenient = guess(", parser: {stop_on_invalid_record: false}");
        putSheet(row("id", "n"), row(1, 5), row(2, cell));
        assertThatThrownBy(() -> run(strict, ""))
                .hasMessageContaining("a.xlsx[Data]:3: ")
                .hasMessageContaining(reason);
        assertThat(run(lenient, "")).isEqualTo(new Counts(2, 1, 1));
    }

    @Test
    void errorsCanBeNullAndADecimalDropsOnlyAFormulasNoise() throws IOException {
        putSheet(row("id", "n"), row(1, "<c t='e'><v>#N/A</v></c>"), row(2, 0.1 + 0.2));
        assertThat(
                        load(
                                guess(
                                        ", parser: {errors_as_null: true, columns: [{name: id, type: long}, {name: n, type: decimal, precision: 9, scale: 2}]}")))
                .containsExactly("1,", "2,0.30");
    }

    @Test
    void mergedCellsInTheDataGiveAWarningAndAWorkbookIsLoadedOnce() throws IOException {
        afterRows = "<mergeCells><mergeCell ref='A1:B1'/><mergeCell ref='B3:B4'/></mergeCells>";
        putSheet(row("Title"), row("id", "v"), row(1, "a"), row(2), row(3, "c"));
        String config = guess("");
        run(config, "c");
        assertThat(run(config, "c").read()).isZero();
        assertThat(output().finishedLines()).containsExactly("1,a", "2,", "3,c");
        assertThat(notes).anyMatch(note -> note.contains("merged cells, such as B3:B4"));
    }

    @Test
    void otherFormatsAndDamageAreNamed() throws IOException {
        putSheet(row("id", "v"), row(1, "a"));
        String config = guess("");
        byte[] whole = Files.readAllBytes(folder.resolve("in/a.xlsx"));
        Random random = new Random(3);
        for (int i = 0; i < 60; i++) {
            byte[] damaged = i < 10 ? Arrays.copyOf(whole, whole.length * i / 10 + 1) : whole.clone();
            damaged[random.nextInt(damaged.length)] ^= 4;
            put("in/a.xlsx", damaged);
            try {
                assertThat(load(config)).containsExactly("1,a");
            } catch (BadDataException e) {
                assertThat(e).hasMessageContaining("a.xlsx");
            }
        }
        put("in/a.xlsx", HexFormat.of().parseHex("d0cf11e0a1b11ae100000000"));
        assertThatThrownBy(() -> guess("")).hasMessageContaining("old .xls workbook, or is encrypted");
        put("in/a.xlsx", "id,v\n1,a\n");
        assertThatThrownBy(() -> run(config, "")).hasMessageContaining("is not an xlsx workbook");
    }
}
