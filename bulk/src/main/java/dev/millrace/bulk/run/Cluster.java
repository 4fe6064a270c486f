package dev.millrace.bulk.run;

import dev.millrace.api.config.Shipper;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Machines that run tasks for a coordinator. A cluster supplies scheduling and nothing else: it calls a {@link ClusterWorker}. */
public interface Cluster {
    /** Whether the executors run on this machine. */
    boolean sharesDisk() throws IOException;

    /**
     * Starts an application on the cluster.
     *
     * @param owner identifies the load, whose lock the caller holds
     * @param allowsRepeats whether a task may be attempted more than once
     */
    Application start(String owner, boolean allowsRepeats, Messages messages) throws IOException;

    /** Takes the replies of a job, one at a time. */
    interface Receiver {
        void accept(int request, byte[] reply) throws IOException;
    }

    /** A running application. Once it is closed, its executors write nothing more. */
    interface Application extends Shipper, Closeable {
        /**
         * Has a worker that is made from the context answer each request, and passes on one reply for each. If all attempts at
         * a request fail, the last one's reply is passed on. It returns once no attempt is running any more.
         *
         * @return whether any request was attempted more than once
         */
        boolean run(String title, String context, List<String> requests, Receiver receiver) throws IOException;
    }
}
