package dev.millrace.spark.remote;

import java.io.Serializable;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import scala.Function1;
import scala.collection.Iterator;

/** What a Spark task does: it passes one request to the job's worker, which lives in a class loader apart from Spark's. */
record RemoteCall(Broadcast<Link.Worker> worker, boolean allowsRepeats)
        implements Function1<Iterator<String>, byte[]>, Serializable {
    /** Asks Spark for another attempt. Spark logs and shows the message, so the cause, which may quote data, travels beside it. */
    static final class AttemptFailed extends RuntimeException {
        private final Link.Reply reply;

        AttemptFailed(Link.Reply reply) {
            super("the attempt failed; if the last one does too, the millrace command prints the cause");
            this.reply = reply;
        }

        Link.Reply reply() {
            return reply;
        }
    }

    @Override
    public byte[] apply(Iterator<String> partition) {
        TaskContext task = TaskContext.get();
        if (!allowsRepeats && task.attemptNumber() > 0) {
            throw new IllegalStateException(
                    "an attempt was lost, and another could repeat its rows, since the output cannot stage them");
        }
        byte[] reply = Workers.call(worker.id(), worker.value(), partition.next(), task.cpus());
        if (reply[0] != 0) {
            throw new AttemptFailed(new Link.Reply(task.partitionId(), reply));
        }
        return reply;
    }
}
