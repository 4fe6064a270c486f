package dev.millrace.records.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.records.Rows;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConcealingFiltersTest {
    private static Rows column(String type, String lines) throws IOException {
        return Rows.parse(
                "{type: csv, delimiter: ';', quote: null, escape: null, null_string: '-', columns: [{name: v, type: "
                        + type + "}]}",
                lines + "\n");
    }

    /** The hashes are the published test vectors of FIPS 180, RFC 1321, RFC 4231 and RFC 2202. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            abc | columns: [{name: v}] | ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad
            abc | columns: [{name: v, algorithm: md5}] | 900150983cd24fb0d6963f7d28e17f72
            what do ya want for nothing? | key: Jefe, columns: [{name: v}] | 5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843
            what do ya want for nothing? | columns: [{name: v, algorithm: HmacSHA256, secret_key: Jefe}] | 5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843
            what do ya want for nothing? | key: other, columns: [{name: v, algorithm: SHA-1, key: Jefe}] | effcdf6ae5eb2fa2d27416d5f184df9c259a7c79
            """)
    void aHashIsLowerCaseHexAndANullStaysNull(String value, String options, String hash) throws IOException {
        assertThat(column("string", value + "\n-\n" + value)
                        .filter("{type: hash, " + options + "}")
                        .texts())
                .containsExactly(hash, "null", hash);
    }

    @Test
    void otherTypesAreHashedAsTheirText() throws IOException {
        String hash = "{type: hash, columns: [{name: v, new_name: h}]}";
        Rows number = column("long", "042").filter(hash);

        assertThat(number.names()).containsExactly("h");
        assertThat(number.types()).containsExactly("string");
        assertThat(number.texts()).isEqualTo(column("string", "42").filter(hash).texts());
        assertThat(column("timestamp", "2024-03-05 09:00:00.5 +0900")
                        .filter(hash)
                        .texts())
                .isEqualTo(column("string", "2024-03-05 00:00:00.500 UTC")
                        .filter(hash)
                        .texts());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            type: hash, key: , columns: [{name: v}] | is empty
            type: hash, columns: [{name: v, algorithm: HmacSHA256}] | needs a secret_key
            type: hash, columns: [{name: v, algorithm: SHA-7, key: hunter2}] | write SHA-256
            type: hash, columns: [{name: w}] | v
            type: mask, columns: [{name: v}, {name: v}] | is listed twice
            type: mask, columns: [{name: v, type: regex}] | pattern is required
            type: mask, columns: [{name: v, type: substring, start: 3, end: 3}] | nothing is masked
            type: mask, columns: [{name: v, paths: [{key: '$.l[0:2]'}]}] | not supported
            """)
    void aConfigThatWouldLeaveValuesReadableIsRefused(String options, String message) {
        assertThatThrownBy(() -> column("json", "1").filter("{" + options + "}"))
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a😀é | type: all | ***
            abc | length: 5 | *****
            a@b@example.com | type: email | ***@example.com
            ann@example.com | pattern: email, length: 1 | *@example.com
            no address | type: email | **********
            tel 03-1234 | type: regex, pattern: '[0-9]+' | tel *-*
            😀bcde | type: substring, start: 1, end: 2 | 😀*cde
            abcde | type: substring, start: 2, length: 1 | ab*
            ab | type: substring, start: 2 | ab
            """)
    void aMaskHidesItsPart(String value, String options, String masked) throws IOException {
        assertThat(column("string", value + "\n-")
                        .filter("{type: mask, columns: [{name: v, " + options + "}]}")
                        .texts())
                .containsExactly(masked, "null");
    }

    @Test
    void pathsMaskValuesInsideJson() throws IOException {
        Rows rows = column("json", "{\"l\":[0,1],\"u\":{\"a\":12,\"b\":null},\"d\":[{\"m\":\"x@y\"}],\"k\":true}");

        assertThat(rows.filter(
                                "{type: mask, columns: [{name: v, paths: [{key: $.l}, {key: $.u.*}, {key: $..m, type: email}, {key: $.absent}]}]}")
                        .texts())
                .containsExactly(
                        "{\"l\":\"*****\",\"u\":{\"a\":\"**\",\"b\":null},\"d\":[{\"m\":\"*@y\"}],\"k\":true}");
        assertThat(rows.filter("{type: mask, columns: [{name: v, length: 2}]}").texts())
                .containsExactly("\"**\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"hash", "mask"})
    void noReasonQuotesAValue(String type) throws IOException {
        String filter = "{type: " + type + ", columns: [{name: v}]}";

        assertThat(column("long", "078-05-1120").filter(filter).rejected())
                .containsExactly("in:1: column v: the value is not a whole number");
        assertThat(column("string", "{\"ssn\": 078-05")
                        .filter("{type: typecast, columns: [{name: v, type: json}]}")
                        .filter(filter)
                        .rejected())
                .containsExactly("in:1: column v: the value is not valid JSON");
    }

    @Test
    void aValueThatARegexCannotMaskIsRejected() throws IOException {
        Rows rows = column("string", "a".repeat(60) + "\nx")
                .filter("{type: mask, columns: [{name: v, type: regex, pattern: '(.*a){20}b'}]}");

        assertThat(rows.texts()).containsExactly("x");
        assertThat(rows.rejected()).containsExactly("in:1: column v: the value makes the pattern backtrack too much");
    }
}
