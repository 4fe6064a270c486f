package dev.millrace.agent.flow;

import com.codahale.metrics.MetricRegistry;
import dev.millrace.agent.state.StateFolder;
import java.time.Clock;

/** What all components of one agent share. */
public record Environment(StateFolder state, MetricRegistry metrics, Clock clock) {}
