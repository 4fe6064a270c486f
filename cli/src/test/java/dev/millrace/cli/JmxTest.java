package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.agent.Agent;
import dev.millrace.agent.monitor.Jmx;
import dev.millrace.agent.monitor.Status;
import org.junit.jupiter.api.Test;

class JmxTest extends InProcessAgents {
    @Test
    void theMetricsHaveFlumesNames() throws Exception {
        try (Agent agent =
                start(new Conf().source("r1", "seq", "c1", "totalEvents=7").channel("c1", "memory"))) {
            awaitCount(agent, "CHANNEL.c1.EventPutSuccessCount", 7);
            new Jmx(agent).update();
            assertThat(java.lang.management.ManagementFactory.getPlatformMBeanServer()
                            .getAttribute(
                                    new javax.management.ObjectName("org.apache.flume.channel:type=c1"),
                                    "ChannelFillPercentage"))
                    .isEqualTo(7.0);
            assertThat(Status.of(agent).troubles()).containsExactly("channel c1: it holds events and has no sink");
        }
    }
}
