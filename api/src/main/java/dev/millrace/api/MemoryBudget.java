package dev.millrace.api;

/**
 * Divides three quarters of the heap among the buffers of all components. Thread-safe.
 *
 * <p>Each component has a share, which no other can take from it, so a stuck flow never starves another. The rest is a
 * reserve for single items that are larger than a share, such as one huge request. Whatever a component holds beyond
 * its share is its overdraft, and counts against the reserve.
 */
public final class MemoryBudget {
    /** The memory is divided into equal parts. A source or a sink gets one part, and a channel gets this many. */
    private static final int CHANNEL_PARTS = 4;

    private static final long MAX_RESERVE = 256 << 20;

    private final long reserve;
    private final long divided;
    private volatile long bytesPerPart;
    private long overdrafts;

    /** Creates the budget for a heap of this size, initially divided among one source, one channel and one sink. */
    public MemoryBudget(long heap) {
        reserve = Math.min(MAX_RESERVE, heap / 4);
        divided = heap / 4 * 3 - reserve;
        divideAmong(1, 1, 1);
    }

    public static MemoryBudget ofThisHeap() {
        return new MemoryBudget(Runtime.getRuntime().maxMemory());
    }

    /** Changes the share of every account, including those that are open already. */
    public void divideAmong(int sources, int channels, int sinks) {
        int parts = sources + channels * CHANNEL_PARTS + sinks;
        bytesPerPart = divided / Math.max(1, parts);
    }

    public Account open(ComponentKind kind) {
        return new Account(kind == ComponentKind.CHANNEL ? CHANNEL_PARTS : 1);
    }

    /** One component's part of the budget. A component that has reported an overdraft must report 0 when it closes. */
    public final class Account {
        private final int parts;
        private long overdraft;

        private Account(int parts) {
            this.parts = parts;
        }

        /** Returns how many bytes are guaranteed to the component. A reload can change this. */
        public long share() {
            return bytesPerPart * parts;
        }

        /** Returns the most that the component could hold if it had the whole reserve. */
        public long limit() {
            return share() + reserve;
        }

        /** Returns the most that the component can hold now, given the overdrafts of the others. */
        public long available() {
            synchronized (MemoryBudget.this) {
                return share() + Math.max(0, reserve - (overdrafts - overdraft));
            }
        }

        /** Reports how many bytes the component holds now. */
        public void holds(long bytes) {
            synchronized (MemoryBudget.this) {
                long next = Math.max(0, bytes - share());
                overdrafts += next - overdraft;
                overdraft = next;
            }
        }
    }
}
