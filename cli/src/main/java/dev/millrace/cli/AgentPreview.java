package dev.millrace.cli;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.inspect.DryRunContext;
import dev.millrace.api.Batch;
import dev.millrace.records.Table;
import java.io.IOException;
import java.util.List;

/** Shows what would become of a few of an agent's events. */
record AgentPreview(Topology topology, Sampling sampling) {
    private static final int EVENTS = 5;

    void print() throws IOException, InterruptedException {
        for (Topology.SourceNode source : sampling.sources(topology)) {
            DryRunContext rehearsal = new DryRunContext();
            List<Batch> sample = sampling.take(source, EVENTS, rehearsal);
            System.out.println("Source " + source.name() + (sample.isEmpty() ? " has no events now" : ""));
            printDeadLetters(rehearsal);
            for (Batch batch : sample) {
                for (int event = 0; event < batch.size(); event++) {
                    System.out.println("  " + Table.safe(batch.printableHeadersOf(event) + " " + batch.text(event)));
                }
                route(source, batch, rehearsal);
            }
        }
    }

    private void route(Topology.SourceNode source, Batch batch, DryRunContext rehearsal) throws IOException {
        List<Batch> shares = source.routing().split().apply(batch);
        for (int route = 0; route < shares.size(); route++) {
            String channel = source.routing().routes().get(route).channel();
            for (Topology.SinkNode sink : topology.sinksOf(channel)) {
                System.out.println("  -> " + channel + " -> " + sink.name() + " (" + sink.type() + "): "
                        + shares.get(route).size() + " events");
                sink.sink()
                        .preview(shares.get(route), rehearsal)
                        .forEach(line -> System.out.println("     " + Table.safe(line)));
                printDeadLetters(rehearsal);
            }
        }
    }

    private static void printDeadLetters(DryRunContext rehearsal) {
        rehearsal.takeDeadLetters().forEach(reason -> System.out.println("     a dead letter: " + Table.safe(reason)));
    }
}
