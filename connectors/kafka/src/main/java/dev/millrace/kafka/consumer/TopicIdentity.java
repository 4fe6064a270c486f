package dev.millrace.kafka.consumer;

/**
 * Tells a topic from others of the same name: its mirror on another cluster, or a successor after it was deleted.
 * Neither part contains a space.
 *
 * @param cluster the cluster's id, or {@link #NO_ID}
 * @param topic the topic's id, or {@link #NO_ID} if the brokers are older than 2.8
 */
record TopicIdentity(String cluster, String topic) {
    static final String NO_ID = "-";
    static final TopicIdentity UNKNOWN = new TopicIdentity(NO_ID, NO_ID);

    /** Whether nothing shows the two to be different topics. */
    boolean matches(TopicIdentity other) {
        return agree(cluster, other.cluster) && agree(topic, other.topic);
    }

    /** Whether this topic was deleted, and the other was created in its place. */
    boolean wasReplacedBy(TopicIdentity other) {
        return agree(cluster, other.cluster) && !agree(topic, other.topic);
    }

    /** A short text that differs between topics, with high probability. */
    String digest() {
        return Integer.toHexString((cluster + " " + topic).hashCode());
    }

    private static boolean agree(String one, String other) {
        return one.equals(other) || one.equals(NO_ID) || other.equals(NO_ID);
    }
}
