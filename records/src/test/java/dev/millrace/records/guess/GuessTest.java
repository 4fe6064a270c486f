package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.load.GuessResult;
import dev.millrace.api.page.BadDataException;
import dev.millrace.records.Rows;
import dev.millrace.records.config.YamlWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class GuessTest {
    private static final String CLEAN = "id,name,price\n1,Zoë,1.5\n2,\"Bo, Jr.\",2.25\n3,Cy,3.0\n";

    private final List<String> notes = new ArrayList<>();

    private Rows load(byte[] file) throws IOException {
        GuessResult guess = Guess.of(
                Rows.options("{}"),
                List.of(new Sample.File("in", () -> new ByteArrayInputStream(file))),
                Long.MAX_VALUE,
                List.of());
        notes.addAll(guess.notes());
        Rows rows = Rows.parse(Rows.options(YamlWriter.write(guess.options())).section(Guess.PARSER), file);
        assertThat(rows.rejected()).isEmpty();
        return rows;
    }

    private Rows load(String file) throws IOException {
        return load(file.getBytes(UTF_8));
    }

    static Stream<String> asPeopleSaveIt() {
        return Stream.of(
                (char) 0xfeff + CLEAN.replace("\n", "\r\n"),
                CLEAN.replace('\n', '\r'),
                "Report,,\n,,\n" + CLEAN + ",,\n,,\n",
                "Exported,2024-01-31\n\n" + CLEAN,
                "who,,what\n" + CLEAN,
                CLEAN.replace("\n", ",\n"),
                "sep=;\n" + CLEAN.replaceAll(",(?! )", ";"),
                CLEAN.replaceAll(",(?! )", ", "),
                CLEAN.replace('"', '\'').replace("Cy", "'Cy'"),
                "```csv\n" + CLEAN + "```\n",
                CLEAN.replace("\n2", "\n  \n# a comment\n2"));
    }

    @ParameterizedTest
    @MethodSource("asPeopleSaveIt")
    void aFileAsPeopleSaveItGivesTheSameRows(String file) throws IOException {
        Rows rows = load(file);
        assertThat(rows.names()).containsExactly("id", "name", "price");
        assertThat(rows.values()).isEqualTo(load(CLEAN).values()).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource({
        "MS932, 東京の本",
        "MS932, ﾔﾏﾀﾞ ﾀﾛｳ ｶ)ｽｽﾞｷｼｮｳｼﾞ",
        "EUC-JP, 東京都の山田さん",
        "Big5, 臺北市中山區",
        "windows-1252, São Paulo Málaga Genève",
        "windows-1252, Søren Ødegård",
        "windows-1252, 5 €",
        "windows-1252, £5",
        "windows-1252, 20 °C",
        "windows-1252, José",
        "windows-1252, O’Neil – “Bo”",
        "IBM850, Müller Köln Düsseldorf",
        "windows-1250, Łódź Gdańsk",
        "windows-1250, Jiří Dvořák Plzeň",
        "ISO-8859-2, Śląsk Wałęsa",
        "windows-1254, Yılmaz Şahin Eskişehir",
        "windows-1251, ИВАНОВ ПЁТР МОСКВА",
        "KOI8-R, Иванов Москва",
        "IBM866, Иванов Москва",
        "windows-1253, Αθήνα Θεσσαλονίκη",
        "EUC-KR, 서울 사람이다",
        "x-windows-949, 서울 사람이다 그리고 이것은 똠 하나의 이름이다",
        "windows-1252, Zürich café",
        "UTF-16, 서울",
        "UTF-16LE, 서울",
        "GB18030, 我们的中国",
        "windows-1251, Это очень хороший день"
    })
    void aShortFileKeepsItsLetters(String charset, String text) throws IOException {
        assertThat(load(("id,v\n1," + text + "\n2,b\n").getBytes(Charset.forName(charset)))
                        .texts())
                .containsExactly("1|" + text, "2|b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            N/A | "N/A" at in:100002 is not a number
            007 | would change the digits of "007"
            12345678901234567.89 | would change the digits
            5 kg | a unit
            """)
    void oneLateCellKeepsAColumnAsTextAndIsNamed(String cell, String note) throws IOException {
        assertThat(load("id;v\n" + "1;5\n".repeat(100_000) + "2;" + cell).values())
                .last()
                .isEqualTo(List.of(2L, cell));
        assertThat(notes).singleElement().asString().contains("Column v stays a string", note);
    }

    @Test
    void whatOnlyLooksLikeAnotherTypeKeepsItsOwn() throws IOException {
        assertThat(load("country,code,no,path\nNO,20010203,1,\"C:\\dir\\\"\nNO,20010204,2,\"\\\\srv\\a\"\n")
                        .texts())
                .containsExactly("NO|20010203|1|C:\\dir\\", "NO|20010204|2|\\\\srv\\a");
    }

    @Test
    void backslashEscapesAndOptionalFractionsAreFound() throws IOException {
        assertThat(load("at,v\n2024-01-02T03:04:05Z,\"a \\\"b\\\" c\"\n2024-01-02T03:04:05.5+09:00,d\n")
                        .texts())
                .containsExactly("2024-01-02T03:04:05Z|a \"b\" c", "2024-01-01T18:04:05.500Z|d");
    }

    @Test
    void anAmbiguousDateGetsALineForEachReading() throws IOException {
        assertThat(load("id,day\n1,03/04/2021\n2,05/06/2021\n").texts()).contains("1|03/04/2021");
        assertThat(notes)
                .singleElement()
                .asString()
                .contains("- {name: day, type: timestamp, format: '%m/%d/%Y'}", "'%d/%m/%Y'");
    }

    @Test
    void headersAreToldFromData() throws IOException {
        assertThat(load("name,city\nAnn,Seoul\nBo,Oslo\n").names()).containsExactly("name", "city");
        assertThat(load("region,2023,2024\nnorth,1.5,2\nsouth,3,4\n").names())
                .containsExactly("region", "2023", "2024");
        assertThat(load((char) 0xfeff + "1,N/A\n2,5\n3,6\n").values()).hasSize(3);
    }

    @Test
    void aJsonArrayIsLoadedAndAnEmptyFileIsNamed() throws IOException {
        assertThat(load("[{\"a\":1},\n{\"a\":2}]").values()).hasSize(2);
        assertThatThrownBy(() -> load("\n")).hasMessageContaining("empty");
    }

    @Test
    void aLateRowThatBeginsLikeACommentIsKept() throws IOException {
        assertThat(load("# exported\ncolour,n\n" + "red,1\n".repeat(50_000) + "#ff0000,2\n")
                        .texts())
                .hasSize(50_001)
                .endsWith("#ff0000|2");
    }

    @Test
    void oneTrailingSpaceIsKeptAndNamed() throws IOException {
        assertThat(load("id,name\n1,ann \n2,bo\n").texts()).containsExactly("1|ann ", "2|bo");
        assertThat(notes).anyMatch(note -> note.contains("keeps the spaces"));
    }

    @Test
    void aQuotedNullWordIsText() throws IOException {
        assertThat(load("id,v\n1,\"Lee\"\n2,\"NULL\"\n3,\n").values())
                .map(row -> row.get(1))
                .containsExactly("Lee", "NULL", null);
        assertThat(load("id,v\nNULL,\"Lee\"\n2,\"NULL\"\n3,NULL\n").values())
                .containsExactly(Arrays.asList(null, "Lee"), List.of(2L, "NULL"), Arrays.asList(3L, null));
        assertThat(load("id,v\n1,5\n2,\"\\N\"\n3,\\N\n").values())
                .map(row -> row.get(1))
                .containsExactly("5", "\\N", null);
    }

    @Test
    void aBareNullWordAmongTextIsNamed() throws IOException {
        assertThat(load("id,v\n1,Lee\n2,NULL\n").values())
                .map(row -> row.get(1))
                .containsExactly("Lee", null);
        assertThat(notes).singleElement().asString().contains("\"NULL\" at in:3", "remove null_string");
    }

    @ParameterizedTest
    @CsvSource({"12E3 45E1 7E10", "1234 12e3 5678", "1E5 2E3", "12E-3 45E-1"})
    void codesThatLookLikeExponentsStayText(String cells) throws IOException {
        assertThat(load("lot\n" + cells.replace(' ', '\n')).texts()).containsExactly(cells.split(" "));
        assertThat(notes).singleElement().asString().contains("may be a code", "type: double");
    }

    @Test
    void exponentsAmongMeasurementsAreNumbers() throws IOException {
        assertThat(load("a,b,c\n1.5,1e-05,1.2E3\n2e3,1,4.0E+1\n").values())
                .containsExactly(List.of(1.5, 1e-5, 1200.0), List.of(2000.0, 1.0, 40.0));
    }

    @Test
    void versionsAndDottedCodesKeepTheirZeros() throws IOException {
        assertThat(load("version,icd_code,price\n1.1,250.00,1.10\n1.10,250.0,2.5\n")
                        .texts())
                .containsExactly("1.1|250.00|1.1", "1.10|250.0|2.5");
    }

    @Test
    void jsonLinesComeWithTheWayToTypedColumns() throws IOException {
        assertThat(load("{\"a\":1}\n{\"a\":2}\n").names()).containsExactly("record");
        assertThat(notes).singleElement().asString().contains("parser: {type: jsonl}", "guess again");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0b1c2d3e-1111-4222-8333-444455556666 7f8e9d0c-aaaa-4bbb-8ccc-ddddeeeeffff
            0b1c2d3e-1111-4222-8333-444455556666
            ORD-1001 ORD-1002 RET-17
            user1 user2 user10
            A1 B2 C3
            deadbeef 12345678 1234abcd 0a1b2c3d
            a3f9c2d1 12345678 1234abcd 99887766
            aa:bb:cc:dd:ee:ff 00:1a:2b:3c:4d:5e
            cus_NffrFeUfNVxHib cus_9s6XKzkNRiz8i3 cus_QwErTy12AsDfGh
            US DE FR
            SKU-1,Ann SKU-2,Bo SKU-3,Cy
            """)
    void theFirstOfAListOfIdsIsData(String lines) throws IOException {
        assertThat(load(lines.replace(' ', '\n')).texts())
                .containsExactly(lines.replace(',', '|').split(" "));
        assertThat(notes).anyMatch(note -> note.contains("no header"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            uuid 0b1c2d3e-1111-4222-8333-444455556666 7f8e9d0c-aaaa-4bbb-8ccc-ddddeeeeffff
            sha256 0a1b2c 9f8e7d
            order_id ORD-1001 ORD-1002
            col1,col2 a1,b1 a2,b2
            q1,q2 10,20 30,40
            ID US DE FR
            sku,line1 AB-1,road5 AB-2,lane7
            name,address1
            """)
    void aNameAboveAListOfIdsIsItsHeader(String lines) throws IOException {
        assertThat(load(lines.replace(' ', '\n')).names()).containsExactly(lines.split(" ", -1)[0].split(",", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1,250.50;3 | 1250.5;3.0
            1250,50;-3 | 1250.5;-3.0
            1,250;0,125 | 1.25;0.125
            1,250;2.5 | 1250.0;2.5
            1,250;1,234,567 | 1250;1234567
            1.250;1.234,5 | 1250.0;1234.5
            1.250;1.234.567 | 1250;1234567
            1 250,5;7 | 1250.5;7.0
            1'250.5;7 | 1250.5;7.0
            1,250.50;1250,50 | 1,250.50;1250,50
            1,2,3;4,5 | 1,2,3;4,5
            01,5;02,5 | 01,5;02,5
            1234567890123456789,5;1 | 1234567890123456789,5;1
            9007199254740993;1,5 | 9007199254740993;1,5
            192.168.100.200;10.100.200.250 | 192.168.100.200;10.100.200.250
            555 123 456;555 987 654 | 555 123 456;555 987 654
            """)
    void separatorsAreGuessedWhereOnlyOneReadingIsPossible(String cells, String values) throws IOException {
        assertThat(load("id\tv\n1\t" + cells.replace(";", "\n2\t")).values())
                .map(row -> String.valueOf(row.get(1)))
                .containsExactly(values.split(";", -1));
    }

    @Test
    void anAmbiguousNumberGetsALineForEachReading() throws IOException {
        assertThat(load("id\tv\n1\t1,250\n2\t7\n").texts()).containsExactly("1|1,250", "2|7");
        assertThat(notes)
                .singleElement()
                .asString()
                .contains(
                        "- {name: v, type: long, thousands_separator: ','}",
                        "- {name: v, type: double, decimal_separator: ','}");
    }

    @Test
    void besideADecimalCommaAPointMayGroupThousands() throws IOException {
        assertThat(load("price\tqty\n2,5\t1.200\n3,75\t7\n").texts()).containsExactly("2.5|1.200", "3.75|7");
        assertThat(notes).anyMatch(note -> note.contains("type: long, decimal_separator: ',', thousands_separator: ."));
    }

    @Test
    void aCharsetThatIsATossUpIsAskedFor() {
        byte[] file = ("id,v\n" + "1,Vočka\n".repeat(500)).getBytes(Charset.forName("windows-1250"));
        assertThatThrownBy(() -> load(file))
                .isInstanceOf(BadDataException.class)
                .hasMessageContainingAll(
                        "in:2 is not UTF-8",
                        "charset: windows-1250  # \"Vočka\"",
                        "charset: windows-1252  # \"Voèka\"");
    }

    @Test
    void aFileWithLinesInTwoCharsetsIsNotGarbled() throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.write("id,v\n1,Zürich\n".getBytes(UTF_8));
        file.write("2,Köln\n".getBytes(Charset.forName("windows-1252")));
        Sample.File in = new Sample.File("in", () -> new ByteArrayInputStream(file.toByteArray()));
        GuessResult guess = Guess.of(Rows.options("{}"), List.of(in), Long.MAX_VALUE, List.of());
        assertThat(YamlWriter.write(guess.options())).contains("charset: UTF-8");
        assertThat(guess.notes()).anyMatch(note -> note.startsWith("in:3 is not UTF-8"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Price,name,ID\n2.5,b,2\n", "price,id\n2.5,2\n"})
    void theColumnsOfALaterFileAreFoundByName(String later) throws IOException {
        GuessResult guess = Guess.of(
                Rows.options("{}"),
                Stream.of(CLEAN, later)
                        .map(text -> new Sample.File("in", () -> new ByteArrayInputStream(text.getBytes(UTF_8))))
                        .toList(),
                Long.MAX_VALUE,
                List.of());

        assertThat(YamlWriter.write(guess.options()))
                .contains("{name: id, type: long}", "{name: name, type: string}", "{name: price, type: double}");
    }
}
