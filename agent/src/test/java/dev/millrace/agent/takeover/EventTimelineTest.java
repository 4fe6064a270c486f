package dev.millrace.agent.takeover;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.BatchBuilder;
import dev.millrace.api.HeaderValues;
import java.nio.ByteBuffer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class EventTimelineTest {
    private static long timeAtEnd(long... times) {
        BatchBuilder events = new BatchBuilder();
        for (int i = 0; i < times.length; i++) {
            events.add(ByteBuffer.allocate(0));
        }
        return EventTimeline.timeAtEnd(events.build(1000).withHeader("timestamp", HeaderValues.ofNumbers(times)));
    }

    @Test
    void oneEventWithAWrongDateProvesNothing() {
        assertThat(timeAtEnd(1, 10, 20, 900)).isEqualTo(10);
        assertThat(timeAtEnd(99_000)).as("no later than its arrival").isEqualTo(1000);
        assertThat(timeAtEnd(HeaderValues.NO_NUMBER)).isZero();
        assertThat(timeAtEnd()).isZero();
    }

    @Test
    void aTimeNeverCountsBeforeItsOffsetIsDelivered() {
        EventTimeline timeline = new EventTimeline();
        LongStream.rangeClosed(1, 5000).forEach(offset -> timeline.add(offset, offset));
        assertThat(timeline.advanceTo(0)).isZero();
        assertThat(timeline.advanceTo(10)).isEqualTo(10);
        assertThat(timeline.advanceTo(4999)).isBetween(11L, 4999L);
        assertThat(timeline.advanceTo(5000)).isEqualTo(5000);
    }
}
