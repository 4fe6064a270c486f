package dev.millrace.records.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.records.Rows;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTest {
    private static String parser(String more) {
        return "{type: csv, columns: [{name: id, type: long}, {name: v, type: string}]" + more + "}";
    }

    @Test
    void anEmptyQuoteIsTheDefaultAndAnEmptyEscapeIsNone() throws IOException {
        assertThat(Rows.parse(parser(", quote: '', escape: ''"), "1,\"a,\\\"\n").texts())
                .containsExactly("1|a,\\");
        assertThat(Rows.parse(parser(", quote: null"), "1,\"a\"\n").texts()).containsExactly("1|\"a\"");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"',' | skip_empty_rows | false", "'1, a' | trim_if_not_quoted | true"})
    void aRowThatCallsForAnOptionGetsOneWarningUnlessItIsSet(String row, String option, boolean value)
            throws IOException {
        byte[] text = (row + "\n" + row + "\n").getBytes(StandardCharsets.UTF_8);
        List<String> warnings = new ArrayList<>();
        Settings options = Settings.tree(
                Rows.options(parser(", trim_if_not_quoted: false")).node(),
                Registry.load(),
                warning -> warnings.add(warning.toString()));
        assertThat(Rows.parse(options, text).texts()).hasSize(2);
        assertThat(warnings).singleElement().asString().contains("set " + option + " to true");
        assertThat(Rows.parse(Rows.options(parser(", " + option + ": " + value)), text)
                        .texts())
                .hasSize(2);
    }

    @Test
    void eachBadRowIsNamedAndCostsOnlyItself() throws IOException {
        Rows rows = Rows.parse(parser(""), "1,a\ntwo,b\n3\n4,d,more\n5,\"x\"y\n6,f,,\n  \n7,\"open\n8,h\n");
        assertThat(rows.texts()).containsExactly("1|a", "6|f", "8|h");
        assertThat(rows.rejected())
                .map(reason -> reason.replaceAll("[;,].*", ""))
                .containsExactly(
                        "in:2: column id: \"two\" is not a whole number",
                        "in:3: this row has 1 field for 2 columns",
                        "in:4: this row has 3 fields for 2 columns",
                        "in:5: text follows a closing quote",
                        "in:8: a quote is not closed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void linesAreCountedAcrossChunks(String end) throws IOException {
        assertThat(Rows.parse(
                                parser(", skip_header_lines: 1"),
                                (char) 0xfeff + "id,v" + end + ("1,\"a" + end + "b\"" + end).repeat(100_000) + "x,y")
                        .rejected())
                .singleElement()
                .asString()
                .startsWith("in:200002:");
    }

    @ParameterizedTest
    @CsvSource({
        "boolean, maybe",
        "boolean, 2",
        "long, 1.5",
        "long, 9223372036854775808",
        "double, 3d",
        "double, 1e999",
        "json, {",
        "timestamp, yesterday"
    })
    void aValueIsNeverBentToFit(String type, String value) throws IOException {
        assertThat(Rows.parse("{type: csv, columns: [{name: c, type: " + type + "}]}", value)
                        .rejected())
                .singleElement()
                .asString()
                .contains("column c", value);
    }

    @Test
    void anEmptyNumberIsNullBesideANullString() throws IOException {
        assertThat(Rows.parse(parser(", skip_empty_rows: false, null_string: NA"), ",\nNA,NA")
                        .texts())
                .containsExactly("null|", "null|null");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "MS932"})
    void aByteThatIsNotInTheCharsetMakesABadRow(String charset) throws IOException {
        Rows rows = Rows.parse(
                Rows.options(parser(", charset: " + charset)), new byte[] {'1', ',', (byte) 0xff, '\n', '2', ',', 'b'});
        assertThat(rows.texts()).containsExactly("2|b");
        assertThat(rows.rejected()).singleElement().asString().startsWith("in:1: this is not");
    }

    @Test
    void strayQuotesAndOneLineEndCanBeAskedFor() throws IOException {
        assertThat(Rows.parse(
                                parser(
                                        ", line_delimiter_recognized: CRLF, quotes_in_quoted_fields: ACCEPT_STRAY_QUOTES_ASSUMING_NO_DELIMITERS_IN_FIELDS"),
                                "1,\"a \"b\"\"\r\n2,c\nd\r\n")
                        .texts())
                .containsExactly("1|a \"b\"", "2|c\nd");
    }

    @Test
    void theFormatterEscapesAndNeverWritesAQuestionMark() throws IOException {
        Rows rows = Rows.parse(parser(""), "-1,\"=a,\"\"é\"\"\nb\"");
        assertThat(rows.format(
                        "{type: csv, header_line: false, quote_policy: NONE, newline: LF, escape_formulas: true}"))
                .asString(UTF_8)
                .isEqualTo("-1,'=a\\,\"é\"\\\nb\n");
        assertThatThrownBy(() -> rows.format("{type: csv, charset: US-ASCII}"))
                .hasMessageContaining("US-ASCII has no character", "é");
    }

    /** Random bytes of a small alphabet make every kind of broken quoting. */
    @Property(seed = "9147", tries = 20_000)
    void aChunkEndsOnlyWhereARecordDoes(@ForAll long seed, @ForAll boolean trim) {
        Random random = new Random(seed);
        byte[] text = new byte[80];
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) "\"\\,\n\r #a".charAt(random.nextInt(8));
        }
        CsvTokenizer tokenizer =
                new CsvTokenizer(new CsvDialect(",", '"', '\\', trim, "#", Optional.empty(), false, 10));
        List<Integer> ends = new ArrayList<>(List.of(0));
        for (int at = 0; at < text.length; ) {
            at = tokenizer.next(text, at, text.length);
            ends.add(at);
        }
        assertThat(ends).contains(tokenizer.boundary(text, random.nextInt(text.length)));
    }

    @Test
    void aQuoteThatIsNotClosedDoesNotSwallowLaterRows() throws IOException {
        Rows rows = Rows.parse(parser(""), "1,\"abc\n2,def\n3,\"x\"\n4,y\n");

        assertThat(rows.texts()).containsExactly("2|def", "3|x", "4|y");
        assertThat(rows.rejected()).singleElement().asString().startsWith("in:1: a quote is not closed");
    }

    @Test
    void cetAsASettingHasSummerTime() throws IOException {
        assertThat(Rows.parse(
                                "{type: csv, default_timezone: CET, columns: [{name: t, type: timestamp, format: '%F %T'}]}",
                                "2024-07-01 12:00:00")
                        .texts())
                .containsExactly("2024-07-01T10:00:00Z");
    }
}
