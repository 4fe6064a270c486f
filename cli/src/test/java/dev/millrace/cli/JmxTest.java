package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.agent.Agent;
import dev.millrace.agent.monitor.Jmx;
import dev.millrace.agent.monitor.Status;
import org.junit.jupiter.api.Test;

class JmxTest extends InProcessAgents {
    /** Other tests run Flume's own channel in this JVM, whose bean stays registered, so these names are unique. */
    @Test
    void theMetricsHaveFlumesNames() throws Exception {
        try (Agent agent = start(
                new Conf().source("counter", "seq", "jmx", "totalEvents=7").channel("jmx", "memory"))) {
            awaitCount(agent, "CHANNEL.jmx.EventPutSuccessCount", 7);
            new Jmx(agent).update();
            assertThat(java.lang.management.ManagementFactory.getPlatformMBeanServer()
                            .getAttribute(
                                    new javax.management.ObjectName("org.apache.flume.channel:type=jmx"),
                                    "ChannelFillPercentage"))
                    .isEqualTo(7.0);
            assertThat(Status.of(agent).troubles()).containsExactly("channel jmx: it holds events and has no sink");
        }
    }
}
