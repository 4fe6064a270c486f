package dev.millrace.agent.interceptor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Interceptor;
import dev.millrace.api.RawText;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.TestContext;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InterceptorsTest {
    private final TestContext context = new TestContext();

    private Batch run(Batch batch, String type, String... settings) throws IOException {
        return Components.create(Interceptor.class, type, settings).intercept(batch, context);
    }

    @Test
    void aFilterKeepsTheSpanAndTheOffsets() throws IOException {
        Batch all = Events.ofStream("s", 0, 30);
        Batch kept = run(all, "regex_filter", "regex=7$");
        assertThat(Events.bodies(kept)).containsExactly("7", "17", "27");
        assertThat(kept.offset(1)).isEqualTo(17);
        assertThat(run(all, "regex_filter", "excludeEvents=true").span()).isEqualTo(all.span());
    }

    @Test
    void aTimeThatDoesNotParseLeavesItsHeaderAlone() throws IOException {
        Batch batch = run(
                Events.of("a 2024-03-05Z", "b 2024-13-45Z", "none"),
                "regex_extractor",
                "regex=(\\w) (\\S+)",
                "serializers=s1 s2",
                "serializers.s1.name=who",
                "serializers.s2.name=timestamp",
                "serializers.s2.type=org.apache.flume.interceptor.RegexExtractorInterceptorMillisSerializer",
                "serializers.s2.pattern=yyyy-MM-ddZ");
        assertThat(Events.headers(batch))
                .containsExactly(Map.of("who", "a", "timestamp", "1709596800000"), Map.of("who", "b"), Map.of());
    }

    @Test
    void aMaskAppliesAlsoBesideABadByte() throws IOException {
        Batch batch = run(
                new BatchBuilder()
                        .add("pin=12 é".getBytes(ISO_8859_1))
                        .add("pin=34 é")
                        .build(0),
                "search_replace",
                "searchPattern=(pin)=\\d+",
                "replaceString=$1=*");
        assertThat(batch.body(0)).asString(ISO_8859_1).isEqualTo("pin=* é");
        assertThat(batch.text(1)).isEqualTo("pin=* é");
        Batch korean = new BatchBuilder()
                .add(RawText.encode("암호=12 " + (char) 0xdcff, UTF_8))
                .build(0);
        assertThat(run(korean, "search_replace", "searchPattern=암호=\\d+", "replaceString=*")
                        .body(0))
                .containsExactly('*', ' ', 0xff);
        assertThatThrownBy(() -> run(batch, "search_replace", "searchPattern=a", "replaceString=$2"))
                .hasMessageContaining("replaceString");
    }

    @Test
    void headersAreRemovedByNameListOrPattern() throws IOException {
        BatchBuilder event = new BatchBuilder().add("body");
        List.of("a", "b", "c", "x1", "x1y").forEach(name -> event.header(name, "1"));
        assertThat(run(event.build(0), "remove_header", "withName=a", "fromList=b , c", "matching=x\\d")
                        .headers())
                .containsOnlyKeys("x1y");
    }

    @Test
    void jsonFieldsBecomeHeadersAndInvalidJsonIsSetAside() throws IOException {
        Batch batch = run(
                Events.of(
                        "{\"skip\":[{\"user\":1}],\"user\":{\"id\":7},\"a.b\":\"서울\"}",
                        "{\"user\":",
                        "{} x",
                        "",
                        "{\"user\":null}"),
                "json",
                "headers.uid=user.id",
                "headers.dotted=/a.b");
        assertThat(Events.headers(batch)).containsExactly(Map.of("uid", "7", "dotted", "서울"), Map.of());
        assertThat(context.deadLetters()).map(TestContext.DeadLetter::body).containsExactly("{\"user\":", "{} x", "");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1709622489.123",
                "1709622489123",
                "\"1709622489123000\"",
                "1709622489123000000",
                "\"2024-03-05T07:08:09.123Z\"",
                "\"2024-03-05 16:08:09.123\"",
                "\"2024-03-05t09:08:09.123+0200\""
            })
    void theEventTimeMayBeSpeltInManyWays(String time) throws IOException {
        assertThat(run(Events.of("{\"t\":" + time + "}"), "json", "timestamp.field=t", "timestamp.timeZone=Asia/Seoul")
                        .header("timestamp")
                        .number(0))
                .isEqualTo(Events.TIME);
    }

    @Test
    void anEventPastThePatternsBudgetIsADeadLetterAndTheOthersGoOn() throws IOException {
        String slow = "a".repeat(60);
        String regex = "(.*a){20}b|ok";
        Batch events = Events.of("ok", slow, "ok");
        assertThat(Events.bodies(run(events, "regex_filter", "regex=" + regex))).containsExactly("ok", "ok");
        assertThat(Events.bodies(run(events, "search_replace", "searchPattern=" + regex, "replaceString=x")))
                .containsExactly("x", "x");
        assertThat(Events.bodies(
                        run(events, "regex_extractor", "regex=" + regex, "serializers=s", "serializers.s.name=h")))
                .containsExactly("ok", "ok");
        Batch headers = new BatchBuilder()
                .add(slow)
                .header(slow, "1")
                .add("kept")
                .header("ok", "1")
                .build(0);
        Batch stripped = run(headers, "remove_header", "matching=" + regex);
        assertThat(Events.bodies(stripped)).containsExactly("kept");
        assertThat(stripped.headers()).isEmpty();
        assertThat(context.deadLetters()).hasSize(4).allSatisfy(letter -> {
            assertThat(letter.body()).isEqualTo(slow);
            assertThat(letter.reason()).endsWith("makes the pattern backtrack too much");
        });
    }
}
