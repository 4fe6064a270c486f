package dev.millrace.wire.avro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Batches;
import dev.millrace.api.HeaderValues;
import dev.millrace.testkit.Events;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class AvroRpcTest {
    @Property(seed = "3802", tries = 200)
    void aCallGivesBackItsEvents(
            @ForAll @Size(max = 20) List<byte[]> bodies,
            @ForAll @Size(max = 5) Map<String, String> headers,
            @ForAll boolean handshake) {
        BatchBuilder builder = new BatchBuilder();
        bodies.forEach(body -> headers.forEach(builder.add(body)::header));
        Batch sent = builder.build(0);
        List<Batch> received = AvroRpc.readCall(
                        handshake,
                        ByteBuffer.wrap(AvroRpc.call(handshake, sent).toByteArray()),
                        new Batches(0, Long.MAX_VALUE))
                .events();
        assertThat(received.stream()
                        .flatMap(batch -> IntStream.range(0, batch.size()).mapToObj(batch::body)))
                .containsExactlyElementsOf(bodies);
        assertThat(received.stream().flatMap(batch -> Events.headers(batch).stream()))
                .containsExactlyElementsOf(Events.headers(sent));
    }

    @Test
    void aCallThatIsCutAnywhereIsRefused() {
        byte[] call = AvroRpc.call(true, Events.of("one", "two").withHeader("a", HeaderValues.of("b")))
                .toByteArray();
        for (int length = 0; length < call.length; length++) {
            ByteBuffer cut = ByteBuffer.wrap(call, 0, length);
            assertThatThrownBy(() -> AvroRpc.readCall(true, cut, new Batches(0, Long.MAX_VALUE)))
                    .isInstanceOf(IllegalArgumentException.class);
        }
    }
}
