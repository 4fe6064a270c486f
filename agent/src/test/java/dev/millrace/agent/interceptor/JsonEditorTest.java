package dev.millrace.agent.interceptor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Interceptor;
import dev.millrace.api.Span;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.TestContext;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonEditorTest {
    /** The digest of "abc" in FIPS 180. */
    private static final String ABC = "\"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad\"";

    private final TestContext context = new TestContext();

    private Batch run(Batch batch, String... settings) throws IOException {
        return Components.create(Interceptor.class, "json", settings).intercept(batch, context);
    }

    private String edit(String body, String... settings) throws IOException {
        return run(Events.of(body).withHeader("host", HeaderValues.of("a\"é")), settings)
                .text(0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"a":1,"b":1.50,"c":[ 1 ]}         | drop=a     | {"b":1.50,"c":[ 1 ]}
            { "b" : 2 , "a" : {"x":[]} }       | drop=a     | {"b" : 2}
            {"a":1,"\\u0061":2,"a":3}          | drop=a     | {}
            {"u":{"a":1,"b":2},"a":3}          | drop=u.a   | {"u":{"b":2},"a":3}
            {"u":[{"a":1},{"a":2},3]}          | drop=u.1.a u.2 | {"u":[{"a":1},{}]}
            {"a.b":1,"a":7}                    | drop=/a.b a.c | {"a":7}
            {}                                 | add.h=host | {"h":"a\\"é"}
            {"h":[1],"z":0}                    | add.h=host | {"h":"a\\"é","z":0}
            {"z":{}}                           | add.o.h=host | {"z":{},"o":{"h":"a\\"é"}}
            {"o":{"k":1},"z":0}                | add.o.h=host | {"o":{"k":1,"h":"a\\"é"},"z":0}
            {"o":null}                         | add.o.h=host | {"o":{"h":"a\\"é"}}
            {"o":5}                            | add.o.h=host | {"o":5}
            {"h":1}                            | add.h=absent | {"h":1}
            [1]                                | add.h=host | [1]
            null                               | add.h=host | null
            {"a":null}                         | hash=a b   | {"a":null}
            """)
    void onlyTheNamedFieldsChange(String body, String setting, String expected) throws IOException {
        assertThat(edit(body, setting)).isEqualTo(expected);
    }

    @Test
    void theHashIsOfTheTextAndNotOfItsSpelling() throws IOException {
        assertThat(edit("{\"a\":\"abc\",\"b\":\"\\u0061bc\"}", "hash=a b"))
                .isEqualTo("{\"a\":" + ABC + ",\"b\":" + ABC + "}");
        assertThat(edit("{\"a\":42}", "hash=a")).isEqualTo(edit("{\"a\":\"42\"}", "hash=a"));
        assertThat(edit("{\"a\":[ 1 ]}", "hash=a")).isEqualTo(edit("{\"a\":\"[1]\"}", "hash=a"));
    }

    @Test
    void aKeyGivesTheHmacOfRfc4231() throws IOException {
        assertThat(edit("{\"a\":\"what do ya want for nothing?\"}", "hash=a", "hash.key=Jefe"))
                .isEqualTo("{\"a\":\"5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843\"}");
    }

    @Test
    void headersAreCopiedFirstAndOffsetsAreKept() throws IOException {
        Span span = new Span("s", 0, 0, 9, "", Span.Kind.PERISHABLE);
        Batch events = Events.of("{\"a\":", "{\"e\":\"\\ud800\"}", "{\"a\":7,\"e\":\"abc\"}")
                .at(span, HeaderValues.ofNumbers(new long[] {0, 3, 6}));
        Batch edited = run(events, "headers.id=a", "drop=a", "hash=e", "add.b=id");
        assertThat(Events.bodies(edited)).containsExactly("{\"e\":" + ABC + ",\"b\":\"7\"}");
        assertThat(Events.headers(edited)).containsExactly(Map.of("id", "7"));
        assertThat(edited.span()).isEqualTo(span);
        assertThat(edited.offset(0)).isEqualTo(6);
        assertThat(context.deadLetters()).hasSize(2);
    }

    @Test
    void overlappingFieldsAndAnEmptyKeyAreRefused() {
        assertThatThrownBy(() -> edit("{}", "drop=a", "hash=a.b")).hasMessageContaining("a.b overlaps");
        assertThatThrownBy(() -> edit("{}", "drop=a.b", "hash=a")).hasMessageContaining("a overlaps");
        assertThatThrownBy(() -> edit("{}", "hash=a", "hash.key=")).hasMessageContaining("the key is empty");
    }
}
